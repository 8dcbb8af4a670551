import type { GitEffect } from "../../snapshots/git/ref-summary.ts";
import { UNDO_HEAD } from "../../snapshots/git/refs.ts";
import { type Phrase, plural, t } from "../../util/phrase.ts";

/** The number of the user's files that get other contents or come back, and the number that are deleted. */
export interface Counts {
  restored: number;
  deleted: number;
  changesGit: boolean;
}

function describeCounts({ restored, deleted, changesGit }: Counts): Phrase {
  if (restored === 0 && deleted === 0 && changesGit)
    return t("git's state restored, and your files as they are", "恢复 git 的状态，文件保持原样");
  if (restored === 0 && deleted === 0) return t("no files changed", "没有文件改动");
  if (deleted === 0) return t(`${plural(restored, "file")} restored`, `恢复 ${restored} 个文件`);
  if (restored === 0) return t(`${plural(deleted, "file")} deleted`, `删除 ${deleted} 个文件`);
  return t(`${plural(restored, "file")} restored, ${deleted} deleted`, `恢复 ${restored} 个文件，删除 ${deleted} 个`);
}

const headline =
  (start: (said: string) => Phrase) =>
  (said: string, counts: Counts): Phrase =>
    t(`${start(said).en} ${describeCounts(counts).en}.`, `${start(said).zh}${describeCounts(counts).zh}。`);

export const reportTexts = {
  did: {
    undo: headline((said) => t(`Undid "${said}":`, `已撤销“${said}”：`)),
    redo: headline((said) => t(`Redid "${said}":`, `已重做“${said}”：`)),
  },
  didPartly: {
    undo: headline((said) => t(`Undid "${said}" only in part:`, `只撤销了“${said}”的一部分：`)),
    redo: headline((said) => t(`Redid "${said}" only in part:`, `只重做了“${said}”的一部分：`)),
  },
  would: {
    undo: headline((said) => t(`Undoing "${said}" would leave`, `如果撤销“${said}”：`)),
    redo: headline((said) => t(`Redoing "${said}" would leave`, `如果重做“${said}”：`)),
  },
  /** The action labels are padded to the same width within each language. */
  actions: {
    added: t("recreate", "重建"),
    changed: t("restore ", "恢复"),
    removed: t("delete  ", "删除"),
    renamed: t("rename  ", "改名"),
  },
  duringCommand: t("* changed by a command, or saved while it ran", "* 由命令改动，或在命令运行期间保存"),
  savedAs: {
    undo: (path: string) => t(`the earlier version is saved as ${path}`, `之前的版本已保存到 ${path}`),
    redo: (path: string) => t(`the undone version is saved as ${path}`, `被撤销的版本已保存到 ${path}`),
  },
  overwritten: t(
    "Changed during a command, perhaps by you, and overwritten later in the turn:",
    "这些文件在命令运行期间有改动（可能是你保存的），随后又在本回合中被覆盖：",
  ),
  willBeSaved: t("undo saves a copy of that version", "撤销时会另存该版本"),
  overwrittenSavedAs: (path: string) => t(`that version is saved as ${path}`, `该版本已保存到 ${path}`),
  overwrittenChoice: (path: string) => t(`${path} (bring back the overwritten version)`, `${path}（找回被覆盖的版本）`),
  orphaned: t(
    "A program still writes to the deleted originals of these files. Restart it, or what it writes is lost:",
    "有程序仍在写入这些文件已被删除的旧文件。请重启该程序，否则它写入的内容会丢失：",
  ),
  undoAgain: t(
    "To restore these files, stop the program that has them open and undo again. That also undoes the program's later writes.",
    "停止该程序后再次撤销即可恢复；该程序之后写入的内容也会一并撤销。",
  ),
  finishes: t(
    "This finishes the earlier undo: it restores the files that a program had open.",
    "这次恢复的是上次撤销时被程序占用的文件。",
  ),
  stillWaiting: (names: string) =>
    t(
      `An earlier undo is not finished: a program still has ${names} open. Stop it and undo again.`,
      `之前的撤销尚未完成：${names} 仍被程序占用。请停止该程序后再次撤销。`,
    ),
  inRepository: (path: string) => t(`In git (${path}):`, `git（${path}）：`),
  droppedStayIn: t(
    `Dropped commits and stashes stay in \`git reflog ${UNDO_HEAD}\`.`,
    `被移除的提交和 stash 仍可在 \`git reflog ${UNDO_HEAD}\` 中找到。`,
  ),
};

const NOUNS = {
  commit: t("commit", "提交"),
  stash: t("stash", "stash"),
  branch: t("branch", "分支"),
  tag: t("tag", "标签"),
  ref: t("ref", "引用"),
};

export function describeGitEffect({ kind, name, from, to }: GitEffect): Phrase {
  if (kind === "index") return t("restore what was staged", "恢复暂存区");
  if (kind === "config") return t("restore git's settings", "恢复 git 配置");
  if (kind === "merge") return t("restore the state of the merge", "恢复合并状态");
  if (kind === "head") return t(`switch from ${from} to ${to}`, `从 ${from} 切换到 ${to}`);
  const { en, zh } = NOUNS[kind];
  if (from && to) return t(`move ${en} ${name} from ${from} to ${to}`, `将${zh} ${name} 从 ${from} 移到 ${to}`);
  if (kind === "commit" || kind === "stash")
    return to ? t(`bring back ${en} ${name}`, `找回 ${zh} ${name}`) : t(`drop ${en} ${name}`, `移除 ${zh} ${name}`);
  if (to) return t(`recreate ${en} ${name} at ${to}`, `在 ${to} 重建${zh} ${name}`);
  return t(`delete ${en} ${name} (at ${from})`, `删除${zh} ${name}（位于 ${from}）`);
}
