import { setTimeout as sleep } from "node:timers/promises";
import type { Outcome, Run } from "../core/tool.ts";
import { type Exit, finished } from "../host/processes.ts";
import type { Shell } from "../host/shell.ts";
import { type BuiltInTool, flag, parameters, text } from "./context.ts";

interface Args {
  command: string;
  timeout_s?: number;
  background?: boolean;
  outside_sandbox?: boolean;
}

const TIMEOUT_S = { usual: 120, longest: 3600 };
const MOST_RUNNING_JOBS = 16;
/** Long enough for a mistyped background command to fail in its own call. */
const FIRST_LOOK_MS = 300;

export const runCommand: BuiltInTool<Args> = {
  name: "run_command",
  description:
    "Run a bash command in the workspace. Each call is a new shell, with no stdin or terminal. Long output is cut for you: add no head or tail.",
  parameters: parameters({
    command: text(),
    "timeout_s?": { type: "number", description: "Default 120" },
    "background?": flag("For servers and watchers; see job"),
    "outside_sandbox?": flag("Only after the sandbox blocked it"),
  }),
  prepare({ command, timeout_s, background, outside_sandbox }, { shell }) {
    if (!command.trim()) throw new Error("command is empty.");
    const seconds = Math.min(timeout_s && timeout_s > 0 ? timeout_s : TIMEOUT_S.usual, TIMEOUT_S.longest);
    return {
      effect: { kind: "command", line: command, outsideSandbox: outside_sandbox, background },
      run: (run) => (background ? startJob(shell, command, run) : runToEnd(shell, command, seconds, run)),
    };
  },
};

export const describeExit = ({ code, signal }: Exit): string => (signal ? `ended by ${signal}` : `exit code ${code}`);

export async function runToEnd(
  shell: Shell,
  line: string,
  seconds: number,
  { signal, sandboxed, show }: Run,
): Promise<Outcome> {
  const command = await shell.start(line, sandboxed, show);
  let timedOut: Promise<void> | undefined;
  const timer = setTimeout(() => {
    timedOut = command.stop();
  }, seconds * 1000);
  const exit = await finished(command, signal).finally(() => clearTimeout(timer));
  const output = command.output.take().trimEnd();
  if (signal.aborted) return { status: "cancelled", text: `the user interrupted the command.\n${output}` };
  if (timedOut) {
    await timedOut;
    return {
      status: "failed",
      text: `timed out after ${seconds} s and was stopped. Raise timeout_s, or set background for what keeps running.\n${output}`,
    };
  }
  // Success needs no words of its own: every other ending begins with its status.
  if (exit.code === 0) return { status: "ok", text: output || describeExit(exit), exitCode: 0 };
  const blocked = sandboxed
    ? "\n[This ran in the sandbox: no network, and writes only in the workspace and /tmp. If that is the cause, set outside_sandbox.]"
    : "";
  return { status: "failed", text: `${describeExit(exit)}\n${output}`.trimEnd() + blocked, exitCode: exit.code };
}

async function startJob(shell: Shell, line: string, { sandboxed }: Run): Promise<Outcome> {
  if (shell.jobs.filter(({ exit }) => !exit).length >= MOST_RUNNING_JOBS)
    throw new Error(`${MOST_RUNNING_JOBS} jobs are running. Stop one with job first.`);
  const job = await shell.start(line, sandboxed);
  const id = shell.jobs.push(job);
  const exit = await Promise.race([job.exited, sleep(FIRST_LOOK_MS)]);
  const state = exit
    ? `Job ${id} has already ended: ${describeExit(exit)}`
    : `Started job ${id}. Use job to read its output or stop it.`;
  return { status: exit && exit.code !== 0 ? "failed" : "ok", text: `${state}\n${job.output.take()}`.trimEnd() };
}
