import type { LeftBecause } from "../../core/events/changes.ts";
import { type Event, type EventBody, type EventOf, startsTurn } from "../../core/events.ts";
import { listEventsInEffect } from "../../core/undone.ts";
import type { Jobs } from "../../sandbox/jobs.ts";
import { findKeptPaths, toRawPathsIn } from "../../session/authorship.ts";
import type { ConversationLog } from "../../session/conversation-log.ts";
import type { Folder, Folders } from "../../session/folders.ts";
import { byFolder, standingSteps } from "../../session/recorded-steps.ts";
import { recoverCalls } from "../../session/recovery.ts";
import type { Change, RecordedStep } from "../../snapshots/change.ts";
import { diffOf } from "../../snapshots/describe.ts";
import type { Plan } from "../../snapshots/restore/plan.ts";
import type { OpenStep } from "../../snapshots/step-files.ts";
import { UserError } from "../../util/phrase.ts";
import { describeOutcomes, type Outcome, restorerOf, saveVersions } from "./outcomes.ts";
import type { UndoOptions, UndoReport } from "./report.ts";
import { reportTexts } from "./report-texts.ts";
import { texts } from "./texts.ts";
import { findWaiting, listStandingUndos, listWaiting, recordWaiting } from "./waiting.ts";

type RestoreEvent = Extract<EventBody, { type: "undo" | "redo" }>;

/** What an undo or a redo has to do in one folder. */
interface FolderSteps {
  folder: Folder;
  steps: RecordedStep[];
}

interface Prepared {
  parts: FolderSteps[];
  event: RestoreEvent;
  facts: Pick<
    UndoReport,
    | "way"
    | "message"
    | "midTurn"
    | "only"
    | "keep"
    | "uncovered"
    | "background"
    | "jobs"
    | "killed"
    | "late"
    | "finishes"
    | "stillWaiting"
  >;
}

type OpenRestore = { folder: Folder; step: Extract<OpenStep, { kind: "restore" }> };

const MAX_DIFF_LENGTH = 2_000_000;
const MAX_LOGGED_PATHS = 1000;

/** Undoes and redoes the turns of one conversation. */
export class Undo {
  constructor(
    private readonly folders: Folders,
    private readonly conversationLog: ConversationLog,
    private readonly jobs: Jobs,
  ) {}

  /**
   * Recovers the steps that were interrupted when Reins was killed. Returns an interrupted undo or redo, which is
   * completed only if `finish` is true.
   */
  async recover(finish: boolean): Promise<UndoReport | undefined> {
    const { conversationLog } = this;
    const restores: OpenRestore[] = [];
    await recoverCalls(conversationLog, this.folders);
    for (const { folder, step } of conversationLog.openSteps(this.folders)) {
      if (step.kind !== "restore") continue;
      const isLogged = conversationLog.read().some(({ type, seq }) => type === step.event.type && seq >= step.seq);
      if (isLogged) folder.store.steps.end(step);
      else restores.push({ folder, step });
    }
    return this.#resume(restores, finish);
  }

  async run(way: "undo" | "redo", options: UndoOptions): Promise<UndoReport> {
    const resumed = await this.recover(!options.dryRun);
    // A user who repeats an interrupted undo or redo wants to finish it, not to start another one.
    if (resumed && (resumed.way === way || options.dryRun)) return resumed;
    const { parts, event, facts } = way === "undo" ? this.#prepareNextUndo(options) : this.#prepareRedo();
    const planned = parts.map((part) => ({
      ...part,
      plan: restorerOf(part.folder).plan(part.steps, toRawPathsIn(part.folder, facts.keep ?? [])),
    }));
    const waits = way === "undo" && planned.some((part) => listWaiting(part).length > 0);
    if (options.dryRun) {
      const diff = planned.map(({ folder, plan }) => this.#diffOf(plan, folder)).join("");
      return { ...facts, waits, ...describeOutcomes(planned.map((part) => ({ ...part, done: part.plan }))), diff };
    }

    if (event.type === "undo") event.waiting = recordWaiting(planned);
    const id = { conversation: this.conversationLog.id, seq: this.conversationLog.log.nextSeq };
    const count = planned.filter(({ plan }) => plan.changes.length > 0).length;
    // Save the restore plan of every folder before changing any, so that an interrupted undo can be finished later.
    const begun = planned.map((part) => ({
      ...part,
      saved: saveVersions(way, part),
      apply: restorerOf(part.folder).begin(part.plan, id, event, count),
    }));
    const outcomes = begun.map((part) => ({ ...part, done: part.apply() }));
    this.#log(event, outcomes);
    for (const { folder } of parts) folder.store.steps.end(id);
    return { ...facts, waits, ...describeOutcomes(outcomes) };
  }

  #resume(restores: OpenRestore[], finish: boolean): UndoReport | undefined {
    const [first] = restores;
    if (!first) return undefined;
    const { event, parts = 1 } = first.step;
    const end = (): void => {
      for (const { folder, step } of restores) folder.store.steps.end(step);
    };
    // Reins was killed before it had saved the restore plan of every folder, so no file was touched.
    if (restores.length < parts) {
      end();
      return undefined;
    }
    const facts = { way: event.type, message: messageOf(event, this.conversationLog.read()), resumed: true };
    const outcomes = restores.map(({ folder, step }) => ({
      folder,
      done: finish ? restorerOf(folder).resume(step) : { changes: folder.store.record(step.record), left: step.left },
    }));
    if (!finish) return { ...facts, ...describeOutcomes(outcomes), diff: "" };
    this.#log(event, outcomes);
    end();
    return { ...facts, uncovered: event.type === "undo" && event.uncovered, ...describeOutcomes(outcomes) };
  }

  /** Prepares an undo. If an earlier undo skipped open files that have since been closed, those are restored first. */
  #prepareNextUndo(options: UndoOptions): Prepared {
    const events = this.conversationLog.read();
    const mayFinish = options.from === undefined && options.only !== "conversation";
    const waiting = mayFinish ? findWaiting(events, this.folders) : undefined;
    if (!waiting) return this.#prepareUndo(options);
    const { undo, parts, stillOpen } = waiting;
    if (stillOpen.length > 0) {
      const stillWaiting = stillOpen.join(", ");
      if (!listEventsInEffect(events).some(startsTurn)) throw new UserError(reportTexts.stillWaiting(stillWaiting));
      const prepared = this.#prepareUndo(options);
      return { ...prepared, facts: { ...prepared.facts, stillWaiting } };
    }
    const range = { from: this.conversationLog.log.nextSeq, filesFrom: undo.filesFrom ?? undo.from };
    return {
      parts,
      event: { type: "undo", ...range, kept: [], finishes: true },
      facts: { way: "undo", message: messageOf(undo, events), finishes: true },
    };
  }

  #prepareUndo({ from, only, keep: picked }: UndoOptions): Prepared {
    const log = this.conversationLog.read();
    const events = listEventsInEffect(log);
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
    // What the user kept in an earlier undo of these steps stays kept, unless they choose again.
    const earlier = findKeptPaths(log);
    const keep = picked ?? [...new Set(recorded.flatMap(({ seq }) => earlier.get(seq) ?? []))];
    const choice = picked && { paths: picked, steps: recorded.map(({ seq }) => seq) };
    return {
      parts: byFolder(recorded, this.folders).map(({ folder, steps }) => ({
        folder,
        steps: steps.map((step) => ({ changes: changesIn([step], folder), byCommand: step.byCommand ?? false })),
      })),
      event: { type: "undo", ...range, kept: [], uncovered, keep: choice },
      facts: {
        way: "undo",
        message,
        midTurn,
        only,
        keep,
        uncovered,
        background,
        jobs: this.#listRunningJobs(events.filter(({ seq }) => seq >= start)),
        killed: recorded.some((step) => step.killed),
      },
    };
  }

  #listRunningJobs(events: Event[]): UndoReport["jobs"] {
    const started = new Set(events.map((event) => event.type === "result" && event.job));
    const running = [...this.jobs.byId].filter(([id, { exit }]) => started.has(id) && !exit);
    return running.map(([id, { line }]) => ({ id, line: this.conversationLog.log.mask(line) }));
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
        // These changes were recorded by an earlier undo, so restore them regardless of which program has the files
        // open now.
        const changes = (record ? folder.store.record(record) : []).map(
          (change): Change => ({ ...change, named: true }),
        );
        return { folder, steps: [{ changes, byCommand: true }] };
      }),
      event: { type: "redo", kept: [], of: undo.seq, restored: late && [] },
      facts: { way: "redo", message: messageOf(undo, events), late },
    };
  }

  #log(event: RestoreEvent, outcomes: Outcome[]): void {
    const { log } = this.conversationLog;
    const { files, left } = describeOutcomes(outcomes);
    const pathsLeft = (reason: LeftBecause): string[] => left.flatMap(({ path, why }) => (why === reason ? path : []));
    const chosen = new Set(pathsLeft("chosen"));
    const inUse = pathsLeft("inUse").slice(0, MAX_LOGGED_PATHS);
    const others = left.flatMap(({ path, why }) => (why === "inUse" ? [] : path));
    const kept = [...new Set([...chosen, ...event.kept, ...others])].slice(0, MAX_LOGGED_PATHS);
    const restored = files.flatMap(({ path, from }) => (from ? [from, path] : path)).slice(0, MAX_LOGGED_PATHS);
    if (event.type === "redo") return void log.append({ ...event, kept, restored: event.restored && restored });
    const added = outcomes.flatMap(({ folder, done }) => (folder.id && done.record ? [[folder.id, done.record]] : []));
    log.append({
      ...event,
      kept,
      chosen: chosen.size || undefined,
      inUse: inUse.length > 0 ? inUse : undefined,
      record: outcomes.find(({ folder }) => !folder.id)?.done.record,
      records: added.length > 0 ? Object.fromEntries(added) : undefined,
      restored: event.filesFrom === undefined ? undefined : restored,
    });
  }

  #diffOf({ changes, overwritten, disk, made }: Plan, folder: Folder): string {
    const read = (id: string, most: number): Buffer | undefined => made.get(id) ?? disk.read(id, most);
    return this.conversationLog.log.mask(diffOf([...changes, ...overwritten], folder, MAX_DIFF_LENGTH, read));
  }
}

const changesIn = (steps: EventOf<"changes">[], { store }: Folder): Change[] =>
  steps.flatMap(({ record }) => (record ? store.record(record) : []));

const isFollowedByTurn = (undo: Event, events: Event[]): boolean => (events.findLast(startsTurn)?.seq ?? 0) > undo.seq;

/**
 * The newest undo that was not redone. After later messages only files can be redone, so it must have changed files.
 */
function redoable(events: Event[]): EventOf<"undo"> | undefined {
  return listStandingUndos(events).findLast((undo) => undo.record || undo.records || !isFollowedByTurn(undo, events));
}

function messageOf(event: RestoreEvent, events: Event[]): string {
  const undo = event.type === "undo" ? event : redoable(events);
  return events.filter(startsTurn).findLast(({ seq }) => seq <= (undo?.filesFrom ?? undo?.from ?? 0))?.text ?? "";
}
