import { type CheckRun, missesTests, type Receipt, type ReceiptCheck } from "../../core/events/receipt.ts";
import { covers, isSameCheck, isSameProgram } from "./checks/scope.ts";

const MAX_FILES_NAMED = 10;

/** The newest run of each check, oldest first. */
function listNewest(runs: CheckRun[]): CheckRun[] {
  const newest = new Map(runs.map((run) => [`${run.folder}\0${run.command}`, run]));
  const kept = new Set(newest.values());
  return runs.filter((run) => kept.has(run));
}

/** Whether a later run makes an earlier one irrelevant. */
function supersedes(later: CheckRun, run: CheckRun): boolean {
  if (later.state !== "passed") return false;
  const hasMissingTests = run.ranBefore !== undefined && (later.ran ?? 0) >= run.ranBefore;
  return covers(later, run) || ((run.usageError === true || hasMissingTests) && isSameProgram(later, run));
}

/** The failures after which neither the same check nor a wider one has passed. */
export function listOpenFailures(runs: CheckRun[]): CheckRun[] {
  let open: CheckRun[] = [];
  for (const run of runs) {
    open = open.filter((failure) => !supersedes(run, failure));
    if (run.state !== "failed") continue;
    // A usage error is cleared more easily, so it must not take the place of a real failure.
    const isReplaced = (failure: CheckRun): boolean =>
      isSameCheck(run, failure) && (!run.usageError || !!failure.usageError);
    open = [...open.filter((failure) => !isReplaced(failure)), run];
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
  const open = listOpenFailures(runs);
  const checks = newest.map((run, i): ReceiptCheck => {
    const { command, folder, state, why, passed, failed, skipped, ran, ranBefore, usageError } = run;
    const changed = why === "unfinished" && !run.fileStates ? [] : listChangedSince(run);
    const hidesFailure = usageError && open.some((failure) => isSameCheck(failure, run));
    const isSuperseded = !hidesFailure && newest.slice(i + 1).some((later) => supersedes(later, run));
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
      ...(ranBefore && { ran, ranBefore }),
      ...(usageError && { usageError }),
      ...(changed?.length !== 0 && staleness),
      ...(isSuperseded && { superseded: true }),
    };
  });
  // A failure on the final files decides the verdict, even if other checks passed on the same files.
  const failsNow = (check: ReceiptCheck): boolean =>
    check.state === "failed" && !check.stale && !(check.usageError && check.superseded);
  for (const check of checks.filter(failsNow)) check.superseded = undefined;
  if (checks.some(failsNow)) return { verdict: "failed", checks };
  const known = checks.filter(({ state, superseded }) => state !== "unknown" && !superseded);
  if (known.some(({ stale }) => stale) || open.length > 0) return { verdict: "stale", checks };
  const isPartial = checks.some((check) => missesTests(check) && !check.superseded);
  return { verdict: known.length > 0 && !isPartial ? "passed" : "unchecked", checks };
}
