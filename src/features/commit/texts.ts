import { type Phrase, plural, t } from "../../util/phrase.ts";

export const texts = {
  noRepository: t("There is no git repository here. Run git init first.", "这里不是 git 仓库，请先运行 git init。"),
  unfinished: (operation: string) =>
    t(`A git ${operation} is under way. Finish or abort it first.`, `git ${operation} 尚未结束，请先完成或中止它。`),
  locked: (path: string) =>
    t(
      `Another git process holds ${path}. If none is running, remove that file.`,
      `另一个 git 进程占用了 ${path}。如果没有 git 在运行，请删除该文件。`,
    ),
  gitFailed: (said: string) => t(`git failed: ${said}`, `git 执行失败：${said}`),
  headMoved: t(
    "Another commit was made meanwhile, so nothing was committed. Run /commit again.",
    "期间出现了新的提交，因此没有提交任何内容。请再次运行 /commit。",
  ),
  nothingToCommit: t("This conversation has no uncommitted changes.", "这个会话没有未提交的改动。"),
  needsMessage: t("Give the message, as in /commit Fix the total.", "请给出提交信息，例如 /commit 修正总价。"),
  notCommitted: t("Nothing was committed.", "没有提交任何内容。"),
  drafting: t("Drafting the commit message", "正在起草提交信息"),
  committing: t("Committing", "正在提交"),
  noDraft: (cause: Phrase) =>
    t(`The model could not draft a message: ${cause.en}`, `模型未能起草提交信息：${cause.zh}`),
  messageFor: (count: number, names: string) =>
    t(`Commit message for ${plural(count, "file")}: ${names}`, `${count} 个文件的提交信息：${names}`),
  accept: t("Commit with this message", "用这条信息提交"),
  edit: t("Write another message", "另写一条信息"),
  committed: t(
    "Committed. /undo reverts the commit and keeps the files.",
    "已提交。/undo 会撤销这次提交，并保留文件。",
  ),
  failed: t("Nothing was committed. The model can see this output.", "没有提交任何内容。模型可以看到以上输出。"),
  failedInSandbox: t(
    "Nothing was committed. Git and its hooks ran in the sandbox. To commit outside it, use /mode ask first.",
    "没有提交任何内容。git 及其钩子是在沙箱中运行的。如需在沙箱外提交，请先使用 /mode ask。",
  ),
  entangled: (names: string) =>
    t(
      `This conversation changed uncommitted lines that it did not write, so its changes cannot be committed alone: ${names}`,
      `本会话改动了并非由它写下、且尚未提交的行，因此无法单独提交它的改动：${names}`,
    ),
  howToChoose: t(
    "Nothing was committed. Commit those lines first, or use /commit without a message to choose what happens.",
    "没有提交任何内容。请先提交那些行，或使用不带信息的 /commit 来选择处理方式。",
  ),
  entangledQuestion: t("What should happen to these files?", "如何处理这些文件？"),
  leaveOutFiles: t("Leave them out of the commit", "不提交这些文件"),
  commitWhole: t("Commit the whole files, including your own lines", "提交整个文件，包括你自己写的行"),
  unclear: {
    afterKill: (names: string) =>
      t(
        `Changed after Reins was killed, perhaps by you: ${names}`,
        `在 Reins 被终止之后才改动，可能是你的工作：${names}`,
      ),
    chosen: (names: string) =>
      t(
        `Changed during a command, and kept by you in an undo: ${names}`,
        `在命令运行期间改动，你在撤销时选择了保留：${names}`,
      ),
    background: (names: string) =>
      t(
        `Changed by a background command, or by you while it ran: ${names}`,
        `由后台命令改动，或由你在它运行期间改动：${names}`,
      ),
    otherWriter: (names: string) =>
      t(`Changed while another conversation's command ran: ${names}`, `在另一个会话的命令运行期间改动：${names}`),
  },
  notIncluded: (reason: Phrase) => t(`Left out. ${reason.en}`, `不会提交。${reason.zh}`),
  howToInclude: t(
    "To include those changes, use /commit without a message.",
    "如需提交这些改动，请使用不带信息的 /commit。",
  ),
  leaveOutChanges: t("Leave those changes out of the commit", "不提交这些改动"),
  stagedStays: (names: string) =>
    t(
      `What you had staged conflicts with this commit, and is unchanged. Check git diff --cached for: ${names}`,
      `你暂存的内容与这次提交冲突，已保持原样。请用 git diff --cached 检查：${names}`,
    ),
  uncovered: t(
    "A step ran without a snapshot, so whatever it changed is left out.",
    "有一个步骤运行时没有快照，它的改动不会提交。",
  ),
  leftOut: {
    ignored: (names: string) => t(`Left out, because git ignores them: ${names}`, `被 git 忽略，不会提交：${names}`),
    secret: (names: string) =>
      t(`Left out, because they may contain secrets: ${names}`, `可能含有机密，不会提交：${names}`),
    elsewhere: (names: string) =>
      t(
        `Left out, because they are in an added folder or another repository: ${names}`,
        `位于附加目录或其他仓库中，不会提交：${names}`,
      ),
    noSnapshot: (names: string) =>
      t(`Left out, because there is no snapshot of them: ${names}`, `没有保留快照，不会提交：${names}`),
  },
};
