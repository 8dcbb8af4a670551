import { type Phrase, plural, t } from "./phrase.ts";

export function formatBytes(bytes: number): string {
  if (bytes < 2 ** 20) return `${Math.ceil(bytes / 2 ** 10)} KB`;
  return bytes < 2 ** 30 ? `${(bytes / 2 ** 20).toFixed(1)} MB` : `${(bytes / 2 ** 30).toFixed(1)} GB`;
}

export const storage = {
  sweepFailed: (cause: string) =>
    t(`Old snapshots and caches could not be removed: ${cause}`, `无法清理旧的快照和缓存：${cause}`),
  heading: (projects: number, home: string) =>
    t(`Stored for ${plural(projects, "project")}, in ${home}`, `已为 ${projects} 个项目保存数据，位于 ${home}`),
  conversations: (size: string) => t(`Conversations: ${size}. They never expire.`, `对话：${size}，永不过期。`),
  expiring: (snapshots: string, caches: string, outputs: string, limit: string) =>
    t(
      `Snapshots: ${snapshots}. Sandbox caches: ${caches}. Large results: ${outputs}. Limit for all three: ${limit}.`,
      `快照：${snapshots}。沙箱缓存：${caches}。大型结果：${outputs}。三者合计上限：${limit}。`,
    ),
  expiry: (unusedDays: number, goneDays: number) =>
    t(
      `These three expire when a project has been unused for ${unusedDays} days, or for ${goneDays} if its folder is gone.`,
      `项目 ${unusedDays} 天未使用后，这三项会被清理；如果项目文件夹已不存在，则为 ${goneDays} 天。`,
    ),
  overLimit: t(
    "That is over the limit. Reins removes the oldest during a later conversation, or you can raise [storage] max_size_mb.",
    "已超过上限。Reins 会在之后的对话中清理最旧的数据，你也可以调高 [storage] max_size_mb。",
  ),
  project: (size: string, name: string, isGone: boolean): Phrase =>
    t(
      `${size}  ${name}${isGone ? " (the folder is gone)" : ""}`,
      `${size}  ${name}${isGone ? "（文件夹已不存在）" : ""}`,
    ),
};
