import type { CheckRun, Flag, Proof, Receipt } from "../../core/events/receipt.ts";
import { type Event, startsTurn } from "../../core/events.ts";
import { listEventsInEffect } from "../../core/undone.ts";
import type { Folders } from "../../session/folders.ts";
import type { Scope } from "../../views/review.ts";
import { isSameCheck } from "./checks/scope.ts";
import { isFailedWrite } from "./failed-writes.ts";
import { describeChanges } from "./files.ts";
import { ChangeFinder } from "./staleness.ts";
import { judgeRuns, listOpenFailures } from "./verdict.ts";

/** The receipt of a conversation, or of its last turn, judged against the files as they are now. */
export async function computeReceipt(log: Event[], folders: Folders, scope: Scope, maxScanAgeMs = 0): Promise<Receipt> {
  const events = listEventsInEffect(log);
  const runs = selectRuns(events, scope);
  const proved = events.findLast((event) => event.type === "proof");
  const finder = runs.length > 0 || proved ? await ChangeFinder.scan(folders, maxScanAgeMs) : undefined;
  const { verdict, checks } = judgeRuns(runs, (run) => finder?.listChangedSince(run));
  const changes = describeChanges(log, folders, scope);
  if (scope === "turn" && verdict === "passed") changes.flags = addEarlierFlags(changes.flags, log, folders);
  const hasChanges = changes.files.length > 0 || changes.ignored !== undefined || changes.incomplete;
  const nothingChanged = !hasChanges && selectEvents(events, scope).some(isFailedWrite);
  const proof = proved && toProof(proved, finder?.listChangedSince(proved)?.length !== 0);
  // A turn's receipt leaves out a `/prove` result if the files have changed since it was made.
  const showsProof = proof && (scope === "all" || !proof.stale);
  return { verdict, checks, ...changes, ...(nothingChanged && { nothingChanged }), ...(showsProof && { proof }) };
}

/** A pass also depends on earlier turns' changes, so this adds the warnings that no passing receipt has shown yet. */
function addEarlierFlags(own: Flag[], log: Event[], folders: Folders): Flag[] {
  const events = listEventsInEffect(log);
  const fromSeq = events.findLast((event) => event.type === "receipt" && event.verdict === "passed")?.seq ?? 0;
  const turnSeq = events.findLast(startsTurn)?.seq ?? 0;
  if (!events.some(({ type, seq }) => type === "changes" && seq > fromSeq && seq < turnSeq)) return own;
  const keyOf = ({ kind, path, line, name, detail }: Flag): string => [kind, path, name ?? line, detail].join("\0");
  const shown = new Set(own.map(keyOf));
  return [...describeChanges(log, folders, { fromSeq }).flags.filter((flag) => !shown.has(keyOf(flag))), ...own];
}

function toProof({ command, runs, before, verdict }: Proof, isStale: boolean): Receipt["proof"] {
  return { command, runs, before, verdict, stale: isStale || undefined };
}

export const selectEvents = (events: Event[], scope: Scope): Event[] =>
  scope === "all" ? events : events.slice(Math.max(0, events.findLastIndex(startsTurn)));

/**
 * Selects the check runs that count for a receipt. For a turn, these are its own runs and any earlier failures that are
 * still unfixed. A turn with no checks uses those of the last turn that had some.
 */
function selectRuns(events: Event[], scope: Scope): CheckRun[] {
  const isCheck = (event: Event) => event.type === "check";
  const all = events.filter(isCheck);
  if (scope === "all" || all.length === 0) return all;
  const own = selectEvents(events.slice(0, events.findLastIndex(isCheck) + 1), "turn").filter(isCheck);
  const earlier = all.slice(0, -own.length);
  const failures = listOpenFailures(earlier);
  return [...earlier.filter((run) => failures.some((failure) => isSameCheck(failure, run))), ...own];
}
