export type ReceiptVerdict = "passed" | "failed" | "stale" | "unchecked";
export type CheckKind = "test" | "types" | "lint" | "build";

export interface TestCounts {
  passed?: number;
  failed?: number;
  skipped?: number;
}

/** Why the result of a check is not known. */
export type UnknownBecause =
  | "noTests"
  | "noSummary"
  | "statusHidden"
  | "notRun"
  | "partlyRun"
  | "unfinished"
  | "elsewhere"
  | "fewerTests"
  | "testsNotReached";

export interface CheckResult extends TestCounts {
  state: "passed" | "failed" | "unknown";
  why?: UnknownBecause;
  /** The number of tests that ran, without failures that are not tests, such as an error in a fixture. */
  ran?: number;
  /** If the reason is `fewerTests`, the number of tests that the earlier run had. */
  ranBefore?: number;
  /** The run failed before any test because of its own arguments, such as a path that does not exist. */
  usageError?: true;
}

/** Whether a run succeeded without some of the tests that it should have run. */
export const missesTests = ({ why }: CheckResult): boolean => why === "fewerTests" || why === "testsNotReached";

/** What one run of a program was asked to check. Scopes are compared to see whether one run covers another. */
export interface CheckScope {
  program: string;
  /** The options that could change what is checked. */
  options: string[];
  /** The paths that were checked. An empty list means all paths. */
  paths: string[];
}

/** One run of a test runner, a type checker, a linter or a build. */
export interface CheckRun extends CheckResult {
  command: string;
  kind: CheckKind;
  /** The folder where the check ran, relative to the workspace. Absent if it ran in the workspace itself. */
  folder?: string;
  /** The command line that runs the check again, with its variables. Absent if the check depends on other commands. */
  rerun?: string;
  sandboxed?: true;
  scopes: CheckScope[];
  /** The position in the log at which the command started. */
  startSeq?: number;
  /**
   * For each snapshotted folder, an id for the state of its files when the command ended. The workspace's key is "".
   */
  fileStates?: Record<string, string>;
  /** The files that changed between the start of the check and the end of its command. */
  changedAfter?: string[];
}

export interface ReceiptCheck extends CheckResult, Pick<CheckRun, "command" | "folder"> {
  stale?: true;
  /** The first few files that changed after the check ran. Absent if the files could not be compared. */
  changedSince?: string[];
  /** The total number of files that changed after the check ran. */
  changedCount?: number;
  /** A later run of the same program checked at least as much and passed, so this run is ignored. */
  superseded?: true;
}

export type FlagKind =
  "testDeleted" | "testSkipped" | "assertionChanged" | "checkChanged" | "suppressionAdded" | "dependencyAdded";

export type FlagDetail = "caught" | "conditional" | "mocked";

export interface Flag {
  kind: FlagKind;
  path: string;
  /** The line number in the changed version of the file. */
  line?: number;
  /** The name of the affected test, script or package. */
  name?: string;
  /** How the assertion was weakened, if its own text is unchanged. */
  detail?: FlagDetail;
}

export interface ReceiptFile {
  path: string;
  change: "added" | "changed" | "removed";
  /** The old path of a renamed file, which is also listed, as removed. */
  from?: string;
  /** The number of added lines. Absent for a file that is binary or too large. */
  added?: number;
  removed?: number;
}

/** The result of one test run in a proof. "none" means that there was no test to run, or no result. */
export type ProofState = "passed" | "failed" | "none";

/** The results of running one check on combinations of the tests and the code from before and after a conversation. */
export interface Proof {
  command: string;
  runs: Record<"now" | "newTestsOnOldCode" | "oldTestsOnNewCode", ProofState>;
  /** The old tests on the old code. They are run only to explain a failure. */
  before?: ProofState;
  verdict:
    | "proven"
    | "provenWithoutOldTests"
    | "passesOnOldCode"
    | "breaksOldTests"
    | "oldTestsFailedBefore"
    | "failsNow"
    | "failedBefore"
    | "unknown";
}

export const isProven = ({ verdict }: Proof): boolean => verdict === "proven" || verdict === "provenWithoutOldTests";

export interface Receipt {
  verdict: ReceiptVerdict;
  files: ReceiptFile[];
  /** The newest run of each check, oldest first. */
  checks: ReceiptCheck[];
  flags: Flag[];
  /** The newest result of `/prove`. It is `stale` if files have changed since then. */
  proof?: Proof & { stale?: true };
  /** Changed paths that are not the user's work: files that git ignores, git's own folders and generated folders. */
  ignored?: string[];
  /** The model tried to change files, and every attempt failed or was denied. */
  nothingChanged?: true;
  /** A step ran without a snapshot, so `files` and `flags` may be incomplete. */
  incomplete?: true;
}
