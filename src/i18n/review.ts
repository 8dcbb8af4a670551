import type { Remark } from "../core/events.ts";
import { type Phrase, plural, t } from "./phrase.ts";

export function explainRemark({ action, path, line, comment }: Remark): Phrase {
  const place = `${path}:${line}`;
  if (action === "comment") return t(`Your comment on ${place}: ${comment}`, `你对 ${place} 的评论：${comment}`);
  if (action === "revert") return t(`You reverted a change at ${place}.`, `你还原了 ${place} 的一处改动。`);
  return t(`You put back the change at ${place}.`, `你恢复了 ${place} 的改动。`);
}

export const review = {
  actions: { revert: t("reverted", "还原"), restore: t("put back", "恢复"), comment: t("comment", "评论") },
  scopes: { all: t("This conversation", "整个会话"), turn: t("The last turn", "最近一个回合") },
  files: (n: number) => t(plural(n, "file"), `${n} 个文件`),
  hunk: (n: number, of: number) => t(`hunk ${n}/${of}`, `第 ${n}/${of} 处`),
  keys: t(
    "Esc · n p hunk · ←→ file · t turn/all · x revert · c comment · e edit · w why",
    "Esc 返回 · n p 改动 · ←→ 文件 · t 范围 · x 还原 · c 评论 · e 编辑 · w 来由",
  ),
  nothing: t("Nothing is changed.", "没有改动。"),
  reverted: t("Reverted. u puts it back.", "已还原，按 u 可恢复。"),
  putBack: t("The change is back.", "已恢复这处改动。"),
  nothingToPutBack: t("You have reverted nothing here.", "你还没有在这里还原过改动。"),
  commentOn: (place: string) => t(`Your comment on ${place}`, `评论 ${place}`),
  commented: t("The model gets it with your next message.", "评论会随你的下一条消息发给模型。"),
  offerComments: t("Enter sends your comments", "按 Enter 发送你的评论"),
  heedComments: t("Act on my comments.", "请按我的评论修改。"),
  lineIsGone: t("That line is no longer in the file.", "文件中已经没有这一行了。"),
  editorFailed: t("The editor failed. Check $EDITOR.", "编辑器运行失败，请检查 $EDITOR。"),
  renamed: (from: string) => t(`Renamed from ${from}`, `由 ${from} 重命名而来`),
  mode: (modes: string) => t(`Mode ${modes}`, `权限 ${modes}`),
  link: (target: string) => t(`A link to ${target}`, `指向 ${target} 的链接`),
  binary: (before: number, after: number) =>
    t(`Binary: ${before} → ${after} bytes`, `二进制文件：${before} → ${after} 字节`),
  private: t("It may hold secrets, so its lines are not shown.", "可能含有机密，不显示内容。"),
  tooLarge: t("Over 4 MB, so its lines are not shown.", "超过 4 MB，不显示内容。"),
  noCopy: t("No copy of this version is kept.", "没有保留这个版本的副本。"),
  mixed: t("Edits by you or another program show here too.", "这里也包含你或其他程序的修改。"),
  renameStays: t("A rename goes back with its turn: use /undo.", "重命名只能随所在回合撤销，请使用 /undo。"),
  changedMeanwhile: t("The file has just changed, so it was left alone.", "文件刚刚被改动过，没有做任何修改。"),
  foldersLeftOut: (names: string) => t(`Also changed, and not listed: ${names}`, `另有改动，未列出：${names}`),
  outsideLeftOut: (names: string) =>
    t(`Left out, as they lie in added folders: ${names}`, `位于附加目录中，未包含：${names}`),
  goneLeftOut: (names: string) =>
    t(`Left out, as no snapshot of them is kept: ${names}`, `没有保留快照，未包含：${names}`),
  holdsSecrets: (names: string) =>
    t(`The patch holds files that may be secret: ${names}`, `补丁中包含可能是机密的文件：${names}`),
  mixedIn: (names: string) =>
    t(`Edits by you or another program are in the patch too: ${names}`, `补丁中也包含你或其他程序的修改：${names}`),
};
