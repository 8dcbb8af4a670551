// The parts of the stored format that belong to checks and receipts. The rules of `events.ts` apply here too.

export type ReceiptVerdict = "passed" | "failed" | "stale" | "unchecked";
export type CheckKind = "test" | "types" | "lint" | "build";

export interface TestCounts {
  passed?: number;
  failed?: number;
  skipped?: number;
}

/** Why the result of a check is not known. */
export type UnknownBecause = "noTests" | "noSummary" | "statusHidden" | "notRun" | "unfinished" | "elsewhere";

export interface CheckResult extends TestCounts {
  state: "passed" | "failed" | "unknown";
  why?: UnknownBecause;
}

/** What one program was asked to check. It decides whether another run is wider. */
export interface CheckScope {
  program: string;
  /** The options that could change what is checked. */
  options: string[];
  /** None means everything. */
  paths: string[];
}

/** One run of a test runner, a type checker, a linter or a build. */
export interface CheckRun extends CheckResult {
  command: string;
  kind: CheckKind;
  /** Where it ran, from the workspace. Absent for the workspace itself. */
  folder?: string;
  /** The line that runs it again, with the variables that were set for it. Absent if it depends on other commands. */
  rerun?: string;
  sandboxed?: true;
  scopes: CheckScope[];
  /** For each recorded folder, the identity of its files when the command had ended. The workspace has the key "". */
  fileStates?: Record<string, string>;
  /** The files that changed between the start of the check and the end of its command. */
  changedAfter?: string[];
}

export interface ReceiptCheck extends CheckResult, Pick<CheckRun, "command" | "folder"> {
  stale?: true;
  /** The first files that have changed since it ran. Absent for a stale check if the files could not be compared. */
  changedSince?: string[];
  /** How many have changed in all. */
  changedCount?: number;
  /** A wider run of the same program has passed since, so this one does not count. */
  superseded?: true;
}

export type FlagKind =
  "testDeleted" | "testSkipped" | "assertionChanged" | "checkChanged" | "suppressionAdded" | "dependencyAdded";

export interface Flag {
  kind: FlagKind;
  path: string;
  /** In the file as it is after the change. */
  line?: number;
  /** The test, script or package that it is about. */
  name?: string;
}

export interface ReceiptFile {
  path: string;
  change: "added" | "changed" | "removed";
  /** In lines. Absent for a file that is binary or too large. */
  added?: number;
  removed?: number;
}

/** With "none", there was no test to run, or no result. */
export type ProofState = "passed" | "failed" | "none";

/** One check, run on the tests and the code from before and after a conversation. */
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
  /** The newest one. It is `stale` if files have changed since. */
  proof?: Proof & { stale?: true };
  /** Changed files that git ignores, and changed folders of git and of tools. */
  ignored?: string[];
  /** The model tried to change files, and every attempt failed or was denied. */
  nothingChanged?: true;
  /** A step ran without a snapshot, so `files` and `flags` may lack something. */
  incomplete?: true;
}
