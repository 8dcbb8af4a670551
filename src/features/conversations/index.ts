import { CONVERSATION_ID, SETTINGS_OPTIONS, STORED_OPTIONS } from "../../session/commands/cli-options.ts";
import { type Feature, lazy } from "../../session/commands/feature.ts";
import type { Command } from "../../session/commands/session.ts";
import { explainOneTask } from "../../session/texts.ts";
import { t } from "../../util/phrase.ts";

const EDITOR_OWNS_SESSIONS = t("Start and open sessions in your editor.", "请在编辑器中新建或打开会话。");
const NO_CLIPBOARD = t(
  "It copies through the terminal, so run it in reins or in reins --plain.",
  "它通过终端复制，请在 reins 或 reins --plain 中运行。",
);

const startNew: Command = {
  name: "new",
  description: t("Start a new conversation", "开始新会话"),
  needsIdle: true,
  refusedIn: {
    print: t("reins -p starts a new conversation unless you pass -c.", "不加 -c 时，reins -p 本来就会开始新会话。"),
    acp: EDITOR_OWNS_SESSIONS,
  },
  run: ({ terminal }) => terminal?.switchTo({}),
};

export const conversations: Feature = {
  commands: [
    startNew,
    { ...startNew, name: "clear", description: t("The same as /new", "与 /new 相同") },
    {
      name: "resume",
      argument: "[ID]",
      description: t("Open an earlier conversation", "打开以前的会话"),
      needsIdle: true,
      refusedIn: { print: explainOneTask("--resume"), acp: EDITOR_OWNS_SESSIONS },
      run: lazy(async () => (await import("./commands.ts")).resume),
    },
    {
      name: "rename",
      argument: "[NAME]",
      description: t("Name this conversation", "给这个会话命名"),
      run: lazy(async () => (await import("./commands.ts")).rename),
    },
    {
      name: "export",
      argument: "[FILE]",
      description: t("Save this conversation as Markdown", "把这个会话保存为 Markdown"),
      run: lazy(async () => (await import("./commands.ts")).exportToFile),
    },
    {
      name: "find",
      argument: "[TEXT]",
      description: t("Find a text in the chat", "在对话中查找文字"),
      run: lazy(async () => (await import("./commands.ts")).find),
    },
    {
      name: "copy",
      description: t("Copy the last answer", "复制上一条回答"),
      refusedIn: { print: NO_CLIPBOARD, acp: NO_CLIPBOARD },
      run: lazy(async () => (await import("./commands.ts")).copyAnswer),
    },
  ],
  cliCommands: [
    {
      name: "sessions",
      description: t("list this workspace's conversations", "列出本工作区的会话"),
      options: [
        {
          name: "search",
          value: t("TEXT", "文字"),
          description: t("list only those that contain TEXT", "只列出含有这段文字的会话"),
        },
        ...SETTINGS_OPTIONS,
      ],
      run: lazy(async () => (await import("./cli-sessions.ts")).sessions),
    },
    {
      name: "export",
      operands: CONVERSATION_ID,
      description: t("print a conversation as Markdown", "把会话输出为 Markdown"),
      options: STORED_OPTIONS,
      run: lazy(async () => (await import("./cli-export.ts")).exportConversation),
    },
  ],
};
