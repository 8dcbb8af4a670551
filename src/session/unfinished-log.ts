import { uptime } from "node:os";
import type { Event } from "../core/events.ts";
import { type EventOf, unwrapEvent } from "../core/events.ts";
import { type History, OUTCOME_UNKNOWN } from "../core/history.ts";
import type { Log } from "../core/log.ts";
import { changedNote } from "../core/messages.ts";
import type { StepId } from "../snapshots/step-files.ts";

interface OpenedLog {
  log: Log;
  history: History;
}

/** What the snapshots know of the steps that a log left unfinished. */
interface Snapshots {
  /** The steps whose changes can still be recovered. */
  listSteps(): StepId[];
  /** Whether nothing has been recorded since `time`, other than the `known` records. */
  isQuietSince(time: number, known: ReadonlySet<string | undefined>): boolean;
}

const NOT_RUN = "cancelled: not run. Reins stopped before this call was allowed to start.";
const OPEN_AT_FORK =
  "cancelled: outcome unknown. This conversation was forked before the call had a result, and the original may still be running it. Check what it did before repeating it.";

export const endsInTurn = (events: Event[]): boolean =>
  events.findLast(({ type }) => type === "user" || type === "ended")?.type === "user";

/** Whether Reins was killed during the last turn. */
export function endsInKill(events: Event[]): boolean {
  const last = events.findLast(({ type }) => type === "user" || type === "ended");
  return last?.type === "ended" && last.killed === true;
}

/**
 * Logs an end for the turn or the summary that was still running when Reins was killed or the conversation was forked.
 */
export function closeUnfinishedWork(opened: OpenedLog, past: Event[], snapshots: Snapshots, isFork: boolean): void {
  if (endsInTurn(past)) closeTurn(opened, past, snapshots, isFork);
  else if (endsInRequest(past)) opened.log.append({ type: "notice", about: "notCompacted" });
}

/** Marks a fork's interrupted steps as not undoable, because only the original conversation recovers them. */
export function markInheritedSteps(log: Log, past: Event[], steps: StepId[]): void {
  for (const { seq } of steps) {
    const hasBegun = past.some((event) => event.seq === seq);
    if (hasBegun && !hasChanges(past, seq)) markNotUndoable(log, seq);
  }
}

/** An allowed call without a result may have run, so it is never run again. */
function closeTurn({ log, history }: OpenedLog, past: Event[], snapshots: Snapshots, isFork: boolean): void {
  const turn = past.slice(past.findLastIndex(({ type }) => type === "user"));
  const steps = snapshots.listSteps();
  const records = new Set(turn.flatMap((event) => (event.type === "changes" ? event.record : [])));
  // The original of a fork may still be running, and a power cut can lose the last events and step files.
  const isWhole = !isFork && Date.now() - (turn.at(-1) as Event).at < uptime() * 1000;
  // A call that only read, changed nothing or had not begun leaves no trace in the snapshots.
  const isQuietSince = (time: number): boolean => isWhole && snapshots.isQuietSince(time, records);
  const isRecorded = (seq: number): boolean => steps.some((step) => step.seq === seq) || hasChanges(turn, seq);
  const unrecorded = unfinishedCalls(turn).filter(({ seq, at }) => !isRecorded(seq) && !isQuietSince(at));
  const sinceReply = turn.slice(
    Math.max(
      0,
      turn.findLastIndex(({ type }) => type === "reply"),
    ),
  );
  const allowed = new Set(
    sinceReply.flatMap((event) => (event.type === "decision" && event.allowed ? event.call : [])),
  );
  const describeOutcome = (call: string): string => {
    if (isFork) return OPEN_AT_FORK;
    return isWhole && !allowed.has(call) ? NOT_RUN : OUTCOME_UNKNOWN;
  };
  closeHook(log, turn);
  for (const { id, name } of history.open) {
    const text = describeOutcome(id) + changedNote(changesBySubagent(turn, id));
    log.append({ type: "result", call: id, name, status: "cancelled", text });
  }
  for (const { seq } of unrecorded) markNotUndoable(log, seq);
  log.append({ type: "ended", reason: "interrupted", killed: isFork ? undefined : true });
}

/** Closes a hook that never finished. If it was checking a message, that message is not sent to the model. */
function closeHook(log: Log, turn: Event[]): void {
  const last = turn.findLast(({ type }) => type === "hook" || type === "hookResult");
  if (last?.type !== "hook") return;
  const withheld = last.on === "prompt" ? turn[0]?.seq : undefined;
  log.append({ type: "hookResult", of: last.seq, status: "cancelled", text: "", withheld });
}

function hasChanges(events: Event[], step: number): boolean {
  return events.some((event) => event.type === "changes" && event.of === step);
}

function markNotUndoable(log: Log, step: number): void {
  log.append({ type: "changes", of: step, files: [], total: 0, uncovered: true });
}

/**
 * Lists the decision of each call that started but never ended, including a subagent's calls. Calls
 * that change nothing are left out.
 */
function unfinishedCalls(turn: Event[]): Event[] {
  const began = new Map<string, Event>();
  for (const logged of turn) {
    const event = unwrapEvent(logged);
    if (event.type !== "decision" && event.type !== "result") continue;
    const key = `${logged.type === "child" ? logged.call : ""} ${event.call}`;
    if (event.type === "decision" && event.allowed && event.reason !== "harmless") began.set(key, event);
    else began.delete(key);
  }
  return [...began.values()];
}

function changesBySubagent(turn: Event[], call: string): EventOf<"changes">[] {
  const own = new Set(turn.flatMap((each) => (each.type === "child" && each.call === call ? each.event.seq : [])));
  return turn.filter((event) => event.type === "changes").filter(({ of }) => own.has(of));
}

/** Whether the log ends in an unanswered request. Outside a turn, that can only be a request for a summary. */
function endsInRequest(events: Event[]): boolean {
  const type = events.findLast((event) => event.type !== "mode" && event.type !== "aside")?.type;
  return type === "request" || type === "retry";
}
