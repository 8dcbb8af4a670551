import type { CheckKind, CheckResult, UnknownBecause } from "../../../core/events/receipt.ts";
import { anyOf } from "../../../util/patterns.ts";
import { readSummary } from "./counts.ts";
import type { Resolved } from "./package-script.ts";

/** What was seen of one run of a check. */
export interface Observation {
  /** The check's own exit status. Absent if the check did not finish. */
  status?: number;
  /**
   * The check's output, from each place where it was captured. Only the first with a summary is used, because others
   * may repeat it.
   */
  outputs: string[];
  /** Some of the check's output was redirected to a place where Reins could not read it. */
  isOutputHidden: boolean;
  /** The check ran several times, as in a loop, so its output has several summaries. */
  isRepeated?: boolean;
}

/** The status of a program that wrote to a closed pipe, as after `| head`. */
export const BROKEN_PIPE = 141;
/** The shell's statuses for a program that could not be started. */
const NOT_STARTED = [126, 127];
const NOT_INSTALLED =
  /^\S*python[\d.]*: No module named \S+$|^g?make: \*\*\* No (rule to make target '[^']*'\.|targets specified)/m;
/**
 * Matches the errors with which test runners reject their arguments. An error in importing or collecting a test is not
 * among these.
 */
const USAGE_ERROR = anyOf(
  [
    /^ERROR: (file or directory )?not found: |: error: unrecognized arguments: /, // pytest, unittest
    /^=* ?(no tests ran|\d+ deselected) in [\d.]+s/,
    /^Could not find '|^\S*node: bad option: /, // node:test
    /^(Error: )?No test(s| files) found|Unrecognized CLI Parameter|^CACError: Unknown option/, // Jest, Vitest, Mocha
    /^stat \S+: (directory not found|no such file or directory)$/, // Go
    /^error: (no test target named|unexpected argument|package ID specification)/, // Cargo
    /error MSB100[139]: /, // .NET
  ],
  "m",
);
const CODE_ERROR =
  /ImportError while|ERROR collecting|^Traceback |SyntaxError|\[build failed\]|^\S+\.go:\d+|^ERROR (?!usage)|\d errors? in /m;

/** Decides whether a check passed. Any sign of a failure makes it fail, even if its exit status was 0. */
export function judgeCheck(
  { kind, needsSummary, hidesStatus, checksNothing }: Omit<Resolved, "scopes"> & { kind: CheckKind },
  { status, outputs, isOutputHidden, isRepeated }: Observation,
): CheckResult {
  const summaries = outputs.map(readSummary);
  const { ranTests, hasFailure: _, ...counts } = summaries.find((each) => each.ranTests !== undefined) ?? {};
  if ("ran" in counts && (isRepeated || status === undefined)) counts.ran = undefined;
  const says = (pattern: RegExp): boolean => outputs.some((output) => pattern.test(output));
  const isUsageError = kind === "test" && Boolean(status) && !ranTests && says(USAGE_ERROR) && !says(CODE_ERROR);
  const failure: CheckResult = { state: "failed", ...counts, ...(isUsageError && { usageError: true }) };
  const unknown = (why: UnknownBecause): CheckResult => ({ state: "unknown", why, ...counts });
  if (summaries.some(({ hasFailure }) => hasFailure)) return failure;
  if (status === undefined || status === BROKEN_PIPE) return unknown("unfinished");
  if (NOT_STARTED.includes(status)) return unknown(ranTests ? "partlyRun" : "notRun");
  if (checksNothing) return unknown("notRun");
  if (status !== 0)
    return outputs.some((output) => output.length < 300 && NOT_INSTALLED.test(output)) ? unknown("notRun") : failure;
  if (kind === "test" && ranTests === false) return unknown("noTests");
  if (hidesStatus) return unknown("statusHidden");
  if (kind === "test" && !ranTests && (needsSummary || isOutputHidden)) return unknown("noSummary");
  return { state: "passed", ...counts };
}
