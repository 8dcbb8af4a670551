import { joined } from "./format.ts";
import { plural, t } from "./phrase.ts";

export const panels = {
  pick: t("↑↓ select · Enter choose · Esc back", "↑↓ 选择 · Enter 确定 · Esc 返回"),
  pickOrType: t("Type to filter · ↑↓ select · Enter choose · Esc back", "输入以筛选 · ↑↓ 选择 · Enter 确定 · Esc 返回"),
  pickSeveral: t(
    "Space tick · a all · ↑↓ select · Enter confirm · Esc back",
    "空格 勾选 · a 全选 · ↑↓ 选择 · Enter 确定 · Esc 返回",
  ),
  pickAndScroll: t(
    "PageDown shows more · ↑↓ select · Enter choose · Esc back",
    "PageDown 查看更多 · ↑↓ 选择 · Enter 确定 · Esc 返回",
  ),
  prompt: t("Enter confirm · Ctrl+J new line · Esc back", "Enter 确定 · Ctrl+J 换行 · Esc 返回"),
  promptOneLine: t("Enter confirm · Esc back", "Enter 确定 · Esc 返回"),
  pager: t("Esc back · ↑↓ PageUp PageDown scroll · c copy", "Esc 返回 · ↑↓ PageUp PageDown 滚动 · c 复制"),
  inspector: t(
    "Esc back · ↑↓ select · Enter open · r rewind · / filter · f failures · c copy",
    "Esc 返回 · ↑↓ 选择 · Enter 展开 · r 回退 · / 筛选 · f 只看失败 · c 复制",
  ),
  filter: t("Type to filter · Enter keep · Esc clear", "输入以筛选 · Enter 保留 · Esc 清除"),
  failuresOnly: t("failures", "只看失败"),
  noRows: t("No rows.", "没有内容。"),
  outOfView: (above: number, below: number) =>
    t(
      joined([below > 0 && `${plural(below, "line")} below: PageDown`, above > 0 && `${above} above: PageUp`]),
      joined([below > 0 && `下方还有 ${below} 行：PageDown`, above > 0 && `上方还有 ${above} 行：PageUp`]),
    ),
};
