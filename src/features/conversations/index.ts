import { CONVERSATION_ID, SETTINGS_OPTIONS, STORED_OPTIONS } from "../../session/commands/cli-options.ts";
import { type Feature, lazy } from "../../session/commands/feature.ts";
import type { Command, Session } from "../../session/commands/session.ts";
import { explainOneTask } from "../../session/texts.ts";
import { t, UserError } from "../../util/phrase.ts";

const EDITOR_OWNS_SESSIONS = t("Start and open sessions in your editor.", "请在编辑器中新建或打开会话。");
const NO_CLIPBOARD = t(
  "This command needs the terminal's clipboard, so run it in reins or in reins --plain.",
  "这条命令需要终端的剪贴板，请在 reins 或 reins --plain 中运行。",
);

const ONE_AT_A_TIME = t(
  "Only the full-screen interface can keep several conversations open.",
  "只有全屏界面能同时打开多个会话。",
);
const ONLY_ON_SCREEN = { plain: ONE_AT_A_TIME, print: ONE_AT_A_TIME, acp: EDITOR_OWNS_SESSIONS };
const NOTHING_TO_FORK = t("This conversation has no stored history to fork.", "这个会话还没有可供分叉的历史。");
const FORKED = t(
  "You are now in a copy of the conversation. What you say here does not affect the original conversation.",
  "这是分出的新会话，在这里说的话不会进入原会话。",
);

/** Forks the conversation. This command is not loaded lazily, so that the next keypress already goes to the fork. */
function fork({ conversation, terminal }: Session): void {
  if (!conversation.saved) throw new UserError(NOTHING_TO_FORK);
  terminal?.switchTo({ id: conversation.id, fork: true }).prompter.say(FORKED);
}

const startNew: Command = {
  name: "new",
  description: t("Start a new conversation; a busy conversation keeps running", "开始新会话；正在工作的会话会继续运行"),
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
      name: "fork",
      description: t("Continue in a new conversation that has this one's history", "带着当前的历史，分出一个新会话"),
      refusedIn: { print: explainOneTask("--fork"), acp: EDITOR_OWNS_SESSIONS },
      run: fork,
    },
    {
      name: "tabs",
      description: t("Switch between the open conversations, or open another", "切换已打开的会话，或再开一个"),
      refusedIn: ONLY_ON_SCREEN,
      run: ({ screen }) => screen?.pickTab(),
    },
    {
      name: "close",
      description: t("Close this conversation, and show another open one", "关闭这个会话，转到另一个已打开的会话"),
      refusedIn: ONLY_ON_SCREEN,
      run: ({ screen }) => screen?.closeTab(),
    },
    {
      name: "resume",
      argument: "[ID]",
      description: t("Open an earlier conversation", "打开以前的会话"),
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
          description: t("list only conversations that contain TEXT", "只列出含有这段文字的会话"),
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
