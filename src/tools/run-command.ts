import { setTimeout as sleep } from "node:timers/promises";
import type { SandboxDenial } from "../core/events/result.ts";
import type { Outcome, Run } from "../core/tool.ts";
import type { Jobs } from "../sandbox/jobs.ts";
import type { Command, Start } from "../sandbox/shell.ts";
import { type Exit, finished } from "../system/processes/processes.ts";
import { startTimeout } from "../system/processes/timeouts.ts";
import { type BuiltInTool, flag, parameters, resolveToolPath, type ToolContext, text } from "./context.ts";
import { describeDenials } from "./denial-notes.ts";
import { statIfThere } from "./text-file.ts";

interface Args {
  command: string;
  cwd?: string;
  timeout_s?: number;
  background?: boolean;
  interactive?: boolean;
  outside_sandbox?: boolean;
}

const TIMEOUT_S = { usual: 120, longest: 3600 };
const MAX_RUNNING_JOBS = 16;
/** How long to wait after starting a background command, so that a mistyped command fails within its own call. */
const FIRST_LOOK_MS = 300;
/** How long a call waits for a program on a terminal to ask for input. */
export const PROMPT_TIMEOUT_S = 30;
const KEPT_INSIDE = "[The user kept this command in the sandbox. Do not ask again for what was blocked before.]";

export const runCommand: BuiltInTool<Args> = {
  name: "run_command",
  description: "Run bash in a new shell. Long output is cut for you. background and interactive start a job.",
  parameters: parameters({
    command: text(),
    "cwd?": text(),
    "timeout_s?": { type: "number" },
    "background?": flag(),
    "interactive?": flag(),
    "outside_sandbox?": flag("Only after the sandbox blocked it"),
  }),
  rare: ["cwd", "outside_sandbox"],
  prepare({ command, cwd, timeout_s, background, interactive, outside_sandbox }, context) {
    if (!command.trim()) throw new Error("command is empty.");
    const folder = cwd ? resolveToolPath(context, cwd).path : undefined;
    if (folder && !statIfThere(folder)?.isDirectory()) throw new Error(`cwd: there is no folder ${cwd}.`);
    const isJob = background || interactive;
    const seconds = timeout_s && timeout_s > 0 ? Math.min(timeout_s, TIMEOUT_S.longest) : undefined;
    const timeout = isJob ? undefined : seconds;
    return {
      effect: {
        kind: "command",
        line: command,
        folder,
        outsideSandbox: outside_sandbox,
        background: isJob,
        interactive,
        timeout,
      },
      async run(run) {
        const outcome = isJob
          ? await startJob(context, command, seconds ?? PROMPT_TIMEOUT_S, { ...run, folder, interactive })
          : await runToEnd(context, command, timeout ?? TIMEOUT_S.usual, { ...run, folder });
        // Tell the model if its command stayed in the sandbox. Otherwise it would ask to leave again as soon as the
        // same thing is blocked.
        const keptInside = outside_sandbox && run.sandboxed && outcome.status === "failed";
        return keptInside ? { ...outcome, text: `${outcome.text}\n${KEPT_INSIDE}` } : outcome;
      },
    };
  },
};

type RunIn = Run & Pick<Start, "folder" | "own" | "interactive">;

export const describeExit = ({ code, signal }: Exit): string => (signal ? `ended by ${signal}` : `exit code ${code}`);

export async function runToEnd(
  { shell, jobs }: Pick<ToolContext, "shell" | "jobs">,
  line: string,
  seconds: number,
  { signal, ...start }: RunIn,
): Promise<Outcome> {
  const command = await shell.start(line, start);
  let timedOut: Promise<void> | undefined;
  const cancelTimeout = startTimeout(seconds * 1000, () => {
    command.timedOut = true;
    timedOut = command.stop();
  });
  const exit = await endOrMove(command, jobs, signal).finally(cancelTimeout);
  const { output, walls } = takeOutput(command);
  if (!exit) {
    const job = jobs.add(command);
    const text = `The user moved the command to the background, as job ${job}. Use job to read its output, wait for it or stop it.`;
    return { text: `${text}\n${output}`.trimEnd(), walls, job };
  }
  if (signal.aborted) return { status: "cancelled", text: `the user interrupted the command.\n${output}`, walls };
  if (timedOut) {
    await timedOut;
    const text = `timed out after ${seconds} s and was stopped. Raise timeout_s, or set background for what keeps running.\n${output}`;
    return { status: "failed", text, walls };
  }
  // A success needs no status text, because every other result starts with its status.
  if (exit.code === 0) return { status: "ok", text: output || describeExit(exit), exitCode: 0, walls };
  return { status: "failed", text: `${describeExit(exit)}\n${output}`.trimEnd(), exitCode: exit.code, walls };
}

/**
 * Waits for the exit. Returns undefined if the user moves the command to the background, where interrupts do not stop
 * it.
 */
async function endOrMove(command: Command, { foreground }: Jobs, signal: AbortSignal): Promise<Exit | undefined> {
  let isMoved = false;
  let move = (): void => {};
  const moved = new Promise<undefined>((resolve) => {
    move = () => {
      isMoved = true;
      command.detach();
      resolve(undefined);
    };
  });
  foreground.add(move);
  const stop = async (): Promise<void> => (isMoved ? undefined : command.stop());
  return Promise.race([finished({ exited: command.exited, stop }, signal), moved]).finally(() =>
    foreground.delete(move),
  );
}

/** Returns a command's new output, followed by an explanation of anything that the sandbox blocked. */
export function takeOutput(command: Command): { output: string; walls?: SandboxDenial[] } {
  const output = command.output.take(command.exit !== undefined).trimEnd();
  const walls = command.walls(output);
  if (walls.length === 0) return { output };
  return { output: `${output}\n${describeDenials(walls)}`.trimStart(), walls };
}

async function startJob(
  { shell, jobs }: ToolContext,
  line: string,
  seconds: number,
  { sandboxed, folder, interactive, signal }: RunIn,
): Promise<Outcome> {
  if (jobs.runningCount >= MAX_RUNNING_JOBS)
    throw new Error(`${MAX_RUNNING_JOBS} jobs are running. Stop one with job first.`);
  const job = await shell.start(line, { sandboxed, folder, interactive, background: true });
  const id = jobs.add(job);
  // After an interrupt the job keeps running, so the result must still give its id.
  await job.terminal?.untilWaiting(Date.now() + seconds * 1000, signal).catch((error) => {
    if (!signal.aborted) throw error;
  });
  const exit = await Promise.race([job.exited, sleep(interactive ? 0 : FIRST_LOOK_MS)]);
  const uses = interactive ? "type into it, read its output" : "read its output";
  const state = exit
    ? `Job ${id} has already ended: ${describeExit(exit)}`
    : `Started job ${id}. Use job to ${uses} or stop it.`;
  const { output, walls } = takeOutput(job);
  return {
    status: exit && exit.code !== 0 ? "failed" : "ok",
    text: `${state}\n${output}`.trimEnd(),
    walls,
    job: id,
    jobEnded: exit ? id : undefined,
  };
}
