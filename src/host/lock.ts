import { hash, randomBytes } from "node:crypto";
import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { uptime } from "node:os";
import { basename, dirname, join } from "node:path";
import { attempt, makePrivateFolder } from "./files.ts";
import { namesIn } from "./paths.ts";

/**
 * Returns the function that unlocks `path`, or undefined if someone else holds it. Each claimant leaves a file named
 * after its process and only then looks for others, so two can never both win, and a killed one blocks nobody.
 */
export function tryLock(path: string): (() => void) | undefined {
  const folder = join(dirname(path), "locks");
  const subject = hash("sha256", basename(path)).slice(0, 16);
  const mine = [subject, process.pid, startOf(process.pid), randomBytes(4).toString("hex")].join(".");
  const remove = (name: string): void => attempt(() => rmSync(join(folder, name)));
  // On a full disk, going on without a lock beats not going on.
  attempt(() => {
    makePrivateFolder(folder);
    writeFileSync(join(folder, mine), "", { mode: 0o600 });
  });
  let taken = false;
  for (const name of namesIn(folder).filter((each) => each !== mine)) {
    if (isAbandoned(join(folder, name))) remove(name);
    else taken ||= name.startsWith(subject);
  }
  if (taken) remove(mine);
  return taken ? undefined : () => remove(mine);
}

/** A process id alone proves little: ids are given out again, and soonest after a restart. */
function isAbandoned(claim: string): boolean {
  const [, pid, start] = basename(claim).split(".");
  if (!attempt(() => process.kill(Number(pid), 0)) || startOf(Number(pid)) !== start) return true;
  return !start && (attempt(() => statSync(claim).mtimeMs) ?? 0) < Date.now() - uptime() * 1000;
}

/** When a running process started, where the system tells (Linux); otherwise "". */
function startOf(pid: number): string {
  const fields = attempt(() => readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1)?.split(" "));
  const [state, start] = [fields?.[0], fields?.[19]];
  return state === "Z" ? "" : (start ?? "");
}
