import { type Event, type EventBody, type EventOf, type Left, startsTurn } from "../../core/events.ts";
import { listEventsInEffect, takeUndo } from "../../core/history.ts";
import type { ConversationLog } from "../../session/conversation-log.ts";
import type { Folder, Folders } from "../../session/folders.ts";
import { byFolder, standingSteps } from "../../session/recorded-steps.ts";
import { type Change, readable } from "../../snapshots/change.ts";
import { changedFiles, diffOf, gitParts } from "../../snapshots/describe.ts";
import { recoverChanges } from "../../snapshots/recovery.ts";
import type { Plan, RecordedStep } from "../../snapshots/restore/plan.ts";
import { type Restored, Restorer } from "../../snapshots/restore/restorer.ts";
import type { OpenStep } from "../../snapshots/step-files.ts";
import { toRaw } from "../../system/files/ignores.ts";
import { UserError } from "../../util/phrase.ts";
import type { UndoOptions, UndoReport } from "./report.ts";
import { texts } from "./texts.ts";

type RestoreEvent = Extract<EventBody, { type: "undo" | "redo" }>;

/** What an undo or a redo has to do in one folder. */
interface FolderSteps {
  folder: Folder;
  steps: RecordedStep[];
}

interface Prepared {
  parts: FolderSteps[];
  event: RestoreEvent;
  facts: Pick<UndoReport, "way" | "message" | "midTurn" | "only" | "uncovered" | "background" | "killed" | "late">;
}

type Outcome = Pick<FolderSteps, "folder"> & Partial<FolderSteps> & { done: Restored; plan?: Plan };
type OpenRestore = { folder: Folder; step: Extract<OpenStep, { kind: "restore" }> };

const MAX_DIFF_LENGTH = 2_000_000;
const MAX_LOGGED_PATHS = 1000;

/** Takes one conversation's turns back, and puts them back again. */
export class Undo {
  constructor(
    private readonly folders: Folders,
    private readonly conversationLog: ConversationLog,
  ) {}

  /** Deals with what a kill left open. Returns the undo or redo that it cut short, which is only finished on `finish`. */
  async recover(finish: boolean): Promise<UndoReport | undefined> {
    const { conversationLog } = this;
    const restores: OpenRestore[] = [];
    for (const path of conversationLog.folders) await this.folders.at(path).recorder.settled;
    for (const { folder, step } of conversationLog.openSteps(this.folders)) {
      const events = conversationLog.read();
      if (step.kind === "restore" && !events.some(({ type, seq }) => type === step.event.type && seq >= step.seq)) {
        restores.push({ folder, step });
        continue;
      }
      const logged = events.some(
        (event) => event.type === "changes" && event.of === step.seq && event.folder === folder.id,
      );
      if (step.kind !== "restore" && !logged)
        conversationLog.log.append({
          type: "changes",
          of: step.seq,
          folder: folder.id,
          ...(await recoverChanges(step, folder)),
        });
      folder.store.steps.end(step);
    }
    return this.#resume(restores, finish);
  }

  async run(way: "undo" | "redo", options: UndoOptions): Promise<UndoReport> {
    const resumed = await this.recover(!options.dryRun);
    // Whoever asks again for what was cut short wants that one, and not a further one.
    if (resumed && (resumed.way === way || options.dryRun)) return resumed;
    const { parts, event, facts } = way === "undo" ? this.#prepareUndo(options) : this.#prepareRedo();
    const planned = parts.map((part) => ({
      ...part,
      plan: restorerOf(part.folder).plan(part.steps, keptIn(part.folder, options)),
    }));
    if (options.dryRun) {
      const diff = planned.map(({ folder, plan }) => this.#diffOf(plan, folder)).join("");
      return { ...facts, ...describe(planned.map((part) => ({ ...part, done: part.plan }))), diff };
    }

    const id = { conversation: this.conversationLog.id, seq: this.conversationLog.log.nextSeq };
    const count = planned.filter(({ plan }) => plan.changes.length > 0).length;
    // Every folder's intent is written before any folder is touched.
    const begun = planned.map((part) => ({
      ...part,
      apply: restorerOf(part.folder).begin(part.plan, id, event, count),
    }));
    const outcomes = begun.map((part) => ({ ...part, done: part.apply() }));
    if (way === "redo") for (const outcome of outcomes) saveUnmerged(outcome);
    this.#log(event, outcomes);
    for (const { folder } of parts) folder.store.steps.end(id);
    return { ...facts, ...describe(outcomes) };
  }

  #resume(restores: OpenRestore[], finish: boolean): UndoReport | undefined {
    const [first] = restores;
    if (!first) return undefined;
    const { event, parts = 1 } = first.step;
    const end = (): void => {
      for (const { folder, step } of restores) folder.store.steps.end(step);
    };
    // The kill came before the last intent was written, so nothing was touched.
    if (restores.length < parts) return void end();
    const facts = { way: event.type, message: messageOf(event, this.conversationLog.read()), resumed: true };
    const outcomes = restores.map(({ folder, step }) => ({
      folder,
      done: finish ? restorerOf(folder).resume(step) : { changes: folder.store.record(step.record), left: step.left },
    }));
    if (!finish) return { ...facts, ...describe(outcomes), diff: "" };
    this.#log(event, outcomes);
    end();
    return { ...facts, uncovered: event.type === "undo" && event.uncovered, ...describe(outcomes) };
  }

  #prepareUndo({ from, only }: UndoOptions): Prepared {
    const events = listEventsInEffect(this.conversationLog.read());
    const turn = events.filter(startsTurn).findLast(({ seq }) => seq <= (from ?? seq));
    if (!turn) throw new UserError(texts.nothingToUndo);
    const start = from ?? turn.seq;
    if (!events.some(({ seq }) => seq === start)) throw new UserError(texts.alreadyUndone);
    const midTurn = start !== turn.seq;
    const recorded = standingSteps(events).filter(({ of }) => of >= start);
    const later = events.filter((event) => event.type === "user").filter(({ seq }) => seq > turn.seq);
    const next = later.find(startsTurn)?.seq ?? Infinity;
    const message = [turn, ...later.filter(({ seq, text }) => seq < next && text)].map(({ text }) => text).join("\n");
    if (only === "conversation") {
      const kept = [...new Set(recorded.flatMap(({ files }) => files.map(({ path }) => path)))];
      return { parts: [], event: { type: "undo", from: start, kept }, facts: { way: "undo", message, midTurn, only } };
    }
    const uncovered = recorded.some((step) => step.uncovered) || undefined;
    const background = recorded.some((step) => step.background);
    const range = only === "files" ? { from: this.conversationLog.log.nextSeq, filesFrom: start } : { from: start };
    return {
      parts: byFolder(recorded, this.folders).map(({ folder, steps }) => ({
        folder,
        steps: steps.map((step) => ({ changes: changesIn([step], folder), byCommand: step.byCommand ?? false })),
      })),
      event: { type: "undo", ...range, kept: [], uncovered },
      facts: {
        way: "undo",
        message,
        midTurn,
        only,
        uncovered,
        background,
        killed: recorded.some((step) => step.killed),
      },
    };
  }

  #prepareRedo(): Prepared {
    const events = this.conversationLog.read();
    const undo = redoable(events);
    if (!undo) throw new UserError(texts.nothingToRedo);
    const late = isFollowedByTurn(undo, events) || undefined;
    const records = [[undefined, undo.record], ...Object.entries(undo.records ?? {})];
    return {
      parts: records.map(([path, record]) => {
        const folder = this.folders.at(path);
        return { folder, steps: [{ changes: record ? folder.store.record(record) : [], byCommand: true }] };
      }),
      event: { type: "redo", kept: [], of: undo.seq, restored: late && [] },
      facts: { way: "redo", message: messageOf(undo, events), late },
    };
  }

  #log(event: RestoreEvent, outcomes: Outcome[]): void {
    const { log } = this.conversationLog;
    const { files, left } = describe(outcomes);
    const kept = [...new Set([...event.kept, ...left.map(({ path }) => path)])].slice(0, MAX_LOGGED_PATHS);
    const restored = files.slice(0, MAX_LOGGED_PATHS).map(({ path }) => path);
    if (event.type === "redo") return void log.append({ ...event, kept, restored: event.restored && restored });
    const added = outcomes.flatMap(({ folder, done }) => (folder.id && done.record ? [[folder.id, done.record]] : []));
    log.append({
      ...event,
      kept,
      chosen: left.filter(({ why }) => why === "chosen").length || undefined,
      record: outcomes.find(({ folder }) => !folder.id)?.done.record,
      records: added.length > 0 ? Object.fromEntries(added) : undefined,
      restored: event.filesFrom === undefined ? undefined : restored,
    });
  }

  #diffOf({ changes, disk, made }: Plan, folder: Folder): string {
    const read = (id: string, most: number): Buffer | undefined => made.get(id) ?? disk.read(id, most);
    return this.conversationLog.log.mask(diffOf(changes, folder, MAX_DIFF_LENGTH, read));
  }
}

const restorerOf = ({ workspace, store }: Folder): Restorer => new Restorer(workspace, store);

const changesIn = (steps: EventOf<"changes">[], { store }: Folder): Change[] =>
  steps.flatMap(({ record }) => (record ? store.record(record) : []));

const shown = (path: string, { prefix = "" }: Folder): string => prefix + readable(path);

/** The raw paths, from the folder, of the files that the user wants left as they are. */
const keptIn = ({ prefix = "" }: Folder, { keep = [] }: UndoOptions): Set<string> =>
  new Set(keep.filter((path) => path.startsWith(prefix)).map((path) => toRaw(path.slice(prefix.length))));

/** A redo happens once, so what it cannot put back is written out and named. */
function saveUnmerged({ folder, plan, done }: Outcome & { plan: Plan }): void {
  const saved = restorerOf(folder).saveUnmerged(plan);
  done.left = done.left.map((each) => (saved.has(each.path) ? { ...each, savedAs: saved.get(each.path) } : each));
}

function describe(outcomes: Outcome[]): Pick<UndoReport, "files" | "left"> {
  const files = outcomes.flatMap(({ folder, done, plan, steps }) => {
    const merged = new Set([...(plan?.merged ?? [])].map((path) => shown(path, folder)));
    const ofCommands = steps?.flatMap((step) => (step.byCommand ? step.changes : [])) ?? [];
    const byCommand = new Set(changedFiles(ofCommands, folder.prefix).map(({ path }) => path));
    const parts = gitParts(done.changes, folder.prefix);
    return changedFiles(done.changes, folder.prefix).map((file) => ({
      ...file,
      merged: merged.has(file.path),
      byCommand: byCommand.has(file.path),
      parts: parts.get(file.path),
    }));
  });
  const left = outcomes.flatMap(({ folder, done }) =>
    done.left.map((each): Left => ({ ...each, path: shown(each.path, folder) })),
  );
  return { files, left };
}

const isFollowedByTurn = (undo: Event, events: Event[]): boolean => (events.findLast(startsTurn)?.seq ?? 0) > undo.seq;

/** The newest undo that has not been redone. After later messages only files can come back, so it must have changed some. */
function redoable(events: Event[]): EventOf<"undo"> | undefined {
  const undos: EventOf<"undo">[] = [];
  for (const event of events) {
    if (event.type === "undo") undos.push(event);
    else if (event.type === "redo") takeUndo(undos, event);
  }
  return undos.findLast((undo) => undo.record || undo.records || !isFollowedByTurn(undo, events));
}

function messageOf(event: RestoreEvent, events: Event[]): string {
  const undo = event.type === "undo" ? event : redoable(events);
  return events.filter(startsTurn).findLast(({ seq }) => seq <= (undo?.filesFrom ?? undo?.from ?? 0))?.text ?? "";
}
