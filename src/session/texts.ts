import { compose, type Phrase, plural, t } from "../util/phrase.ts";

export const texts = {
  unknownCommand: (name: string) =>
    t(
      `There is no command /${name}. To send this as a message, start it with a space.`,
      `没有 /${name} 这个命令。如果想作为消息发送，请在开头加一个空格。`,
    ),
  sentAsMessage: (name: string) =>
    t(
      `There is no skill or command file /${name}, so this goes to the model as it is.`,
      `没有名为 /${name} 的技能或命令文件，这条消息将原样发给模型。`,
    ),
  notAvailable: (name: string, reason: Phrase) =>
    t(`/${name} is not available here. ${reason.en}`, `这里不能使用 /${name}。${reason.zh}`),
  takesNoArgument: (name: string) =>
    t(
      `/${name} takes no argument. To send this as a message, start it with a space.`,
      `/${name} 不接受参数。如果想作为消息发送，请在开头加一个空格。`,
    ),
  takesNoPipedInput: (name: string) =>
    t(
      `/${name} does not read piped input. To send both as a message, put a space before the slash.`,
      `/${name} 不读取管道输入。如果想把两者作为消息发送，请在斜杠前加一个空格。`,
    ),
  attachmentsUnused: (name: string) =>
    t(`/${name} does not use attachments, so they were left out.`, `/${name} 不使用附件，附件已略过。`),
  cannotAsk(name: string, question: string, usage?: string): Phrase {
    const problem = t(
      `/${name} needs an answer, and Reins cannot ask here:`,
      `/${name} 需要你的回答，但这里无法提问：`,
    );
    const remedy = usage
      ? t(`Give the answer as an argument: ${usage}`, `请用参数给出：${usage}`)
      : t("Run this command in reins or in reins --plain.", "请在 reins 或 reins --plain 中运行。");
    return compose((language) => [problem[language], question, remedy[language]].join("\n"));
  },
  back: t("Back", "返回"),
  cannotWrite: (path: string, cause: string) => t(`Cannot write ${path}: ${cause}`, `无法写入 ${path}：${cause}`),
  wrote: (path: string) => t(`Wrote ${path}`, `已写入 ${path}`),
  notAttached: (name: string, why: Phrase) => t(`${name} was not attached: ${why.en}`, `未能附加 ${name}：${why.zh}`),
  private: t(
    "the file may contain secrets. You can ask the model to read it; Reins then asks for your approval.",
    "该文件可能含有机密。可以让模型去读取，届时会先询问你。",
  ),
  notAnImage: t(
    "the image is not PNG, JPEG, GIF or WebP. Convert it to one of these formats.",
    "该图片不是 PNG、JPEG、GIF 或 WebP 格式，请先转换。",
  ),
  notFound: (names: string) =>
    t(
      `Nothing was attached for ${names}: there is no such file or folder.`,
      `${names} 没有附加任何内容：找不到这个文件或目录。`,
    ),
  tooManyMentions: (most: number) =>
    t(`Only the first ${most} @mentions are attached.`, `只有前 ${most} 个 @ 会附加内容。`),
  noSuchDefinition: (name: string) =>
    t(`the file has no definition named ${name}.`, `该文件中没有名为 ${name} 的定义。`),
  noSuchLines: (count: number) => t(`the file has only lines 1 to ${count}.`, `该文件的行号是 1 到 ${count}。`),
  emptyFolder: t("the folder is empty, or .gitignore hides all its files.", "其中没有文件（.gitignore 忽略的除外）。"),
  sweepFailed: (cause: string) =>
    t(`Old snapshots and caches could not be removed: ${cause}`, `无法清理旧的快照和缓存：${cause}`),
  inUse: (id: string) =>
    t(
      `Conversation ${id} is open in another Reins. Close that one, or work on a copy with --resume ${id} --fork.`,
      `会话 ${id} 正被另一个 Reins 使用。请先关闭它，或用 --resume ${id} --fork 在副本上继续。`,
    ),
  cannotSave: (cause: string) =>
    t(
      `The conversation cannot be saved (${cause}). It continues in memory, and Reins will save it as soon as possible.`,
      `会话无法保存（${cause}）。对话将在内存中继续，一旦可以写入就会补存。`,
    ),
  lessonsLost: (why: Phrase) =>
    t(
      `Reins cannot remember the request adjustments that it learned for endpoints: ${why.en}`,
      `无法记住从接口学到的调整：${why.zh}`,
    ),
  unfinishedUndo: (way: "undo" | "redo") =>
    t(
      `Reins was killed during /${way}, so some files are not restored yet. /${way} or your next message finishes it.`,
      `Reins 在 /${way} 期间被终止，部分文件尚未恢复。再次运行 /${way} 或发送下一条消息即可完成。`,
    ),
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
      `Conversation ${id} belonged to ${folder}, which no longer exists, so it was copied here. The files of its earlier turns cannot be undone from here.`,
      `会话 ${id} 原本在 ${folder}，该目录已不存在，因此已复制到这里。它之前回合的文件改动无法在这里撤销。`,
    ),
  ambiguous: (ids: string) =>
    t(`Several conversations match: ${ids}. Type more of the id.`, `有多个会话匹配：${ids}。请输入更长的 id。`),
  busy: t("A turn is still running. Wait for it, or interrupt it first.", "当前回合还在进行，请等待结束或先中断。"),
  emptyMessage: t("The message is empty. Say what you want done.", "消息是空的，请写明要做什么。"),
  closed: t("This agent has been closed.", "这个 agent 已经关闭。"),
  noModel: (name: string) =>
    t(
      `No model is chosen. Set ${name} or pass -m ID; reins models lists them.`,
      `还没有选择模型。请设置 ${name} 或使用 -m ID；可用 reins models 查看列表。`,
    ),
  untrusted: (items: string) =>
    t(
      `This folder is not trusted, so these were not loaded: ${items}. Run reins trust, or pass --trust.`,
      `这个目录尚未受信任，以下内容没有加载：${items}。请运行 reins trust，或加上 --trust。`,
    ),
  editTitle: t("Edit the command; Enter runs it", "修改命令，按 Enter 运行"),
  tellTitle: t("Tell the model why you said no", "告诉模型为什么不行"),
  rulesNotSaved: (cause: string) =>
    t(
      `The rules apply only until Reins exits, because they cannot be saved: ${cause}`,
      `规则无法保存，仅在本次运行中有效：${cause}`,
    ),
  stopRehearsal: t("stop the rehearsal", "停止预演"),
  rehearsing: t("Rehearsing in a throwaway copy…", "正在一次性副本中预演……"),
  rehearsalStopped: t("The rehearsal was stopped. It changed nothing.", "预演已停止，没有留下任何改动。"),
};

/** The message for refusing, under `-p`, a slash command that affects only later messages. */
export const explainOneTask = (option: string): Phrase =>
  t(`reins -p ends after one task. Use ${option} instead.`, `reins -p 完成一个任务后就会结束，请改用 ${option}。`);
