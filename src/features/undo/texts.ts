import { t } from "../../util/phrase.ts";

export const texts = {
  nothingToUndo: t("There is no turn to undo.", "没有可以撤销的回合。"),
  alreadyUndone: t("That step has already been undone.", "这一步已经撤销过了。"),
  noStepHere: t("You cannot rewind to this row.", "无法回退到这一行。"),
  toStep: (step: string) => t(`Go back to just before ${step}?`, `回退到 ${step} 之前吗？`),
  midTurn: t(
    "The earlier steps of this turn are kept. Tell the model how to continue.",
    "这一回合之前的步骤仍然保留，请告诉模型接下来怎么做。",
  ),
  nothingToRedo: t("There is nothing to redo.", "没有可以重做的内容。"),
  forgot: (said: string) =>
    t(
      `Removed "${said}" from the conversation. The files stay as they are.`,
      `已从对话中撤销“${said}”，文件保持不变。`,
    ),
  wouldForget: (said: string) =>
    t(
      `"${said}" would be removed from the conversation. The files would not change.`,
      `“${said}”将从对话中撤销，文件保持不变。`,
    ),
  conversationStays: t(
    "The conversation is kept, and the model is told that the files were restored.",
    "对话保持不变，模型会得知文件已恢复。",
  ),
  resumed: t(
    "This finishes an undo or redo that was interrupted earlier.",
    "上一次撤销或重做中途被打断，这次完成余下的部分。",
  ),
  redoBringsBack: t(
    "If you saved one of these files yourself, /redo or `reins redo` restores it, even after you send more messages.",
    "如果其中有你自己保存的文件，可用 /redo 或 `reins redo` 找回，之后继续对话也不影响。",
  ),
  lateRedo: t(
    "The conversation continued after the undo, so only the files are restored. The model is told about this.",
    "对话在撤销之后已经继续，因此只还原文件，模型会得知此事。",
  ),
  merged: t("your later edit is kept", "保留了你之后的修改"),
  background: t(
    "A background command was still running after the turn ended. Its later changes cannot be undone.",
    "有后台命令在回合结束后仍在运行，它之后的改动无法撤销。",
  ),
  runningJobs: t(
    "These background commands are still running, and may change more files:",
    "这些后台命令仍在运行，可能继续改动文件：",
  ),
  stopWithJobs: t("To stop one, use /jobs.", "可用 /jobs 停止。"),
  killed: t(
    "Reins was killed during a command. If the command is still running, stop it, or it may change more files.",
    "Reins 在命令运行时被终止。如果该命令仍在运行，请停止它，否则它可能继续改动文件。",
  ),
  question: (turns: number) =>
    turns === 1 ? t("Undo this turn?", "撤销这个回合吗？") : t(`Undo ${turns} turns?`, `撤销 ${turns} 个回合吗？`),
  choices: {
    both: t("Files and conversation", "文件和对话"),
    files: t("Only the files", "只撤销文件"),
    conversation: t("Only the conversation", "只撤销对话"),
    keep: t("Choose files to keep as they are", "选择要保留原样的文件"),
    stop: t("Stop the background commands first", "先停止后台命令"),
    diff: t("Show the diff first", "先查看差异"),
  },
  keepWhich: t(
    "These files changed while a command ran. Which should undo keep?",
    "这些文件在命令运行期间有改动。要保留哪些？",
  ),
  redoPutsBack: t("/redo puts it back", "可用 /redo 恢复"),
  wouldChange: {
    undo: t("What undo would change", "撤销将带来的改动"),
    redo: t("What redo would change", "重做将带来的改动"),
  },
  lateRedoQuestion: t("Redo the file changes that were undone earlier?", "重做之前撤销的文件改动吗？"),
  putFilesBack: t("Merge the changes into the current files", "合并到当前文件中"),
  badArgument: t("Use /undo, /undo files or /undo conversation.", "请使用 /undo、/undo files 或 /undo conversation。"),
};
