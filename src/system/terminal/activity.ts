import { readlinkSync } from "node:fs";
import { PLATFORM } from "../platform.ts";
import { inspectProc, listDescendants, listThreads, readProc } from "../processes/proc.ts";

/** "reading" means that a process is blocked in a read from its terminal. A program with an event loop is only "idle". */
export type Activity = "running" | "reading" | "idle";

interface Thread {
  pid: number;
  folder: string;
}

const READ_CALL = process.arch === "x64" ? "0" : "63";

/** What a process and its descendants are doing. Without Linux's `/proc`, the answer is always "idle". */
export function findActivity(root: number): Activity {
  const threads = [root, ...listDescendants(root)].flatMap((pid) =>
    listThreads(pid).map((folder) => ({ pid, folder })),
  );
  // The program has just ended, and its last output and its exit are on their way.
  if (threads.length === 0 && PLATFORM === "linux") return "running";
  if (threads.some(({ pid, folder }) => /\) [RD] [^)]*$/.test(readProc(pid, `${folder}/stat`)))) return "running";
  return threads.some(readsTerminal) ? "reading" : "idle";
}

function readsTerminal({ pid, folder }: Thread): boolean {
  const [call, descriptor] = readProc(pid, `${folder}/syscall`).split(" ");
  if (call !== READ_CALL) return false;
  const file = inspectProc(() => readlinkSync(`/proc/${pid}/${folder}/fd/${Number(descriptor)}`));
  return /^\/dev\/(pts|tty|console)/.test(file ?? "");
}
