import { ATTEMPTS_OPTION } from "../features/copies/index.ts";
import { FEATURE_CLI_COMMANDS } from "../features/index.ts";
import type { CliCommand, CliOption } from "../session/commands/cli-command.ts";
import {
  CHAT_OPTIONS,
  ENDPOINT_OPTIONS,
  FRONT_END_OPTIONS,
  OPTIONS,
  PERMISSION_OPTIONS,
  SETTINGS_OPTIONS,
} from "../session/commands/cli-options.ts";
import { lazy } from "../session/commands/feature.ts";
import { type Language, t } from "../util/phrase.ts";
import { chat, findAttemptsTask } from "./chat.ts";

export const parseLanguage = (name: string): Language | undefined =>
  /^(en|zh)([_-].*)?$/.exec(name.toLowerCase())?.[1] as Language | undefined;

/** The options that every command accepts. */
const COMMON_OPTIONS: CliOption[] = [
  {
    name: "lang",
    value: t("en|zh", "en|zh"),
    completes: ["en", "zh"],
    description: t("the language of messages", "界面语言"),
    check(value) {
      if (parseLanguage(value)) return undefined;
      return t(`--lang must be en or zh, not "${value}".`, `--lang 只能是 en 或 zh，而不是“${value}”。`);
    },
  },
  { name: "help", short: "h", description: t("print this help", "显示本说明") },
  { name: "version", short: "v", description: t("print the version", "显示版本") },
];

export const demoCommand: CliCommand = {
  name: "demo",
  description: t("try Reins with a scripted model; needs no key", "由脚本模型驱动真实工具的演示，无需密钥"),
  options: [
    { name: "serve", description: t("only serve the scripted model of the tutorial", "只启动教程所用的脚本模型") },
    ...FRONT_END_OPTIONS,
    ...PERMISSION_OPTIONS,
    OPTIONS.workspace,
  ],
  run: lazy(async () => (await import("./demo/demo.ts")).demo),
};

const acpCommand: CliCommand = {
  name: "acp",
  description: t("serve the Agent Client Protocol on stdio", "在标准输入输出上提供 Agent Client Protocol"),
  options: [
    { name: "setup", description: t("connect an endpoint in this terminal, and exit", "在当前终端设置接口，然后退出") },
    ...ENDPOINT_OPTIONS,
    ...PERMISSION_OPTIONS,
    ...SETTINGS_OPTIONS,
  ],
  run: lazy(async () => (await import("../frontends/acp/server.ts")).acp),
};

const completionsCommand: CliCommand = {
  name: "completions",
  operands: { usage: t("SHELL", "SHELL"), max: 1, choices: ["bash", "zsh", "fish"] },
  description: t("print the Tab completion script for bash, zsh or fish", "输出 bash、zsh 或 fish 的 Tab 补全脚本"),
  options: [],
  async run(invocation) {
    const { printCompletions } = await import("./completions/command.ts");
    return printCompletions(invocation, ALL_COMMANDS.map(withCommonOptions));
  },
};

/** `reins` itself. Every other command is a subcommand of it. */
export const ROOT: CliCommand = {
  name: "",
  operands: { usage: t("[PROMPT]", "[提示词]"), max: Infinity },
  description: t("the terminal UI, in the current folder", "在当前目录打开终端界面"),
  options: [...CHAT_OPTIONS, OPTIONS.outputSchema, ATTEMPTS_OPTION],
  subcommands: [demoCommand, ...FEATURE_CLI_COMMANDS, acpCommand, completionsCommand],
  run: (invocation) => chat(invocation, { task: findAttemptsTask(invocation) }),
};

const flatten = (command: CliCommand): CliCommand[] => [command, ...(command.subcommands ?? []).flatMap(flatten)];

export const ALL_COMMANDS: CliCommand[] = flatten(ROOT);

export const withCommonOptions = (command: CliCommand): CliCommand => ({
  ...command,
  options: [...command.options, ...COMMON_OPTIONS],
});
