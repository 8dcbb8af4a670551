import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { MISSING, tolerate } from "../errors.ts";
import { PLATFORM } from "../platform.ts";

/** "reading" means that a process is blocked in a read from its terminal. A program with an event loop is only "idle". */
export type Activity = "running" | "reading" | "idle";

const READ_CALL = process.arch === "x64" ? "0" : "63";

/**
 * Ignores errors from reading `/proc`. A process can end at any moment, and another user's process, such as sudo,
 * cannot be inspected.
 */
const inspect = <Value>(read: () => Value): Value | undefined =>
  tolerate([...MISSING, "ESRCH", "EACCES", "EPERM", "EINVAL"], read);

const readText = (path: string): string => inspect(() => readFileSync(path, "utf8")) ?? "";

/** What a process and its descendants are doing. Without Linux's `/proc`, the answer is always "idle". */
export function findActivity(pid: number): Activity {
  const threads = listThreads(String(pid));
  // The program has just ended, and its last output and its exit are on their way.
  if (threads.length === 0 && PLATFORM === "linux") return "running";
  if (threads.some((thread) => /\) [RD] [^)]*$/.test(readText(`${thread}/stat`)))) return "running";
  return threads.some(readsTerminal) ? "reading" : "idle";
}

function listThreads(pid: string): string[] {
  const own = (inspect(() => readdirSync(`/proc/${pid}/task`)) ?? []).map((id) => `/proc/${pid}/task/${id}`);
  const children = own.flatMap((thread) => readText(`${thread}/children`).match(/\d+/g) ?? []);
  return [...own, ...children.flatMap(listThreads)];
}

function readsTerminal(thread: string): boolean {
  const [call, descriptor] = readText(`${thread}/syscall`).split(" ");
  if (call !== READ_CALL) return false;
  return /^\/dev\/(pts|tty|console)/.test(inspect(() => readlinkSync(`${thread}/fd/${Number(descriptor)}`)) ?? "");
}
