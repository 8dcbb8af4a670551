import { setTimeout as sleep } from "node:timers/promises";
import { untilAborted } from "../core/tool.ts";
import { type BuiltInTool, integer, parameters } from "./context.ts";
import { describeExit, takeOutput } from "./run-command.ts";

const MAX_WAIT_S = 3600;

export const job: BuiltInTool<{ id: number; action?: "output" | "stop"; wait_s?: number }> = {
  name: "job",
  description: "Read a background command's new output, or stop it.",
  parameters: parameters({
    id: integer(),
    "action?": { type: "string", enum: ["output", "stop"] },
    "wait_s?": { type: "number", description: "Wait up to this long for its end" },
  }),
  prepare: ({ id, action, wait_s = 0 }, { jobs }) => ({
    effect: { kind: "none" },
    async run({ signal }) {
      const command = jobs.all[id - 1];
      if (!command) {
        const known = jobs.all.map(({ line }, i) => `${i + 1}: ${line}`).join("\n");
        throw new Error(
          `there is no job ${id}. ${known ? `The jobs are:\n${known}` : "Start one with run_command and background; jobs end when Reins does."}`,
        );
      }
      if (wait_s > 0) {
        const time = sleep(Math.min(wait_s, MAX_WAIT_S) * 1000, undefined, { ref: false });
        await untilAborted(Promise.race([command.exited, time]), signal);
      }
      if (action === "stop") await Promise.all([command.stop(), command.exited]);
      const state = command.exit
        ? `has ended (${describeExit(command.exit)})`
        : `has been running for ${Math.round((Date.now() - command.startedAt) / 1000)} s`;
      const { output, walls } = takeOutput(command);
      return { text: `Job ${id} ${state}.\n${output || "No new output."}`, walls, jobEnded: command.exit && id };
    },
  }),
};
