import { type Phrase, plural, t } from "./phrase.ts";

/** Files, conversations and undo. */
export const stored = {
  unreadable: (path: string, cause: string) => t(`Cannot read ${path}: ${cause}`, `无法读取 ${path}：${cause}`),
  notUtf8: (path: string) =>
    t(`${path} is not UTF-8 text. Save it again as UTF-8.`, `${path} 不是 UTF-8 文本，请以 UTF-8 编码重新保存。`),
  notJson: (path: string, cause: string) =>
    t(
      `${path} is not valid JSON (no comments, last commas or curly quotes): ${cause}`,
      `${path} 不是有效的 JSON（不能有注释、末尾逗号或中文标点）：${cause}`,
    ),
  damaged: (path: string) => t(`${path} is damaged. Fix or delete it.`, `${path} 已损坏，请修复或删除。`),
  newerFormat: (path: string) =>
    t(
      `${path} was written by a newer version of Reins. Upgrade Reins to open it.`,
      `${path} 由更新版本的 Reins 写入，请升级后再打开。`,
    ),
  inUse: (id: string) =>
    t(
      `Conversation ${id} is open in another Reins. Close that one, or work on a copy with --resume ${id} --fork.`,
      `会话 ${id} 正被另一个 Reins 使用。请先关闭它，或用 --resume ${id} --fork 在副本上继续。`,
    ),
  cannotSave: (cause: string) =>
    t(
      `The conversation cannot be saved (${cause}). It goes on in memory, and is written as soon as that works.`,
      `会话无法保存（${cause}）。对话将在内存中继续，一旦可以写入就会补存。`,
    ),
  lessonsLost: (why: Phrase) =>
    t(`What endpoints have taught Reins is not remembered: ${why.en}`, `无法记住从接口学到的调整：${why.zh}`),
  damagedLines: (n: number) =>
    t(
      `Skipped ${plural(n, "damaged line")} in the stored conversation; the rest is intact.`,
      `已跳过会话记录中 ${n} 行损坏的内容，其余完好。`,
    ),
  noConversations: t("This folder has no stored conversation yet.", "这个目录还没有保存过会话。"),
  noSuchConversation: (id: string) =>
    t(
      `No conversation here has an id that starts with "${id}". See: reins sessions`,
      `这里没有 id 以“${id}”开头的会话。可运行 reins sessions 查看。`,
    ),
  belongsTo: (id: string, folder: string) =>
    t(
      `Conversation ${id} belongs to ${folder}. Open it from there, or add -w and that folder.`,
      `会话 ${id} 属于 ${folder}。请在那里打开，或加上 -w 和该目录。`,
    ),
  adopted: (id: string, folder: string) =>
    t(
      `Conversation ${id} was held in ${folder}, which is gone, so it was copied here. The files of its earlier turns cannot be undone from here.`,
      `会话 ${id} 原本在 ${folder}，该目录已不存在，因此已复制到这里。它之前回合的文件改动无法在这里撤销。`,
    ),
  noneHolds: (text: string) => t(`No conversation here holds "${text}".`, `这里没有包含“${text}”的会话。`),
  ambiguous: (ids: string) =>
    t(`Several conversations fit: ${ids}. Give more of the id.`, `有多个会话匹配：${ids}。请输入更长的 id。`),
  busy: t("A turn is still running. Wait for it, or interrupt it first.", "当前回合还在进行，请等待结束或先中断。"),
  emptyMessage: t("The message is empty. Say what you want done.", "消息是空的，请写明要做什么。"),
  closed: t("This agent has been closed.", "这个 agent 已经关闭。"),
  snapshotDamaged: (folder: string) =>
    t(
      `The snapshot in ${folder} is damaged or has expired, so nothing was changed. The conversation alone can still be taken back.`,
      `${folder} 中的快照已损坏或过期，因此没有改动任何文件。仍然可以只撤销对话。`,
    ),
  more: (n: number) => t(`and ${n} more`, `另有 ${n} 个`),
};
