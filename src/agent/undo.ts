import { join } from "node:path";
import { type ChangedFile, type Event, type EventOf, startsTurn } from "../core/events.ts";
import { inEffect } from "../core/history.ts";
import { changedFiles, diffOf, netChanges } from "../host/snapshots/describe.ts";
import { type Restoration, Restorer } from "../host/snapshots/restore.ts";
import { type Change, readable } from "../host/snapshots/store.ts";
import { UserError } from "../i18n/phrase.ts";
import { stored } from "../i18n/stored.ts";
import type { Reversal } from "../views/reversal.ts";
import type { Agent } from "./agent.ts";

const LONGEST_DIFF = 2_000_000;

/** The turns that can be taken back, oldest first. */
export const turnsOf = ({ journal }: Agent): EventOf<"user">[] => inEffect(journal.read()).filter(startsTurn);

/** `from` is the `seq` of a turn's message: by default the last turn's. */
export function previewUndo(agent: Agent, from?: number): Reversal {
  const { plan, describe } = prepareUndo(agent, from);
  return describe(plan);
}

export function undo(agent: Agent, from?: number): Promise<Reversal> {
  return agent.exclusively(async () => {
    const { turn, plan, describe } = prepareUndo(agent, from);
    // Saved first: an undo that could not be undone must not happen.
    const record = plan.changes.length > 0 ? agent.workshop.snapshots.saveRecord(plan.changes) : undefined;
    const done = describe(restorerOf(agent).apply(plan));
    const uncovered = done.uncovered || undefined;
    agent.journal.log.append({ type: "undo", from: turn.seq, kept: done.kept, record, uncovered });
    return done;
  });
}

export function redo(agent: Agent): Promise<Reversal> {
  return agent.exclusively(async () => {
    const events = agent.journal.read();
    const undos: EventOf<"undo">[] = [];
    for (const event of events) {
      if (event.type === "undo") undos.push(event);
      else if (event.type === "redo") undos.pop();
      else if (startsTurn(event)) undos.length = 0;
    }
    const last = undos.at(-1);
    if (!last) throw new UserError(stored.nothingToRedo);
    const restorer = restorerOf(agent);
    const { changes, kept } = restorer.apply(
      restorer.plan(last.record ? agent.workshop.snapshots.record(last.record) : []),
    );
    agent.journal.log.append({ type: "redo", kept });
    return {
      message: events.filter(startsTurn).find(({ seq }) => seq === last.from)?.text ?? "",
      files: changedFiles(changes),
      kept,
    };
  });
}

/** All that the conversation has changed. */
export function conversationDiff(agent: Agent): { files: ChangedFile[]; diff: string } {
  const { snapshots, secrets, isPrivate } = agent.workshop;
  const changes = netChanges(recordsIn(agent, inEffect(agent.journal.read())));
  const shown = changes.filter(({ path }) => !isPrivate(join(agent.settings.workspace, readable(path))));
  const files = changedFiles(changes).filter(({ path }, i, all) => path !== all[i - 1]?.path);
  return { files, diff: secrets.mask(diffOf(shown, snapshots, LONGEST_DIFF)) };
}

function prepareUndo(
  agent: Agent,
  from?: number,
): { turn: Event; plan: Restoration; describe(done: Restoration): Reversal } {
  const events = inEffect(agent.journal.read());
  const turn = events.filter(startsTurn).findLast(({ seq }) => seq === (from ?? seq));
  if (!turn) throw new UserError(stored.nothingToUndo);
  const steps = events.filter((event) => event.type === "changes").filter(({ seq }) => seq > turn.seq);
  const commanded = new Set(
    recordsIn(
      agent,
      steps.filter(({ byCommand }) => byCommand),
    ).map(({ path }) => readable(path)),
  );
  const later = events.filter((event) => event.type === "user").filter(({ seq }) => seq > turn.seq);
  const next = later.find(startsTurn)?.seq ?? Infinity;
  const said = [turn, ...later.filter(({ seq, text }) => seq < next && text)];
  return {
    turn,
    plan: restorerOf(agent).plan(recordsIn(agent, steps)),
    describe: ({ changes, kept }) => ({
      message: said.map(({ text }) => text).join("\n"),
      files: changedFiles(changes).map((file) => ({ ...file, byCommand: commanded.has(file.path) })),
      kept,
      headMoved: steps.some(({ headMoved }) => headMoved),
      uncovered: steps.some(({ uncovered }) => uncovered),
    }),
  };
}

const restorerOf = ({ settings, workshop }: Agent): Restorer => new Restorer(settings.workspace, workshop.snapshots);

const recordsIn = ({ workshop }: Agent, events: Event[]): Change[] =>
  events.flatMap((event) => (event.type === "changes" && event.record ? workshop.snapshots.record(event.record) : []));
