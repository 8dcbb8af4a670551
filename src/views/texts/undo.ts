import type { LeftBecause, MissingBackups } from "../../core/events/changes.ts";
import { formatNames } from "../../util/format.ts";
import { compose, type Phrase, plural, t } from "../../util/phrase.ts";

/** Each text is the heading of a list of paths. */
export const LEFT_BECAUSE: Record<LeftBecause, Phrase> = {
  changedSince: t(
    "Left alone, because they were changed again later and cannot be merged:",
    "之后又被改动且无法合并，保持原样：",
  ),
  noCopy: t("Not restored, because there is no backup:", "没有副本，未能恢复："),
  toolFolder: t(
    "Not restored: generated folders have no backup. Rerun the tool that made them:",
    "这类目录不做副本，未能恢复；请重新运行生成它们的工具：",
  ),
  mayBeOnlyCopy: t(
    "Left alone, because they may contain the only copy of a file that was not restored:",
    "其中可能含有某个未能恢复的文件的唯一副本，保持原样：",
  ),
  tooLargeToKeep: t("Left alone, because no copy can be kept for redo:", "无法为重做保留副本，保持原样："),
  cannotMoveBack: t(
    "Not renamed back, because they no longer exist or the old name is in use:",
    "已不存在或原名已被占用，未能改回：",
  ),
  movedIn: t(
    "Left alone, because they were moved in from outside and may be the only copy:",
    "从工作区之外移入，可能是唯一的副本，保持原样：",
  ),
  otherWriter: t(
    "Left alone, because another conversation's command may have changed them:",
    "可能是另一个会话的命令改动的，保持原样：",
  ),
  otherWorktree: t(
    "Left alone, because another worktree has these branches checked out:",
    "这些分支已在其他工作树中检出，保持原样：",
  ),
  inUse: t(
    "Left alone, because a running program writes to them (a command may have too):",
    "有正在运行的程序在写入这些文件（命令也可能改动过），保持原样：",
  ),
  stillOpen: t(
    "Not restored, because a running program has them open for writing:",
    "有正在运行的程序以写入方式打开了这些文件，未能恢复：",
  ),
  chosen: t("Kept, because you chose to keep them:", "按你的选择保留："),
  afterKill: t(
    "Left alone, because they changed after Reins was killed, and may be your work:",
    "在 Reins 被终止之后才改动，可能是你的工作，保持原样：",
  ),
  background: t(
    "Left alone, because either you or a background command changed them:",
    "无法判断是你还是后台命令改动的，保持原样：",
  ),
  gitChanged: t(
    "Git's state is left alone, because it changed again later. See git reflog:",
    "git 的状态之后又有变化，保持原样；请查看 git reflog：",
  ),
  gitPushed: t(
    "Git's state is left alone, because the commit was pushed. See git revert:",
    "远程仓库已有该提交，git 的状态保持原样；可使用 git revert：",
  ),
  gitBuiltOn: t(
    "Git's state is left alone, because another branch or worktree builds on it:",
    "另有分支或工作树基于它，git 的状态保持原样：",
  ),
  gitOutside: t(
    "Git's state is left alone, because git may have changed files above this folder:",
    "git 可能改动了本目录之外的文件，git 的状态保持原样：",
  ),
  gitUnchecked: t(
    "Git's state is left alone, because git is missing or cannot read this repository:",
    "git 未安装或无法读取此仓库，git 的状态保持原样：",
  ),
  failed: t("Could not be written:", "无法写入："),
};

const files = (n: number): string => plural(n, "file");

export const undoTexts = {
  uncovered: t(
    "A step ran without a snapshot, or wrote outside the workspace. Its changes cannot be undone.",
    "有步骤没有快照，或写入了工作区之外，它的改动无法撤销。",
  ),
};

const MAX_SHOWN = 3;

export function explainMissingBackups({ off, skipped, causes, skippedCount, waiting }: MissingBackups): Phrase {
  if (off) return t(`Undo does not cover commands here: ${off.en}.`, `这里的命令无法撤销：${off.zh}。`);
  const names = compose((language) => {
    const shown = skipped
      .slice(0, MAX_SHOWN)
      .map((path, i) => (causes?.[i] ? `${path} (${causes[i][language]})` : path));
    return formatNames(shown, skippedCount);
  });
  const parts = [
    skippedCount > 0 && t(`Undo has no copy of ${names.en}.`, `${names.zh} 没有副本，无法撤销。`),
    waiting > 0 &&
      t(
        `Undo has not backed up ${files(waiting)} yet, and cannot restore them.`,
        `还有 ${waiting} 个文件尚未复制，撤销无法恢复它们。`,
      ),
  ];
  return compose((language) => parts.flatMap((part) => (part ? part[language] : [])).join(" "));
}
