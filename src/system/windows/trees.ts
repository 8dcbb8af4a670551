import { readFileSync, rmSync } from "node:fs";
import { win32 } from "node:path";
import type { Subprocess } from "execa";
import { tolerate, UNREACHABLE } from "../errors.ts";
import { runProgramSync } from "../processes/execa.ts";
import { membersOf, toolIn } from "./git-bash.ts";

/** A command in Git Bash. */
export interface Group {
  root: string;
  /** The file that holds the group's id. It is a Git Bash id, and not a Windows process id. */
  file: string;
}

const OPTIONS = { timeout: 5000 };

/** Processes are tracked only while they run, because Windows quickly reuses their ids. */
const running = new Map<number, Group | undefined>();

export function track(child: Subprocess, group?: Group): void {
  const { pid } = child;
  if (pid === undefined) return;
  running.set(pid, group);
  child.once("exit", () => forget(pid));
}

export const isRunning = (pid: number): boolean => running.has(pid);

/** Windows has no equivalent of SIGTERM, so this always kills. */
export function killOnWindows(pid: number): boolean {
  if (!running.has(pid)) return false;
  const group = running.get(pid);
  // `taskkill /t` finds children through living parents, but in Git Bash the parents exit as soon as a program starts.
  const all = [...new Set([pid, ...(group ? membersNow(group) : [])])];
  const taskkill = win32.join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe");
  runProgramSync(taskkill, ["/f", "/t", ...all.flatMap((each) => ["/pid", String(each)])], OPTIONS);
  // If `taskkill` is missing or forbidden, at least these processes are killed.
  for (const each of all) tolerate(["ESRCH", "EPERM"], () => process.kill(each, "SIGKILL"));
  forget(pid);
  return true;
}

function membersNow({ root, file }: Group): number[] {
  const id = Number(tolerate(UNREACHABLE, () => readFileSync(file, "utf8")));
  return membersOf(id, runProgramSync(toolIn(root, "ps.exe"), ["-W"], OPTIONS).stdout.toString());
}

function forget(pid: number): void {
  const group = running.get(pid);
  running.delete(pid);
  if (group) tolerate(UNREACHABLE, () => rmSync(group.file));
}
