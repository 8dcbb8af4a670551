import type { Event, EventOf } from "../../core/events.ts";
import { listEventsInEffect } from "../../core/undone.ts";
import type { Conversation } from "../../session/conversation.ts";
import { standingSteps } from "../../session/recorded-steps.ts";
import type { Change } from "../../snapshots/change.ts";
import { isInCache } from "../../snapshots/folders.ts";
import type { SnapshotStore } from "../../snapshots/store.ts";
import { type Phrase, UserError } from "../../util/phrase.ts";
import { texts } from "./texts.ts";

export interface Step {
  event: EventOf<"changes">;
  changes: Change[];
}

/**
 * A command, and the conversation's steps. The command is run on the files as they were before and after those steps.
 */
export interface Subject {
  command: string;
  /** From the workspace. */
  folder?: string;
  /** The steps that changed the workspace's files, oldest first. */
  steps: Step[];
  events: Event[];
}

/** The user's request to run a command on earlier states of the files. */
export interface Request {
  /** The conversation to work in. If the requested one is open in another Reins, this is a new, empty conversation. */
  conversation: Conversation;
  /** The events of the conversation that the user asked about. */
  log: Event[];
  typed: string;
}

/** How a long run talks to the user. */
export interface Watcher {
  signal: AbortSignal;
  /** Shows the current status. Each call replaces the previous status. */
  show(status: Phrase): void;
  /** The result of one run, as soon as it is known. */
  say(line: Phrase): void;
  warn(warning: Phrase): void;
}

/**
 * Chooses the command and the steps. If the user gave no command, uses the conversation's last run of tests, or else
 * its last check.
 */
export function readSubject({ conversation, log, typed }: Request, { warn }: Watcher): Subject {
  const { folders } = conversation.agent.checkout;
  const events = listEventsInEffect(log);
  const recorded = standingSteps(events).sort((a, b) => a.of - b.of);
  const steps = recorded
    .filter(({ record, folder }) => record && folder === undefined)
    .map((event) => ({ event, changes: readChanges(event, folders.at().store) }))
    .filter(({ changes }) => changes.length > 0);
  if (steps.length === 0) throw new UserError(texts.noSteps);

  const checks = events.filter((event) => event.type === "check").filter(({ rerun, why }) => rerun && why !== "notRun");
  const last = typed.trim() ? undefined : (checks.findLast(({ kind }) => kind === "test") ?? checks.at(-1));
  const command = last?.rerun ?? typed.trim();
  if (!command) throw new UserError(texts.noCommand, 2);
  const verdict = conversation.judge(command);
  if (verdict.action === "deny" && verdict.reason !== "planMode") throw new UserError(texts.denied(command));

  if (recorded.some(({ uncovered }) => uncovered)) warn(texts.uncovered);
  if (recorded.some(({ folder }) => folder !== undefined)) warn(texts.addedFolders);
  return { command, folder: last?.folder, steps, events };
}

/** Reads a step's changes, except those in git's folder and in caches, which are never reverted here. */
function readChanges({ record = "" }: EventOf<"changes">, store: SnapshotStore): Change[] {
  const changes = store.findRecord(record);
  if (!changes) throw new UserError(texts.snapshotsGone);
  return changes.filter(({ git, ref, path }) => git === undefined && ref === undefined && !isInCache(path));
}
