import { plural, t } from "../../util/phrase.ts";

export const texts = {
  noChanges: t("This conversation has changed no file.", "这个会话还没有改动文件。"),
  noChangesInTurn: t("The last turn changed no file.", "上一回合没有改动文件。"),
  badScope: t(
    "/diff takes at most one word: turn, uncommitted, or the name of a branch.",
    "/diff 后面最多只能跟一个词：turn、uncommitted 或分支名。",
  ),
  badBranch: t(
    "/review takes at most the name of a branch. To send this as a message, start it with a space.",
    "/review 后面最多只能跟一个分支名。如果想作为消息发送，请在开头加一个空格。",
  ),
  needsLine: (file: string) =>
    t(
      `Name a file and a line, as in reins why ${file}:12. If you meant a message, put it in quotes.`,
      `请给出文件和行号，例如 reins why ${file}:12。如果这是消息，请用引号括起来。`,
    ),
  noRepository: t(
    "There is no git repository here, so there is nothing to review.",
    "这里不是 git 仓库，没有可以审查的内容。",
  ),
  nothingToReview: t(
    "There are no uncommitted changes. To review a branch: /review main",
    "没有未提交的改动。如需审查分支，请使用：/review main",
  ),
  sameAs: (branch: string) => t(`Nothing differs from ${branch}.`, `与 ${branch} 没有差异。`),
  nothingUncommitted: t("There are no uncommitted changes.", "没有未提交的改动。"),
  noSuchBranch: (name: string) => t(`There is no branch or commit named ${name}.`, `没有名为 ${name} 的分支或提交。`),
  unrelated: (branch: string) =>
    t(
      `${branch} shares no commit with this checkout. In a shallow clone, fetch more history.`,
      `${branch} 与当前检出没有共同的提交。如果是浅克隆，请先获取更多历史。`,
    ),
  usesUpstream: (branch: string, upstream: string) =>
    t(
      `Compared with ${upstream}, because ${branch} is behind it.`,
      `${branch} 落后于 ${upstream}，因此改为与后者比较。`,
    ),
  usesRemote: (branch: string, remote: string) =>
    t(
      `Compared with ${remote}, because there is no local ${branch}.`,
      `本地没有 ${branch}，因此改为与 ${remote} 比较。`,
    ),
  notCheckedOut: (branch: string) =>
    t(
      `These are the commits of ${branch}, which is not checked out, so nothing can be reverted here.`,
      `这些是 ${branch} 的提交。该分支没有检出，因此无法在这里还原。`,
    ),
  gitFailed: (said: string) => t(`git could not list the changes: ${said}`, `git 无法列出改动：${said}`),
  notReviewed: (names: string) =>
    t(
      `Left out of the review, because they may contain secrets: ${names}`,
      `这些文件可能含有机密，未参与审查：${names}`,
    ),
  verdicts: {
    written: t("This line was last changed by a step in a Reins conversation.", "这一行最后由会话中的一个步骤改动。"),
    maybeWritten: t(
      "This line changed while a command of this conversation ran. Another program or you may have written it.",
      "这一行是在这个会话的一条命令运行期间改动的，也可能是其他程序或你写的。",
    ),
    yours: t(
      "No conversation wrote this line: you or another program did, after Reins had changed the file.",
      "这一行不是会话写的：它是 Reins 改动该文件之后，由你或其他程序写下的。",
    ),
    older: t(
      "No conversation wrote this line: it was there before Reins first changed the file.",
      "这一行不是会话写的：Reins 第一次改动该文件之前它就已经存在。",
    ),
    untouched: t("No stored conversation has changed this file.", "已保存的会话都没有改动过这个文件。"),
    gone: t(
      "Reins cannot be sure, because the snapshots no longer exist. This is the last step that may have written the line.",
      "快照已经不在了，Reins 无法确定。下面是可能写下这一行的最后一个步骤。",
    ),
  },
  request: t("Request: ", "请求："),
  subagent: t("Subagent: ", "子代理："),
  step: t("Step: ", "步骤："),
  said: t("The model said: ", "模型说："),
  thought: t("Its reasoning: ", "它的思考："),
  answer: t("Its answer: ", "它最后的回答："),
  conversation: t("Conversation: ", "会话："),
  noFile: (path: string) => t(`There is no file ${path}.`, `没有 ${path} 这个文件。`),
  notText: (path: string) => t(`${path} is not text, or is over 50 MB.`, `${path} 不是文本，或超过 50 MB。`),
  noLine: (path: string, count: number) => t(`${path} has ${plural(count, "line")}.`, `${path} 只有 ${count} 行。`),
  usersLeftOut: (names: string) =>
    t(
      `Left out, because you kept these changes in an undo, or they came after Reins was killed: ${names}`,
      `这些改动是你在撤销时选择保留的，或发生在 Reins 被终止之后，因此未包含：${names}`,
    ),
  authorUnclear: (names: string) =>
    t(
      `Changed while a background command or another conversation ran, so /commit includes those changes only if you choose to: ${names}`,
      `改动发生在后台命令或另一个会话运行期间，只有你选择包含时 /commit 才会提交：${names}`,
    ),
  renamed: (from: string) => t(`Renamed from ${from}`, `由 ${from} 重命名而来`),
  mode: (modes: string) => t(`Mode ${modes}`, `权限 ${modes}`),
  link: (target: string) => t(`A link to ${target}`, `指向 ${target} 的链接`),
  binary: (before: number, after: number) =>
    t(`Binary: ${before} → ${after} bytes`, `二进制文件：${before} → ${after} 字节`),
  private: t("The file may contain secrets, so its content is not shown.", "可能含有机密，不显示内容。"),
  tooLarge: t("The file is over 4 MB, so its content is not shown.", "超过 4 MB，不显示内容。"),
  noCopy: t("No copy of this version is kept.", "没有保留这个版本的副本。"),
  mixed: t("This diff also includes edits by you or another program.", "这里也包含你或其他程序的修改。"),
  renameStays: t("To revert a rename, undo its whole turn with /undo.", "重命名只能随所在回合撤销，请使用 /undo。"),
  changedMeanwhile: t("The file has just changed, so it was left alone.", "文件刚刚被改动过，没有做任何修改。"),
  foldersLeftOut: (names: string) => t(`Also changed, and not listed: ${names}`, `另有改动，未列出：${names}`),
  outsideLeftOut: (names: string) =>
    t(
      `These files are left out, because they are in folders added to the workspace: ${names}`,
      `以下文件位于附加目录中，未包含：${names}`,
    ),
  goneLeftOut: (names: string) =>
    t(
      `These files are left out, because there is no snapshot of them: ${names}`,
      `以下文件没有保留快照，未包含：${names}`,
    ),
  secretsLeftOut: (names: string) =>
    t(`The patch leaves out files that may contain secrets: ${names}`, `补丁不包含这些可能含有机密的文件：${names}`),
  holdsSecrets: (names: string) =>
    t(`The patch includes files that may contain secrets: ${names}`, `补丁中包含可能是机密的文件：${names}`),
  mixedIn: (names: string) =>
    t(`Edits by you or another program are in the patch too: ${names}`, `补丁中也包含你或其他程序的修改：${names}`),
};
