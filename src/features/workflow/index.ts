import { CHAT_OPTIONS } from "../../session/commands/cli-options.ts";
import { type Feature, lazy } from "../../session/commands/feature.ts";
import { t } from "../../util/phrase.ts";
import { createWorkflowStages } from "./stages.ts";

export const workflow: Feature = {
  createStages: createWorkflowStages,
  commands: [
    {
      name: "workflow",
      argument: "[GOAL]",
      description: t("Plan a goal in steps and carry them out", "把目标分成几步并依次执行"),
      needsIdle: true,
      run: lazy(async () => (await import("./commands.ts")).runWorkflowCommand),
    },
  ],
  cliCommands: [
    {
      name: "workflow",
      operands: { usage: t("[GOAL]", "[目标]"), max: Infinity },
      description: t(
        "plan 2 to 5 steps and carry them out (-c resumes a plan)",
        "规划 2 到 5 步并依次执行（加 -c 可继续）",
      ),
      options: CHAT_OPTIONS,
      async run({ text: goal }, runInChat) {
        const { runWorkflowCommand } = await import("./commands.ts");
        // Review the plan only at a terminal, because piped lines are meant as answers to approval questions.
        return runInChat((session) => runWorkflowCommand(session, goal, process.stdin.isTTY === true));
      },
    },
  ],
};
