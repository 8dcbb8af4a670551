import { compose, type Phrase, t } from "../i18n/phrase.ts";

export const texts = {
  unknownCommand: (name: string) =>
    t(
      `There is no command /${name}. To send this as a message, put a space first.`,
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
      `/${name} takes no argument. To send this as a message, put a space first.`,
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
      ? t(`Give it as an argument: ${usage}`, `请用参数给出：${usage}`)
      : t("Run it in reins or in reins --plain.", "请在 reins 或 reins --plain 中运行。");
    return compose((language) => [problem[language], question, remedy[language]].join("\n"));
  },
  back: t("Back", "返回"),
  cannotWrite: (path: string, cause: string) => t(`Cannot write ${path}: ${cause}`, `无法写入 ${path}：${cause}`),
  wrote: (path: string) => t(`Wrote ${path}`, `已写入 ${path}`),
};

/** The reason to refuse, under `-p`, a command that changes only later messages. */
export const explainOneTask = (option: string): Phrase =>
  t(`reins -p ends after one task. Use ${option} instead.`, `reins -p 完成一个任务后就会结束，请改用 ${option}。`);
