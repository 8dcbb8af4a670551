import { setTimeout as sleep } from "node:timers/promises";
import { type Action, type Outcome, untilAborted } from "../core/tool.ts";
import type { Jobs } from "../sandbox/jobs.ts";
import type { Command } from "../sandbox/shell.ts";
import { type BuiltInTool, integer, parameters, text } from "./context.ts";
import { describeExit, PROMPT_TIMEOUT_S, takeOutput } from "./run-command.ts";

interface Args {
  id: number;
  action?: "output" | "input" | "stop";
  text?: string;
  wait_s?: number;
}

const MAX_WAIT_S = 3600;
const MAX_INPUT_LENGTH = 20_000;

export const job: BuiltInTool<Args> = {
  name: "job",
  description: "Read a job's new output, type into it, or stop it.",
  parameters: parameters({
    id: integer(),
    "action?": { type: "string", enum: ["output", "input", "stop"] },
    "text?": text("Keys to type; \\n is Enter"),
    "wait_s?": { type: "number", description: "Wait up to this long for its end" },
  }),
  summary: "job(id, action?: output|input|stop, text?, wait_s?)",
  prepare(args, { jobs }) {
    const { id, action = args.text ? "input" : "output", wait_s = 0 } = args;
    if (action === "input") return prepareInput(args, findJob(jobs, id));
    if (args.text) throw new Error('text is typed only with action "input".');
    return {
      effect: { kind: "none" },
      async run({ signal }) {
        const command = findJob(jobs, id);
        if (wait_s > 0) await waitFor(command, Math.min(wait_s, MAX_WAIT_S) * 1000, signal);
        if (action === "stop") await Promise.all([command.stop(), command.exited]);
        return report(id, command);
      },
    };
  },
};

function findJob({ byId }: Jobs, id: number): Command {
  const command = byId.get(id);
  if (command) return command;
  const known = [...byId].map(([each, { line }]) => `${each}: ${line}`).join("\n");
  throw new Error(
    `there is no job ${id}. ${known ? `The jobs are:\n${known}` : "Start one with run_command and background; jobs end when Reins does."}`,
  );
}

/** Waits for a job to end. The wait also ends if the job asks for input, because it would then never end by itself. */
async function waitFor({ exited, terminal }: Command, ms: number, signal: AbortSignal): Promise<void> {
  if (terminal) return terminal.untilAsking(Date.now() + ms, signal);
  await untilAborted(Promise.race([exited, sleep(ms, undefined, { ref: false })]), signal);
}

function prepareInput({ id, text: keys, wait_s }: Args, command: Command): Action {
  const { terminal, line: program, sandboxed } = command;
  if (!terminal) throw new Error(`job ${id} has no terminal. Start the command with interactive to type into it.`);
  if (!keys) throw new Error('text is empty. To press Enter, send "\\n".');
  if (keys.length > MAX_INPUT_LENGTH)
    throw new Error(`text is over ${MAX_INPUT_LENGTH} characters. Write it to a file, and let the program read that.`);
  const findObstacle = (): string | undefined => {
    if (terminal.hasEnded) return `job ${id} has ended`;
    return terminal.isTakenOver ? `the user has the keyboard of job ${id}` : undefined;
  };
  const obstacle = findObstacle();
  if (obstacle) throw new Error(`${obstacle}, so nothing was typed.`);
  return {
    effect: { kind: "input", job: id, program, text: keys, unsent: terminal.unsentLine, sandboxed },
    async run({ signal }) {
      const deadline = Date.now() + Math.min(wait_s || PROMPT_TIMEOUT_S, MAX_WAIT_S) * 1000;
      // Each line waits for its prompt, because many programs discard what was typed ahead.
      const lines = keys.split(/(?<=\n)/);
      for (const [index, line] of lines.entries()) {
        const stopped = findObstacle();
        if (stopped) {
          const outcome = report(id, command);
          const count = `${index} of ${lines.length} lines were typed`;
          return { ...outcome, status: "failed", text: `${stopped}, so only ${count}.\n${outcome.text}` };
        }
        terminal.type(line);
        await terminal.untilWaiting(deadline, signal);
      }
      if (wait_s) await terminal.untilAsking(deadline, signal);
      if (terminal.hasEnded) await command.exited;
      return report(id, command);
    },
  };
}

function report(id: number, command: Command): Outcome {
  const { output, walls } = takeOutput(command);
  const text = `Job ${id} ${describeState(command)}.\n${output || "No new output."}`;
  return { text, walls, jobEnded: command.exit && id };
}

function describeState({ exit, terminal, startedAt }: Command): string {
  if (exit) return `has ended (${describeExit(exit)})`;
  if (terminal?.isTakenOver) return "is running, and the user has its keyboard";
  if (terminal?.isAsking) return "waits for input";
  return `has been running for ${Math.round((Date.now() - startedAt) / 1000)} s`;
}
