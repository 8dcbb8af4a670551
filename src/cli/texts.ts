import { type Phrase, t } from "../util/phrase.ts";

/** In these texts, `command` is the full command as the user types it, such as "reins mcp add". */
export const texts = {
  tagline: t(
    "Reins: pair with a model, see every step, approve with confidence, undo anything.",
    "Reins：与模型结对编程，每一步都看得见，放心批准，随时撤销。",
  ),
  unquotedPattern: (option: string, path: string) =>
    t(
      `${path} would become part of the message, and ${option} would not cover it. Put the pattern in quotes, as in ${option} "test/*", and the message too.`,
      `${path} 会被当作消息的一部分，${option} 不会覆盖它。请给模式加上引号，例如 ${option} "test/*"，消息也要加引号。`,
    ),
  usage: t("Usage", "用法"),
  options: t("Options", "选项"),
  ownHelp: (command: string) =>
    t(`${command} COMMAND --help lists the options of that command.`, `${command} 命令 --help 可查看该命令的选项。`),
  footer: t(
    `With -p, piped input is added to the prompt.
The endpoint comes from REINS_BASE_URL, REINS_API_KEY and REINS_MODEL (or TAOTOKEN_*,
OPENAI_*), in the environment, ./.env or ~/.reins/.env.
Exit codes: 0 done, 1 failed, 2 wrong usage or settings, 3 limit or loop, 130 interrupted.`,
    `管道输入会附在 -p 的提示词后。
接口由 REINS_BASE_URL、REINS_API_KEY 和 REINS_MODEL（或 TAOTOKEN_*、OPENAI_*）指定，
可写在环境变量、./.env 或 ~/.reins/.env 中。
退出码：0 完成，1 失败，2 用法或配置有误，3 达到上限或陷入循环，130 被中断。`,
  ),
  unknownOption: (option: string, command: string, near?: string) =>
    t(
      `There is no option ${option}. ${near ? `Did you mean --${near}?` : `See ${command} --help.`}`,
      `没有 ${option} 这个选项。${near ? `是不是想用 --${near}？` : `请查看 ${command} --help。`}`,
    ),
  unusedOption: (option: string, command: string, users: string[]) =>
    t(
      `${command} does not use ${option}. That option belongs to: ${users.join(", ")}. See ${command} --help.`,
      `${command} 不使用 ${option}。这个选项用于：${users.join("、")}。请查看 ${command} --help。`,
    ),
  unknownCommand: (word: string, near: string) =>
    t(
      `There is no command ${word}. Did you mean reins ${near}? To send it as a prompt: reins -- ${word}`,
      `没有 ${word} 这个命令。是不是想用 reins ${near}？如果它是提示词，请使用：reins -- ${word}`,
    ),
  needsValue: (option: string, command: string) =>
    t(`${option} needs a value. See ${command} --help.`, `${option} 需要一个值，请查看 ${command} --help。`),
  takesNoValue: (option: string) => t(`${option} takes no value.`, `${option} 不接受值。`),
  conflict: (one: string, other: string) =>
    t(`--${one} and --${other} cannot be used together.`, `--${one} 和 --${other} 不能同时使用。`),
  tooManyWords: (command: string, words: string) =>
    t(
      `Too many arguments for ${command}. If you meant a message, put it in quotes: reins "${words}"`,
      `${command} 的参数过多。如果这是消息，请用引号括起来：reins "${words}"`,
    ),
  tooFewWords: (command: string, usage: Phrase) =>
    t(
      `An argument is missing. Usage: ${command} ${usage.en}. See ${command} --help.`,
      `缺少参数。用法：${command} ${usage.zh}。请查看 ${command} --help。`,
    ),
  whichShell: t(
    "Name the shell: reins completions bash, zsh or fish.",
    "请指定 shell：reins completions bash、zsh 或 fish。",
  ),
  unexpected: (cause: string) =>
    t(
      `Reins failed: ${cause}. Set REINS_DEBUG=1 to see the stack trace.`,
      `Reins 出错：${cause}。设置 REINS_DEBUG=1 可查看调用栈。`,
    ),
};

export const spellCommand = ({ name }: { name: string }): string => `reins ${name}`.trim();
