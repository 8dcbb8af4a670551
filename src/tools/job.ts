import { type BuiltInTool, integer, parameters } from "./context.ts";
import { describeExit, takeOutput } from "./run-command.ts";

export const job: BuiltInTool<{ id: number; action: "output" | "stop" }> = {
  name: "job",
  description: "Read a background command's new output, or stop it.",
  parameters: parameters({ id: integer(), action: { type: "string", enum: ["output", "stop"] } }),
  prepare: ({ id, action }, { shell }) => ({
    effect: { kind: "none" },
    async run() {
      const command = shell.jobs[id - 1];
      if (!command) {
        const known = shell.jobs.map(({ line }, i) => `${i + 1}: ${line}`).join("\n");
        throw new Error(
          `there is no job ${id}. ${known ? `The jobs are:\n${known}` : "Start one with run_command and background; jobs end when Reins does."}`,
        );
      }
      if (action === "stop") await Promise.all([command.stop(), command.exited]);
      const state = command.exit
        ? `has ended (${describeExit(command.exit)})`
        : `has been running for ${Math.round((Date.now() - command.startedAt) / 1000)} s`;
      const { output, walls } = takeOutput(command);
      return { text: `Job ${id} ${state}.\n${output || "No new output."}`, walls };
    },
  }),
};
