import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Proof, ProofState } from "../../core/events/receipt.ts";
import { type Change, holdsData, kindOf } from "../../snapshots/change.ts";
import { groupOf } from "../../snapshots/describe.ts";
import { listFilesIn } from "../../tools/list-files.ts";
import { belongsToTests, isTestFile } from "../receipt/file-kinds.ts";
import { identifyFiles } from "../receipt/staleness.ts";
import { PastCopy } from "./past-copy.ts";
import type { Run } from "./run.ts";
import { type Request, readSubject, type Subject, type Watcher } from "./subject.ts";
import { texts } from "./texts.ts";

export type RunName = keyof Proof["runs"] | "before";

export interface Proved {
  proof: Proof;
  /** `before` is the old tests on the old code. It is run only to explain a failure. */
  runs: Record<keyof Proof["runs"], Run> & { before?: Run };
}

const NO_TESTS: Run = { state: "unknown", why: "noTests", tail: "" };

const isTestChange = (change: Change): boolean =>
  groupOf(change) === undefined && belongsToTests(change.path + (holdsData(change.after || change.before) ? "" : "/"));

const stateOf = ({ state }: Run): ProofState => (state === "unknown" ? "none" : state);

/** Runs a check on the new and the old tests and code, and logs the result for the receipt. */
export async function prove(request: Request, watcher: Watcher): Promise<Proved> {
  const { checkout, conversationLog } = request.conversation.agent;
  const subject = readSubject(request, watcher);
  await checkout.folders.scanSince(Date.now());
  const fileStates = identifyFiles(checkout.folders);
  const { runs, verdict } = await PastCopy.use(checkout, subject, watcher, async (copy) => {
    const all = await runAll(copy, subject);
    const judged = judge(all);
    // These verdicts say that the old code behaves like the new, which is also how the original's code would look.
    const isDoubtful = ["passesOnOldCode", "failedBefore", "oldTestsFailedBefore"].includes(judged);
    if (!isDoubtful || !(await copy.mayRunOriginal(all.now))) return { runs: all, verdict: judged };
    watcher.warn(texts.ignoresCopy);
    return { runs: all, verdict: "unknown" as const };
  });
  const { now, newTestsOnOldCode, oldTestsOnNewCode, before } = runs;
  const proof: Proof = {
    command: conversationLog.log.mask(subject.command),
    runs: {
      now: stateOf(now),
      newTestsOnOldCode: stateOf(newTestsOnOldCode),
      oldTestsOnNewCode: stateOf(oldTestsOnNewCode),
    },
    before: before && stateOf(before),
    verdict,
  };
  if (conversationLog.session) conversationLog.log.append({ type: "proof", ...proof, fileStates });
  else watcher.warn(texts.notInReceipt);
  return { proof, runs };
}

async function runAll(copy: PastCopy, subject: Subject): Promise<Proved["runs"]> {
  const all = subject.steps.map(({ changes }) => changes);
  // Selects the changes to tests, or to code. A deleted folder may have held both, so it is restored in either case.
  const select = (wantsTests: boolean): Change[][] =>
    all.map((changes) =>
      changes.filter((each) => isTestChange(each) === wantsTests || kindOf(each.before) === "folder"),
    );
  const tests = select(true);
  const code = select(false);
  const hasFiles = (steps: Change[][]): boolean =>
    steps.flat().some(({ before, after, from }) => from !== undefined || kindOf(after || before) !== "folder");
  const runOldTests = async (name: RunName, steps: Change[][]): Promise<Run> => {
    copy.moveBefore([]);
    const named = listNamedPaths(subject, copy);
    copy.moveBefore(steps);
    const stillThere = listNamedPaths(subject, copy);
    const gone = named.filter((word) => !stillThere.includes(word) && namesTests(word));
    if (gone.length > 0 && !stillThere.some((word) => namesTests(word))) return NO_TESTS;
    const command = subject.command.replace(/\S+/g, (word) => (gone.includes(word) ? "" : word));
    const run = await copy.run(texts.running(name), command);
    const ranNothing = run.state !== "passed" && !run.passed && !run.failed;
    return ranNothing && hasFiles(tests) && !(await hasTestFile(copy)) ? NO_TESTS : run;
  };

  const now = await copy.run(texts.running("now"));
  copy.moveBefore(code);
  // If the tests or the code did not change, two of the four combinations are identical, so one run is enough for both.
  const newTestsOnOldCode = hasFiles(code) ? await copy.run(texts.running("newTestsOnOldCode")) : now;
  const oldTestsOnNewCode = hasFiles(tests) ? await runOldTests("oldTestsOnNewCode", tests) : now;
  const runs = { now, newTestsOnOldCode, oldTestsOnNewCode };
  if (now.state !== "failed" && oldTestsOnNewCode.state !== "failed") return runs;
  if (!hasFiles(tests)) return { ...runs, before: newTestsOnOldCode };
  return { ...runs, before: hasFiles(code) ? await runOldTests("before", all) : oldTestsOnNewCode };
}

/** The path in a word such as `tests/test_cart.py::test_total`. */
const pathIn = (word: string): string => word.replace(/["']/g, "").replace(/::.*/, "");

const namesTests = (word: string): boolean => [pathIn(word), `${pathIn(word)}/`].some(belongsToTests);

/** The arguments of the command that name something in the copy. */
function listNamedPaths({ command, folder = "." }: Subject, { checkout }: PastCopy): string[] {
  const words = command.split(/\s+/).slice(1);
  return words.filter((word) => existsSync(resolve(checkout.settings.workspace, folder, pathIn(word))));
}

async function hasTestFile({ checkout: { settings, project } }: PastCopy): Promise<boolean> {
  const place = { workspace: settings.workspace, processes: project.processes };
  const { files } = await listFilesIn(place, ".", isTestFile, new AbortController().signal);
  return files.length > 0;
}

function judge({ now, newTestsOnOldCode, oldTestsOnNewCode, before }: Proved["runs"]): Proof["verdict"] {
  if (now.state === "failed") return before?.state === "failed" ? "failedBefore" : "failsNow";
  if (now.state === "unknown") return "unknown";
  if (oldTestsOnNewCode.state === "failed")
    return before?.state === "failed" ? "oldTestsFailedBefore" : "breaksOldTests";
  if (newTestsOnOldCode.state === "passed") return "passesOnOldCode";
  if (newTestsOnOldCode.state === "unknown") return "unknown";
  if (oldTestsOnNewCode.state === "passed") return "proven";
  return oldTestsOnNewCode.why === "noTests" ? "provenWithoutOldTests" : "unknown";
}
