import type { Phrase } from "../util/phrase.ts";
import { plural, t } from "../util/phrase.ts";
export const texts = {
  snapshotDamaged: (folder: string) =>
    t(
      `The snapshot in ${folder} is damaged or has expired, so nothing was changed. You can still undo the conversation without restoring files.`,
      `${folder} 中的快照已损坏或过期，因此没有改动任何文件。仍然可以只撤销对话。`,
    ),
  changedMeanwhile: t(
    "A file changed just now, so nothing was restored. Try again.",
    "有文件刚刚发生变化，因此没有恢复任何内容，请重试。",
  ),
  notRecorded: (why: Phrase) => t(`A snapshot could not be saved: ${why.en}`, `快照无法保存：${why.zh}`),
  copyingFirst: (n: number) =>
    t(
      `Backing up ${plural(n, "file")} that git could not restore. The command starts when the backup is done.`,
      `正在为撤销复制 ${n} 个 git 无法恢复的文件，完成后命令才会开始。`,
    ),
  overFileLimit: (mb: number) => t(`over the limit of ${mb} MB a file`, `超过单个文件 ${mb} MB 的上限`),
  noRoom: t("no room in the snapshot store", "快照存储空间不足"),
  unreadableOrNoRoom: t("the file could not be read, or the snapshot store was full", "无法读取，或快照存储已满"),
  unreadable: t("no permission to read the file", "没有读取权限"),
  isHome: t("the workspace contains your home folder", "工作区包含你的主目录"),
  unlistable: t("the files in the workspace cannot be listed", "无法列出工作区的内容"),
  tooManyFiles: (n: number) => t(`the workspace has over ${n} files`, `工作区的文件超过 ${n} 个`),
  closed: t("Reins is closing", "Reins 正在退出"),
};
