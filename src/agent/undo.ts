import { type ChangedFile, type Event, type EventBody, type EventOf, type Left, startsTurn } from "../core/events.ts";
import { inEffect } from "../core/history.ts";
import { type Change, readable } from "../host/snapshots/change.ts";
import { changedFiles, diffOf, gitParts, netChanges } from "../host/snapshots/describe.ts";
import { recoverChanges } from "../host/snapshots/recovery.ts";
import type { Plan, RecordedStep } from "../host/snapshots/restore/plan.ts";
import { type Restored, Restorer } from "../host/snapshots/restore/restorer.ts";
import { UserError } from "../i18n/phrase.ts";
import { undo as phrases } from "../i18n/undo.ts";
import type { UndoOptions, UndoReport } from "../views/undo-report.ts";
import type { ConversationLog } from "./conversation-log.ts";
import type { Services } from "./services.ts";

type RestoreEvent = Extract<EventBody, { type: "undo" | "redo" }>;

interface Prepared {
  steps: RecordedStep[];
  event: RestoreEvent;
  facts: Pick<UndoReport, "way" | "message" | "only" | "uncovered" | "background" | "killed">;
  /** The paths that changed during a long command. */
  contested?: Set<string>;
}

const LONGEST_DIFF = 2_000_000;
/** Nobody saves a file by hand during a shorter one. */
const LONG_COMMAND_MS = 2000;
const MOST_LOGGED_PATHS = 1000;

/** Takes one conversation's turns back, and puts them back again. */
export class Undo {
  readonly #restorer: Restorer;

  constructor(
    private readonly services: Services,
    private readonly conversationLog: ConversationLog,
  ) {
    this.#restorer = new Restorer(services.settings.workspace, services.snapshots);
  }

  /** Deals with what a kill left open. Returns the undo or redo that it cut short, which is only finished on `finish`. */
  async recover(finish: boolean): Promise<UndoReport | undefined> {
    const { snapshots, recording, recorder } = this.services;
    await recorder.settled;
    let report: UndoReport | undefined;
    const open = snapshots.steps.open().filter(({ conversation }) => conversation === this.conversationLog.id);
    for (const step of open.sort((a, b) => a.seq - b.seq)) {
      const events = this.conversationLog.read();
      if (step.kind !== "restore") {
        const logged = events.some((event) => event.type === "changes" && event.of === step.seq);
        if (!logged)
          this.conversationLog.log.append({
            type: "changes",
            of: step.seq,
            ...(await recoverChanges(step, recording)),
          });
      } else if (!events.some(({ type, seq }) => type === step.event.type && seq >= step.seq)) {
        const facts = { way: step.event.type, message: messageOf(step.event, events), resumed: true };
        const changes = snapshots.record(step.record);
        if (!finish) return { ...facts, files: changedFiles(changes), left: readableLeft(step.left), diff: "" };
        const done = this.#log(step.event, this.#restorer.resume(step));
        const uncovered = step.event.type === "undo" && step.event.uncovered;
        report = { ...facts, uncovered, files: changedFiles(done.changes), left: readableLeft(done.left) };
      }
      snapshots.steps.end(step);
    }
    return report;
  }

  async run(way: "undo" | "redo", options: UndoOptions): Promise<UndoReport> {
    const resumed = await this.recover(!options.dryRun);
    // Whoever asks again for what was cut short wants that one, and not a further one.
    if (resumed && (resumed.way === way || options.dryRun)) return resumed;
    const prepared = way === "undo" ? this.#prepareUndo(options) : this.#prepareRedo();
    const { steps, event, facts } = prepared;
    const plan = this.#restorer.plan(steps);
    if (options.dryRun) return { ...facts, ...this.#describe(plan, plan, prepared), diff: this.#diffOf(plan) };

    const id = { conversation: this.conversationLog.id, seq: this.conversationLog.log.nextSeq };
    const done = this.#restorer.apply(plan, id, event);
    this.#log(event, done);
    this.services.snapshots.steps.end(id);
    return { ...facts, ...this.#describe(plan, done, prepared) };
  }

  diff(): { files: ChangedFile[]; diff: string } {
    const changes = netChanges(this.#changesIn(standingSteps(inEffect(this.conversationLog.read()))));
    return this.conversationLog.log.mask({
      files: changedFiles(changes),
      diff: diffOf(changes, this.services.recording, LONGEST_DIFF),
    });
  }

  #prepareUndo({ from, only }: UndoOptions): Prepared {
    const events = inEffect(this.conversationLog.read());
    const turn = events.filter(startsTurn).findLast(({ seq }) => seq === (from ?? seq));
    if (!turn) throw new UserError(phrases.nothingToUndo);
    const recorded = standingSteps(events).filter(({ of }) => of > turn.seq);
    const later = events.filter((event) => event.type === "user").filter(({ seq }) => seq > turn.seq);
    const next = later.find(startsTurn)?.seq ?? Infinity;
    const message = [turn, ...later.filter(({ seq, text }) => seq < next && text)].map(({ text }) => text).join("\n");
    if (only === "conversation") {
      const kept = [...new Set(recorded.flatMap(({ files }) => files.map(({ path }) => path)))];
      return { steps: [], event: { type: "undo", from: turn.seq, kept }, facts: { way: "undo", message, only } };
    }
    const uncovered = recorded.some((step) => step.uncovered) || undefined;
    const background = recorded.some((step) => step.background);
    const range =
      only === "files" ? { from: this.conversationLog.log.nextSeq, filesFrom: turn.seq } : { from: turn.seq };
    return {
      steps: recorded.map((step) => ({ changes: this.#changesIn([step]), byCommand: step.byCommand ?? false })),
      event: { type: "undo", ...range, kept: [], uncovered },
      facts: { way: "undo", message, only, uncovered, background, killed: recorded.some((step) => step.killed) },
      contested: new Set(pathsOf(this.#changesIn(ofLongCommands(recorded, events)))),
    };
  }

  #prepareRedo(): Prepared {
    const events = this.conversationLog.read();
    const undo = redoable(events);
    if (!undo) throw new UserError(phrases.nothingToRedo);
    const changes = undo.record ? this.services.snapshots.record(undo.record) : [];
    return {
      steps: [{ changes, byCommand: true }],
      event: { type: "redo", kept: [] },
      facts: { way: "redo", message: messageOf(undo, events) },
    };
  }

  #log(event: RestoreEvent, done: Restored): Restored {
    const kept = [...new Set([...event.kept, ...pathsOf(done.left)])].slice(0, MOST_LOGGED_PATHS);
    if (event.type === "redo") this.conversationLog.log.append({ ...event, kept });
    else {
      const restored = event.filesFrom === undefined ? undefined : changedFiles(done.changes).map(({ path }) => path);
      this.conversationLog.log.append({
        ...event,
        kept,
        record: done.record,
        restored: restored?.slice(0, MOST_LOGGED_PATHS),
      });
    }
    return done;
  }

  #describe(
    { merged }: Plan,
    { changes, left }: Restored,
    { steps, contested }: Prepared,
  ): Pick<UndoReport, "files" | "left"> {
    const isMerged = new Set([...merged].map(readable));
    const written = steps.flatMap((step) => (step.byCommand ? [] : step.changes));
    const byTool = new Set(written.map(({ path }) => readable(path)));
    const parts = gitParts(changes);
    const files = changedFiles(changes).map((file) => ({
      ...file,
      merged: isMerged.has(file.path),
      byCommand: !byTool.has(file.path),
      maybeUsers: contested?.has(file.path),
      parts: parts.get(file.path),
    }));
    return { files, left: readableLeft(left) };
  }

  #diffOf({ changes, disk, made }: Plan): string {
    const read = (id: string, most: number): Buffer | undefined => made.get(id) ?? disk.read(id, most);
    return this.conversationLog.log.mask(diffOf(changes, this.services.recording, LONGEST_DIFF, read));
  }

  #changesIn(steps: EventOf<"changes">[]): Change[] {
    return steps.flatMap(({ record }) => (record ? this.services.snapshots.record(record) : []));
  }
}

const pathsOf = (items: { path: string }[]): string[] => items.map(({ path }) => readable(path));
const readableLeft = (left: Left[]): Left[] => left.map((each) => ({ ...each, path: readable(each.path) }));

function ofLongCommands(steps: EventOf<"changes">[], events: Event[]): EventOf<"changes">[] {
  const decisions = new Map<string, number>();
  const long = new Set<number | undefined>();
  for (const event of events) {
    if (event.type === "decision") decisions.set(event.call, event.seq);
    else if (event.type === "result" && (event.ms ?? 0) >= LONG_COMMAND_MS) long.add(decisions.get(event.call));
  }
  return steps.filter(({ of, byCommand }) => byCommand && long.has(of));
}

/** The steps whose files have not been taken back on their own. */
function standingSteps(events: Event[]): EventOf<"changes">[] {
  const undos = events
    .filter((event) => event.type === "undo")
    .filter(({ kept, uncovered }) => kept.length === 0 && !uncovered);
  const isTakenBack = ({ of }: EventOf<"changes">): boolean =>
    undos.some(({ filesFrom = Infinity, seq }) => of > filesFrom && of < seq);
  return events.filter((event) => event.type === "changes").filter((step) => !isTakenBack(step));
}

/** The newest undo that has been neither redone nor followed by a turn. */
function redoable(events: Event[]): EventOf<"undo"> | undefined {
  const undos: EventOf<"undo">[] = [];
  for (const event of events) {
    if (event.type === "undo") undos.push(event);
    else if (event.type === "redo") undos.pop();
    else if (startsTurn(event)) undos.length = 0;
  }
  return undos.at(-1);
}

function messageOf(event: RestoreEvent, events: Event[]): string {
  const undo = event.type === "undo" ? event : redoable(events);
  return events.filter(startsTurn).find(({ seq }) => seq === (undo?.filesFrom ?? undo?.from))?.text ?? "";
}
