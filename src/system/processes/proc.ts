import { readdirSync, readFileSync } from "node:fs";
import { MISSING, tolerate } from "../errors.ts";

// What Linux tells about processes in `/proc`. On other systems, these functions find nothing.

/** The positions of fields in `/proc/PID/stat`, counted from the field after the program's name. */
const FIELD = { state: 0, group: 2, threads: 17 };

/** A process can end at any moment, and another user's process, such as sudo, cannot be inspected. */
export const inspectProc = <Value>(read: () => Value): Value | undefined =>
  tolerate([...MISSING, "ESRCH", "EACCES", "EPERM", "EINVAL"], read);

/** Reads one of a process's files. Returns an empty string if that is not possible. */
export const readProc = (pid: number | "self", name: string): string =>
  inspectProc(() => readFileSync(`/proc/${pid}/${name}`, "utf8")) ?? "";

/** The folder of each thread, relative to the process's own. */
export const listThreads = (pid: number): string[] =>
  (inspectProc(() => readdirSync(`/proc/${pid}/task`)) ?? []).map((id) => `task/${id}`);

export const listChildren = (pid: number): number[] =>
  listThreads(pid).flatMap((thread) => (readProc(pid, `${thread}/children`).match(/\d+/g) ?? []).map(Number));

export const listDescendants = (pid: number): number[] =>
  listChildren(pid).flatMap((child) => [child, ...listDescendants(child)]);

/**
 * Whether one of the processes, or a member of the group, still runs. A zombie does not count, although a
 * signal still finds it: in a container, the first process may reap orphans late or never.
 */
export function isAnyLiving(pids: number[], group: number): boolean {
  if (pids.some((pid) => findGroupIfLiving(pid) !== undefined)) return true;
  // Look twice, because a member may start a child and exit during the first pass.
  return hasLivingMember(group) || hasLivingMember(group);
}

const hasLivingMember = (group: number): boolean =>
  (tolerate(MISSING, () => readdirSync("/proc")) ?? []).some(
    (name) => /^\d+$/.test(name) && findGroupIfLiving(Number(name)) === group,
  );

function findGroupIfLiving(pid: number): number | undefined {
  const stat = readProc(pid, "stat");
  if (!stat) return undefined;
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  // A process whose main thread has ended looks like a zombie while its other threads still run.
  const hasEnded = fields[FIELD.state] === "Z" && fields[FIELD.threads] === "1";
  return hasEnded ? undefined : Number(fields[FIELD.group]);
}
