import type { Gaps, LeftBecause } from "../core/events.ts";
import { compose, type Phrase, plural, t } from "./phrase.ts";

/** Each heads a list of paths. */
export const LEFT_BECAUSE: Record<LeftBecause, Phrase> = {
  changedSince: t(
    "Left alone, as they have changed again since and cannot be merged:",
    "之后又被改动且无法合并，保持原样：",
  ),
  noCopy: t("Not restored, as there is no copy (too large or unreadable):", "没有副本（过大或无法读取），未能恢复："),
  toolFolder: t(
    "Not restored, as such folders are not copied. Run their tool again:",
    "这类目录不做副本，未能恢复；请重新运行生成它们的工具：",
  ),
  mayBeOnlyCopy: t(
    "Left alone, as the command may have copied or packed an unrestored file into them:",
    "命令可能把某个未能恢复的文件复制或打包进了这些文件，保持原样：",
  ),
  tooLargeToKeep: t("Left alone, as no copy can be kept for redo:", "无法为重做保留副本，保持原样："),
  cannotMoveBack: t(
    "Not renamed back, as they are gone or the old name is taken:",
    "已不存在或原名已被占用，未能改回：",
  ),
  movedIn: t(
    "Left alone, as they were moved in from outside and may be the only copy:",
    "从工作区之外移入，可能是唯一的副本，保持原样：",
  ),
  otherWriter: t(
    "Left alone, as another conversation's command may have changed them:",
    "可能是另一个会话的命令改动的，保持原样：",
  ),
  otherWorktree: t(
    "Left alone, as another worktree has these branches checked out:",
    "这些分支已在其他工作树中检出，保持原样：",
  ),
  inUse: t(
    "Left alone, as a running program has them open for writing:",
    "有正在运行的程序以写入方式打开了这些文件，保持原样：",
  ),
  chosen: t("Kept, as you chose:", "按你的选择保留："),
  afterKill: t(
    "Left alone, as they changed after Reins was killed, and may be your work:",
    "在 Reins 被终止之后才改动，可能是你的工作，保持原样：",
  ),
  background: t(
    "Left alone, as either you or a background command changed them:",
    "无法判断是你还是后台命令改动的，保持原样：",
  ),
  gitChanged: t(
    "Git's state is left alone, as it has changed since. See git reflog:",
    "git 的状态之后又有变化，保持原样；请查看 git reflog：",
  ),
  gitPushed: t(
    "Git's state is left alone, as a remote has the commit. See git revert:",
    "远程仓库已有该提交，git 的状态保持原样；可使用 git revert：",
  ),
  gitBuiltOn: t(
    "Git's state is left alone, as another branch or worktree builds on it:",
    "另有分支或工作树基于它，git 的状态保持原样：",
  ),
  gitOutside: t(
    "Git's state is left alone, as git may have changed files above this folder:",
    "git 可能改动了本目录之外的文件，git 的状态保持原样：",
  ),
  gitUnchecked: t(
    "Git's state is left alone, as git is missing or cannot read this repository:",
    "git 未安装或无法读取此仓库，git 的状态保持原样：",
  ),
  failed: t("Could not be written:", "无法写入："),
};

const files = (n: number): string => plural(n, "file");

export const undo = {
  nothingToUndo: t("There is no turn to undo.", "没有可以撤销的回合。"),
  alreadyUndone: t("That step has been taken back already.", "这一步已经撤销过了。"),
  noStepHere: t("This row is no step to go back to.", "这一行不是可以回退到的步骤。"),
  toStep: (step: string) => t(`Go back to just before ${step}?`, `回退到 ${step} 之前吗？`),
  midTurn: t(
    "The turn's earlier steps stay. Say how to go on from there.",
    "这一回合之前的步骤仍然保留，请告诉模型接下来怎么做。",
  ),
  nothingToRedo: t("There is nothing to redo.", "没有可以重做的内容。"),
  did: {
    undo: (said: string, n: number) =>
      t(`Undid "${said}": ${files(n)} restored.`, `已撤销“${said}”：恢复了 ${n} 个文件。`),
    redo: (said: string, n: number) =>
      t(`Redid "${said}": ${files(n)} put back.`, `已重做“${said}”：还原了 ${n} 个文件。`),
  },
  didPartly: {
    undo: (said: string, n: number) =>
      t(`Undid "${said}" only in part: ${files(n)} restored.`, `只撤销了“${said}”的一部分：恢复了 ${n} 个文件。`),
    redo: (said: string, n: number) =>
      t(`Redid "${said}" only in part: ${files(n)} put back.`, `只重做了“${said}”的一部分：还原了 ${n} 个文件。`),
  },
  would: {
    undo: (said: string, n: number) =>
      t(`Undoing "${said}" would restore ${files(n)}.`, `撤销“${said}”将恢复 ${n} 个文件。`),
    redo: (said: string, n: number) =>
      t(`Redoing "${said}" would put back ${files(n)}.`, `重做“${said}”将还原 ${n} 个文件。`),
  },
  forgot: (said: string) =>
    t(`Took "${said}" out of the conversation. The files stay as they are.`, `已从对话中撤销“${said}”，文件保持不变。`),
  wouldForget: (said: string) =>
    t(`"${said}" would leave the conversation. The files would stay.`, `“${said}”将从对话中撤销，文件保持不变。`),
  conversationStays: t("The conversation stays, and the model is told.", "对话保持不变，模型会得知文件已恢复。"),
  resumed: t("It had been cut short, and this is the rest of it.", "上一次操作中途被打断，这是它余下的部分。"),
  byCommand: t("by a command", "由命令改动"),
  duringCommand: t("by a command, or saved while it ran", "由命令改动，或在命令运行期间保存"),
  redoBringsBack: t(
    "If you saved one of these files yourself, /redo or `reins redo` brings it back, also after later messages.",
    "如果其中有你自己保存的文件，可用 /redo 或 `reins redo` 找回，之后继续对话也不影响。",
  ),
  lateRedo: t(
    "The conversation has gone on since, so only the files come back. The model is told.",
    "对话在撤销之后已经继续，因此只还原文件，模型会得知此事。",
  ),
  savedAs: (path: string) => t(`the undone version is saved as ${path}`, `被撤销的版本已保存到 ${path}`),
  merged: t("your later edit is kept", "保留了你之后的修改"),
  uncovered: t(
    "A step ran without a snapshot, or wrote outside the workspace. What it changed stays.",
    "有步骤没有快照，或写入了工作区之外，它的改动无法撤销。",
  ),
  background: t(
    "A background command outlasted the turn. What it changed after that stays.",
    "有后台命令在回合结束后仍在运行，它之后的改动无法撤销。",
  ),
  killed: t(
    "Reins was killed during a command. If that still runs, stop it: it may change more.",
    "Reins 在命令运行时被终止。如果该命令仍在运行，请停止它，否则它可能继续改动文件。",
  ),
  changedMeanwhile: t(
    "A file changed just now, so nothing was restored. Try again.",
    "有文件刚刚发生变化，因此没有恢复任何内容，请重试。",
  ),
  notRecorded: (why: Phrase) => t(`A snapshot could not be saved: ${why.en}`, `快照无法保存：${why.zh}`),
  copyingFirst: (n: number) =>
    t(
      `The command starts once undo has copied ${files(n)} that git could not restore.`,
      `正在为撤销复制 ${n} 个 git 无法恢复的文件，完成后命令才会开始。`,
    ),
  isHome: t("the workspace holds your home folder", "工作区包含你的主目录"),
  unlistable: t("the workspace cannot be listed", "无法列出工作区的内容"),
  tooManyFiles: (n: number) => t(`the workspace has over ${n} files`, `工作区的文件超过 ${n} 个`),
  closed: t("Reins is closing", "Reins 正在退出"),
  question: (turns: number) =>
    turns === 1
      ? t("Take back this turn?", "撤销这个回合吗？")
      : t(`Take back ${turns} turns?`, `撤销 ${turns} 个回合吗？`),
  choices: {
    both: t("Files and conversation", "文件和对话"),
    files: t("Only the files", "只撤销文件"),
    conversation: t("Only the conversation", "只撤销对话"),
    keep: t("Choose files to keep as they are", "选择要保留原样的文件"),
    diff: t("Show the diff first", "先查看差异"),
  },
  keepWhich: t(
    "These changed while a command ran. Which should stay as they are now?",
    "这些文件在命令运行期间有改动。哪些要保持现状？",
  ),
  redoPutsBack: t("/redo puts it back", "可用 /redo 恢复"),
  wouldChange: {
    undo: t("What undo would change", "撤销将带来的改动"),
    redo: t("What redo would change", "重做将带来的改动"),
  },
  lateRedoQuestion: t("Bring back the files of this earlier undo?", "还原这次较早撤销的文件吗？"),
  putFilesBack: t("Merge them into the current files", "合并到当前文件中"),
  badArgument: t("Use /undo, /undo files or /undo conversation.", "请使用 /undo、/undo files 或 /undo conversation。"),
};

const MOST_SHOWN = 3;

export function explainGaps({ off, skipped, skippedCount, waiting }: Gaps): Phrase {
  if (off) return t(`Undo does not cover commands here: ${off.en}.`, `这里的命令无法撤销：${off.zh}。`);
  const names =
    skipped.slice(0, MOST_SHOWN).join(", ") + (skippedCount > MOST_SHOWN ? ` +${skippedCount - MOST_SHOWN}` : "");
  const parts = [
    skippedCount > 0 &&
      t(`Undo has no copy of ${names} (too large or unreadable).`, `撤销没有 ${names} 的副本（过大或无法读取）。`),
    waiting > 0 &&
      t(
        `Undo has yet to copy ${files(waiting)}, and cannot restore those.`,
        `还有 ${waiting} 个文件尚未复制，撤销无法恢复它们。`,
      ),
  ];
  return compose((language) => parts.flatMap((part) => (part ? part[language] : [])).join(" "));
}
