import { UserError } from "../../util/phrase.ts";
import { belongsToTests } from "../receipt/file-kinds.ts";
import { PastCopy } from "./past-copy.ts";
import { describeRun, type Run } from "./run.ts";
import { type Request, readSubject, type Subject, type Watcher } from "./subject.ts";
import { texts } from "./texts.ts";

/** Runs the command on the files as they were after `state` steps. */
type RunAt = (state: number) => Promise<Run>;

export type Finding =
  | { kind: "notFailing" | "neverPassed"; run: Run }
  /** `step` counts from 1. `run` is the first run that failed, and `previous` is the run before it. */
  | { kind: "found"; step: number; run: Run; previous: Run };

const MAX_PROBES = 6;

export async function bisect(request: Request, watcher: Watcher): Promise<Finding & { subject: Subject }> {
  const subject = readSubject(request, watcher);
  const { steps } = subject;
  const finding = await PastCopy.use(request.conversation.agent.checkout, subject, watcher, async (copy) => {
    let count = 0;
    let now: Run | undefined;
    const runAt: RunAt = async (state) => {
      const name = texts.stateName(state, steps.length);
      copy.moveBefore(steps.slice(state).map(({ changes }) => changes));
      const run = await copy.run(texts.bisecting(++count, name));
      if (state === steps.length) now = run;
      watcher.say(describeRun(name, run));
      return run;
    };
    const found = await search(steps.length, findLastPass(subject), runAt);
    // If a step that changed no test made the difference, the command does use the copy's code.
    const blamed = found.kind === "found" ? (steps[found.step - 1]?.changes ?? []) : [];
    const isDoubtful = found.kind === "neverPassed" || blamed.some(({ path }) => belongsToTests(path));
    if (isDoubtful && now && (await copy.mayRunOriginal(now))) throw new UserError(texts.ignoresCopy);
    return found;
  });
  return { ...finding, subject };
}

/** Returns how many steps had been made when the conversation last saw the command pass. */
function findLastPass({ events, steps, command }: Subject): number | undefined {
  const pass = events.findLast(
    (event) => event.type === "check" && event.state === "passed" && [event.rerun, event.command].includes(command),
  );
  return pass && steps.filter(({ event }) => event.of < pass.seq).length;
}

/**
 * Finds the step after which the command began to fail. If the command passed at the start, this takes two runs and
 * then a binary search.
 */
export async function search(count: number, lastPass: number | undefined, runAt: RunAt): Promise<Finding> {
  const runs = new Map<number, Run>();
  const runOnce: RunAt = async (state) => {
    const run = runs.get(state) ?? (await runAt(state));
    runs.set(state, run);
    return run;
  };
  const now = await runOnce(count);
  if (now.state !== "failed") return { kind: "notFailing", run: now };

  // Also try states after the start, because a conversation may first add a test or fix a failure, and break it later.
  for (const state of [lastPass ?? 0, 0, ...listProbes(count)]) if ((await runOnce(state)).state === "passed") break;
  const statesWhere = (wanted: Run["state"]): number[] => [...runs.keys()].filter((n) => runs.get(n)?.state === wanted);
  const starts = statesWhere("passed").length > 0 ? statesWhere("passed") : statesWhere("unknown");
  if (starts.length === 0) return { kind: "neverPassed", run: await runOnce(0) };

  let good = Math.max(...starts);
  let bad = Math.min(...statesWhere("failed").filter((state) => state > good));
  while (bad - good > 1) {
    const middle = Math.floor((good + bad) / 2);
    if ((await runOnce(middle)).state === "failed") bad = middle;
    else good = middle;
  }
  return { kind: "found", step: bad, run: await runOnce(bad), previous: await runOnce(good) };
}

/** A few states between the first and the last, evenly spread and newest first. */
function listProbes(count: number): number[] {
  const probes = Math.min(count - 1, MAX_PROBES);
  return Array.from({ length: probes }, (_, i) => Math.round((count * (probes - i)) / (probes + 1)));
}
