import { withTilde } from "../../util/paths.ts";
import { t } from "../../util/phrase.ts";

export const texts = {
  badName: (name: string) =>
    t(
      `"${name}" cannot name a copy. Use up to 60 letters, digits, dots, dashes or underscores, and start with a letter or a digit.`,
      `“${name}”不能用作副本名称。请使用不超过 60 个字母、汉字、数字、点、连字符或下划线，且不要以符号开头。`,
    ),
  noSuchCopy: (name: string, names: string[]) =>
    names.length > 0
      ? t(
          `There is no copy named "${name}". This project has: ${names.join(", ")}.`,
          `没有名为“${name}”的副本。本项目现有：${names.join("、")}。`,
        )
      : t(
          `There is no copy named "${name}". Make one with: reins --worktree NAME`,
          `没有名为“${name}”的副本。可用 reins --worktree 名称 创建。`,
        ),
  nameTaken: (name: string, top: string) =>
    t(
      `The copy "${name}" cannot be made, because ${withTilde(top)} exists or another Reins is making it. Try again, or choose another name.`,
      `无法创建副本“${name}”：${withTilde(top)} 已存在，或另一个 Reins 正在创建它。请重试，或换一个名称。`,
    ),
  inUse: (name: string) =>
    t(
      `The copy "${name}" is in use. Close the conversation that works in it first.`,
      `副本“${name}”正在使用中。请先关闭在其中工作的会话。`,
    ),
  tooWide: (top: string) =>
    t(
      `Reins does not copy ${top}, because that holds your whole home folder. Start it in a project's folder.`,
      `${top} 包含你的整个主目录，Reins 不会复制它。请在项目目录中启动。`,
    ),
  noRoom: (folder: string, cause: string) =>
    t(
      `There is no room for a copy in ${withTilde(folder)} (${cause}). "reins copies" lists the copies that you could remove.`,
      `${withTilde(folder)} 没有足够的空间存放副本（${cause}）。可用 reins copies 查看并删除不需要的副本。`,
    ),
  damaged: (top: string) =>
    t(
      `Reins has lost its record of how the copy began, so it cannot merge it. The files are in ${withTilde(top)}.`,
      `副本初始状态的记录已丢失，无法合并。文件仍在 ${withTilde(top)}。`,
    ),
  unreadable: (count: number, first: string) =>
    t(
      `These files were not copied, because you have no permission to read them (${count} in all): ${first}`,
      `以下内容无权读取，未包含在副本中（共 ${count} 项）：${first}`,
    ),
  leadsToOriginal: (originTop: string) =>
    t(
      `Without bubblewrap, a script that names ${withTilde(originTop)} by its full path reaches the original, not the copy.`,
      `没有 bubblewrap 时，脚本若使用 ${withTilde(originTop)} 的完整路径，访问到的是原目录而不是副本。`,
    ),
  environmentLeadsBack: (folder: string) =>
    t(
      `The Python environment ${folder} still points to the original. Create it again in the copy before you run tests or install packages.`,
      `Python 环境 ${folder} 仍指向原目录。运行测试或安装依赖之前，请先在副本中重新创建它。`,
    ),
  applyFailed: (path: string, cause: string | undefined, isRolledBack: boolean) =>
    t(
      `${cause ? `${path} could not be written (${cause})` : `${path} has changed since the merge was planned`}. ${isRolledBack ? "Nothing was applied." : 'Some files were changed, and "reins undo" reverts them.'}`,
      `${cause ? `无法写入 ${path}（${cause}）` : `${path} 在计算合并之后又发生了变化`}。${isRolledBack ? "没有应用任何改动。" : "部分文件已被改动，可用 reins undo 撤销。"}`,
    ),
  copying: (name: string) => t(`Copying the workspace to "${name}"`, `正在把工作区复制到“${name}”`),
};
