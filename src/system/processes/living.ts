import { readdirSync, readFileSync } from "node:fs";
import { MISSING, tolerate } from "../errors.ts";

/** The positions of fields in `/proc/PID/stat`, counted from the field after the program's name. */
const FIELD = { state: 0, group: 2, threads: 17 };

/**
 * Whether one of the processes, or a member of the group, still runs. Linux only. A zombie does not count, although a
 * signal still finds it: in a container, the first process may reap orphans late or never.
 */
export function isAnyLiving(pids: number[], group: number): boolean {
  if (pids.some((pid) => findGroupIfLiving(String(pid)) !== undefined)) return true;
  // Look twice, because a member may start a child and exit during the first pass.
  return hasLivingMember(group) || hasLivingMember(group);
}

const hasLivingMember = (group: number): boolean =>
  (tolerate(MISSING, () => readdirSync("/proc")) ?? []).some(
    (name) => /^\d+$/.test(name) && findGroupIfLiving(name) === group,
  );

function findGroupIfLiving(pid: string): number | undefined {
  const stat = tolerate([...MISSING, "ESRCH", "EACCES", "EPERM"], () => readFileSync(`/proc/${pid}/stat`, "latin1"));
  if (!stat) return undefined;
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  // A process whose main thread has ended looks like a zombie while its other threads still run.
  const hasEnded = fields[FIELD.state] === "Z" && fields[FIELD.threads] === "1";
  return hasEnded ? undefined : Number(fields[FIELD.group]);
}
