import { CONVERSATION_ID, SETTINGS_OPTIONS, STORED_OPTIONS } from "../../session/commands/cli-options.ts";
import { type Feature, lazy } from "../../session/commands/feature.ts";
import { t } from "../../util/phrase.ts";

export const changes: Feature = {
  commands: [
    {
      name: "diff",
      argument: "[turn | uncommitted | BRANCH]",
      description: t("Review this conversation's changes, or a git diff", "审阅本会话的改动，或 git 中的改动"),
      run: lazy(async () => (await import("./commands.ts")).showDiff),
    },
    {
      name: "review",
      argument: "[BRANCH]",
      description: t(
        "Have a subagent review the uncommitted changes, or a branch",
        "让子代理审查未提交的改动或某个分支",
      ),
      needsIdle: true,
      run: lazy(async () => (await import("./commands.ts")).reviewChanges),
    },
  ],
  cliCommands: [
    {
      name: "diff",
      operands: CONVERSATION_ID,
      description: t(
        "print a conversation's changes as a patch for git apply",
        "把会话的改动输出为 git apply 可用的补丁",
      ),
      options: STORED_OPTIONS,
      run: lazy(async () => (await import("./cli-diff.ts")).diff),
    },
    {
      name: "why",
      operands: { usage: t("FILE:LINE", "文件:行号"), min: 1, max: 1 },
      description: t("show the request and the step that wrote a line", "查看写下这一行的请求和步骤"),
      options: SETTINGS_OPTIONS,
      run: lazy(async () => (await import("./cli-why.ts")).why),
    },
  ],
};
