// Finds runs that succeeded without some of their tests, as when the code under test ends the process.
import { resolve } from "node:path";
import type { CheckRun } from "../../core/events/receipt.ts";
import type { Event, EventOf } from "../../core/events.ts";
import { listEventsInEffect } from "../../core/undone.ts";
import type { Folders } from "../../session/folders.ts";
import { readTextFile } from "../../system/files/files.ts";
import { netChanges } from "../changes/net-changes.ts";
import { listFilesAsTests } from "./checks/counts.ts";
import { covers, isSameCheck } from "./checks/scope.ts";
import { belongsToTests } from "./file-kinds.ts";
import { compareFiles, describeChanges } from "./files.ts";
import { readCode } from "./flags/code.ts";
import { countLostTests } from "./flags/lost-tests.ts";
import { ChangeFinder } from "./staleness.ts";
import { listOpenFailures } from "./verdict.ts";

/** With these options, the same command selects different tests each time. */
const SELECTS_BY_HISTORY = /^--(lf|last-failed|sw|stepwise|testmon|only-?[cC]hanged|onlyFailures|changed\w*)(=|$)/;
/** With these options, node:test also reports a file in which no test was selected. */
const FILTERS_NODE_TESTS = /^--test-(name-pattern|skip-pattern|only)/;

const hasOption = ({ scopes }: CheckRun, pattern: RegExp): boolean =>
  scopes.some(({ options }) => options.some((option) => pattern.test(option)));

/** Whether node:test reported a file that defines tests as one passing test, which means that none of them ran. */
export function hasUnreachedTests(run: CheckRun, outputs: string[], folder: string): boolean {
  const files = [...new Set(outputs.flatMap((output) => listFilesAsTests(output, "passed")))];
  if (hasOption(run, FILTERS_NODE_TESTS) && files.length < (run.passed ?? 0)) return false;
  return files.some((file) => {
    const source = readTextFile(resolve(folder, file)) ?? "";
    if (!source.includes("node:test")) return false;
    const lines = source.split("\n").map((text, i) => ({ text, number: i + 1, isChanged: false }));
    return readCode(lines, file).some(({ code }) => /^(await |void )?(test|it|describe|suite)\(/.test(code));
  });
}

/** If `run` had fewer tests than an earlier run, and no change to the tests explains it, returns the earlier number. */
export async function findEarlierTestCount(
  run: CheckRun,
  readLog: () => Event[],
  folders: Folders,
): Promise<number | undefined> {
  const { ran } = run;
  if (ran === undefined || hasOption(run, SELECTS_BY_HISTORY)) return undefined;
  const larger = listComparable(run, readLog()).filter((earlier) => (earlier.ran ?? 0) > ran);
  if (larger.length === 0) return undefined;
  // Wait for the command's own changes to be recorded, because it may have deleted a test.
  await folders.settled();
  const finder = await ChangeFinder.scan(folders);
  for (const earlier of larger.toReversed())
    if (!isExplained(earlier, ran, readLog(), folders, finder.listChangedSince(earlier) ?? [])) return earlier.ran;
  return undefined;
}

/** Lists the runs of the same check since its last pass, and the runs of the open failures that `run` would clear. */
function listComparable(run: CheckRun, log: Event[]): EventOf<"check">[] {
  const runs = listEventsInEffect(log).filter((event) => event.type === "check");
  const cleared = listOpenFailures(runs).filter((failure) => covers(run, failure));
  const related = runs.filter(
    (each) => covers(run, each) && (covers(each, run) || cleared.some((failure) => isSameCheck(failure, each))),
  );
  const lastPass = related.findLastIndex((each) => each.state === "passed" && covers(each, run));
  return related.slice(Math.max(0, lastPass));
}

function isExplained(
  earlier: EventOf<"check">,
  ran: number,
  log: Event[],
  folders: Folders,
  changed: string[],
): boolean {
  const span = { fromSeq: earlier.startSeq ?? earlier.seq };
  const flagged = countLostTests(netChanges(log, folders, span, "now").parts.flatMap(compareFiles));
  if (ran + flagged >= (earlier.ran ?? 0)) return true;
  const { files } = describeChanges(log, folders, span);
  const changedTests = changed.filter(belongsToTests);
  // If a test changed outside any recorded step, the user changed it.
  if (changedTests.some((path) => !files.some((file) => file.path === path))) return true;
  // Removing a row from a table of test cases raises no warning, and a flagged test may stand for several. So the drop
  // in the test count is kept until a receipt has shown it.
  const showsDrop = (event: Event): boolean =>
    event.type === "receipt" &&
    event.seq > earlier.seq &&
    event.checks.some(({ ranBefore }) => ranBefore === earlier.ran);
  const hasLostLines = files.some(({ path, removed }) => removed && changedTests.includes(path));
  return (flagged > 0 || hasLostLines) && log.some(showsDrop);
}
