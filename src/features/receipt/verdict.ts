import type { CheckRun, Receipt, ReceiptCheck } from "../../core/receipt.ts";
import { covers, isSameCheck } from "./checks/scope.ts";

const MAX_FILES_NAMED = 10;

/** The newest run of each check, oldest first. */
function listNewest(runs: CheckRun[]): CheckRun[] {
  const newest = new Map(runs.map((run) => [`${run.folder}\0${run.command}`, run]));
  const kept = new Set(newest.values());
  return runs.filter((run) => kept.has(run));
}

/** The failures after which neither the same check nor a wider one has passed. */
export function listOpenFailures(runs: CheckRun[]): CheckRun[] {
  let open: CheckRun[] = [];
  for (const run of runs) {
    if (run.state === "passed") open = open.filter((failure) => !covers(run, failure));
    if (run.state === "failed") open = [...open.filter((failure) => !isSameCheck(run, failure)), run];
  }
  return open;
}

/**
 * Decides the verdict from `runs`, which are oldest first. `listChangedSince` returns undefined if the files cannot be
 * compared, which makes a check stale.
 */
export function judgeRuns(
  runs: CheckRun[],
  listChangedSince: (run: CheckRun) => string[] | undefined,
): Pick<Receipt, "verdict" | "checks"> {
  const newest = listNewest(runs);
  const checks = newest.map((run, i): ReceiptCheck => {
    const { command, folder, state, why, passed, failed, skipped } = run;
    const changed = why === "unfinished" && !run.fileStates ? [] : listChangedSince(run);
    const isSuperseded = newest.slice(i + 1).some((later) => later.state === "passed" && covers(later, run));
    const staleness = {
      stale: true,
      changedSince: changed?.slice(0, MAX_FILES_NAMED),
      changedCount: changed?.length,
    } as const;
    return {
      command,
      folder,
      state,
      why,
      passed,
      failed,
      skipped,
      ...(changed?.length !== 0 && staleness),
      ...(isSuperseded && { superseded: true }),
    };
  });
  // A failure on the final files decides the verdict, even if other checks passed on the same files.
  const failsNow = (check: ReceiptCheck): boolean => check.state === "failed" && !check.stale;
  for (const check of checks.filter(failsNow)) check.superseded = undefined;
  if (checks.some(failsNow)) return { verdict: "failed", checks };
  const known = checks.filter(({ state, superseded }) => state !== "unknown" && !superseded);
  if (known.some(({ stale }) => stale) || listOpenFailures(runs).length > 0) return { verdict: "stale", checks };
  return { verdict: known.length > 0 ? "passed" : "unchecked", checks };
}
