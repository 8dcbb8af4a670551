import { type Feature, lazy } from "../../session/commands/feature.ts";
import { t } from "../../util/phrase.ts";

export const context: Feature = {
  commands: [
    {
      name: "compact",
      argument: "[FOCUS]",
      description: t("Summarise the older messages, with an optional focus", "压缩较早的消息，可附上关注点"),
      needsIdle: true,
      run: lazy(async () => (await import("./commands.ts")).compact),
    },
    {
      name: "context",
      description: t(
        "Show what fills the context window, and the loaded files",
        "上下文窗口的占用情况，以及加载了哪些文件",
      ),
      run: lazy(async () => (await import("./commands.ts")).showContext),
    },
    {
      name: "tools",
      description: t("List every tool, with its source and token cost", "全部工具及其来源和开销"),
      run: lazy(async () => (await import("./commands.ts")).showTools),
    },
  ],
};
