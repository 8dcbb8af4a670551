import type { ConflictKind } from "../../snapshots/copies/merge.ts";
import { withTilde } from "../../util/paths.ts";
import { type Phrase, plural, t } from "../../util/phrase.ts";

const CONFLICTS: Record<ConflictKind, Phrase> = {
  bothChanged: t("both sides changed the same part", "两边改动了同一处"),
  bothAdded: t("both sides added this file, with different contents", "两边都新建了这个文件，内容不同"),
  removedHere: t("changed in the copy, but removed here", "副本中有改动，但这里已删除"),
  removedThere: t("removed in the copy, but changed here", "副本中已删除，但这里有改动"),
  inTheWay: t("its parent folder is a file or a link in this workspace", "这里有文件或链接占用了它所在目录的位置"),
  tooLarge: t("too large for undo to keep, so copy it by hand", "文件太大，无法为撤销留存备份，请手动复制"),
};

export const texts = {
  conflictKinds: CONFLICTS,
  conflicts: (name: string, count: number) =>
    t(
      `Nothing was applied, because the copy "${name}" conflicts with this workspace in ${plural(count, "file")}:`,
      `没有应用任何改动：副本“${name}”与当前工作区有 ${count} 个文件冲突：`,
    ),
  atLines: (ranges: string) =>
    t(` (${/^\d+$/.test(ranges) ? "line" : "lines"} ${ranges} here)`, `（这里的第 ${ranges} 行）`),
  howToResolve: (top: string) =>
    t(
      `Make the conflicting parts the same in the copy and the workspace, and apply again. The copy is in ${withTilde(top)}`,
      `请把副本和工作区中冲突的部分改成一致，然后重新应用。副本位于 ${withTilde(top)}`,
    ),
  nothingToApply: (name: string) =>
    t(`The copy "${name}" has no changes to apply.`, `副本“${name}”中没有需要应用的改动。`),
  applied: (name: string, count: number, undo: string) =>
    t(
      `Applied "${name}": ${plural(count, "file")} changed. ${undo} reverts the changes.`,
      `已应用“${name}”：改动了 ${count} 个文件。可用 ${undo} 撤销。`,
    ),
  wouldApply: (name: string, count: number) =>
    t(`Applying "${name}" would change ${plural(count, "file")}.`, `应用“${name}”将改动 ${count} 个文件。`),
  applyQuestion: (name: string, count: number) =>
    t(`Apply "${name}", changing ${plural(count, "file")}?`, `应用“${name}”并改动 ${count} 个文件？`),
  merged: t("merged with this workspace's changes", "已与这里的改动合并"),
  more: (count: number) => t(`and ${count} more`, `另有 ${count} 项`),
  leftOut: (paths: string) =>
    t(
      `These files were not merged, because git ignores them and both sides changed them: ${paths}`,
      `以下文件被 git 忽略且两边都有改动，因此没有合并：${paths}`,
    ),
  outputStays: (paths: string) =>
    t(
      `Not applied, because it looks like build output. Rebuild it here, or take it from the copy: ${paths}`,
      `以下内容看起来是构建产物，因此没有应用。请在这里重新构建，或从副本中取出：${paths}`,
    ),
  packagesChanged: (paths: string) =>
    t(`Changes to installed packages were not applied: ${paths}`, `对已安装依赖的改动没有应用：${paths}`),
  leftBehind: (paths: string) => t(`changes that will not be applied: ${paths}`, `不会被应用的改动：${paths}`),
  packagesStay: t(
    "The list of dependencies has changed. Packages installed in the copy stay there, so install them here too.",
    "依赖清单有变化。副本中安装的依赖仍留在副本里，请在这里重新安装。",
  ),
  commitsStay: t(
    "The copy's commits and branches stay in the copy. Its files arrive here as uncommitted changes.",
    "副本中的提交和分支仍留在副本里，文件改动在这里显示为未提交的修改。",
  ),
  apply: t("Apply", "应用"),
  seeDiff: t("See the diff", "查看差异"),
  cancel: t("Cancel", "取消"),
  applying: t("Merging", "正在合并"),
  applyWhich: t("Apply which copy?", "应用哪个副本？"),
  notIntoItself: (name: string) =>
    t(
      `This is the copy "${name}" itself. Run "reins apply ${name}" in the folder that it was copied from.`,
      `当前就在副本“${name}”中。请在它的来源目录运行 reins apply ${name}。`,
    ),
  noCopies: t(
    "This project has no copies. Make one with /worktree NAME, or with: reins --worktree NAME",
    "本项目还没有副本。可用 /worktree 名称 或 reins --worktree 名称 创建。",
  ),
  copies: t("Copies of this project", "本项目的副本"),
  unapplied: (count: number) =>
    count > 0
      ? t(`${plural(count, "file")} to apply`, `${count} 个文件待应用`)
      : t("nothing to apply", "无待应用的改动"),
  ownCommits: t("has its own commits", "有自己的提交"),
  inUse: t("in use", "使用中"),
  original: t("(the original)", "（原工作区）"),
  open: t("Work in it", "在其中工作"),
  remove: t("Remove", "删除"),
  keep: t("Keep it", "保留"),
  removeQuestion: (name: string) =>
    t(
      `The copy "${name}" holds work that was never applied. Remove it for good?`,
      `副本“${name}”中有尚未应用的工作。确定永久删除？`,
    ),
  needsForce: (name: string, state: string) =>
    t(
      `The copy "${name}" holds work that was never applied (${state}). To remove it for good: reins copies remove ${name} --force`,
      `副本“${name}”中有尚未应用的工作（${state}）。如需永久删除：reins copies remove ${name} --force`,
    ),
  removed: (name: string) => t(`Removed the copy "${name}".`, `已删除副本“${name}”。`),
  workingIn: (name: string, top: string, apply: string) =>
    t(
      `Working in the copy "${name}", at ${withTilde(top)}. ${apply} merges its changes into the original.`,
      `正在副本“${name}”中工作，位置：${withTilde(top)}。可用 ${apply} 把改动合并回原工作区。`,
    ),
  backInOriginal: t("Working in the original workspace.", "已回到原工作区。"),
  needsTerminal: t("Start Reins with --worktree NAME instead.", "请改用 --worktree 名称 启动 Reins。"),
};
