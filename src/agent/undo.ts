import { join } from "node:path";
import { type ChangedFile, type Event, type EventOf, startsTurn } from "../core/events.ts";
import { inEffect } from "../core/history.ts";
import { changedFiles, diffOf, netChanges } from "../host/snapshots/describe.ts";
import { type Restoration, Restorer } from "../host/snapshots/restore.ts";
import { type Change, readable } from "../host/snapshots/store.ts";
import { UserError } from "../i18n/phrase.ts";
import { stored } from "../i18n/stored.ts";
import type { Reversal } from "../views/reversal.ts";
import type { ConversationLog } from "./conversation-log.ts";
import type { Services } from "./services.ts";

const LONGEST_DIFF = 2_000_000;

/** Takes one conversation's turns back, and puts them back again. */
export class Undo {
  readonly #restorer: Restorer;

  constructor(
    private readonly services: Services,
    private readonly record: ConversationLog,
  ) {
    this.#restorer = new Restorer(services.settings.workspace, services.snapshots);
  }

  turns(): EventOf<"user">[] {
    return inEffect(this.record.read()).filter(startsTurn);
  }

  preview(from?: number): Reversal {
    const { plan, describe } = this.#prepare(from);
    return describe(plan);
  }

  undo(from?: number): Reversal {
    const { turn, plan, describe } = this.#prepare(from);
    // Saved first: an undo that could not be undone must not happen.
    const record = plan.changes.length > 0 ? this.services.snapshots.saveRecord(plan.changes) : undefined;
    const done = describe(this.#restorer.apply(plan));
    const uncovered = done.uncovered || undefined;
    this.record.log.append({ type: "undo", from: turn.seq, kept: done.kept, record, uncovered });
    return done;
  }

  redo(): Reversal {
    const events = this.record.read();
    const undos: EventOf<"undo">[] = [];
    for (const event of events) {
      if (event.type === "undo") undos.push(event);
      else if (event.type === "redo") undos.pop();
      else if (startsTurn(event)) undos.length = 0;
    }
    const last = undos.at(-1);
    if (!last) throw new UserError(stored.nothingToRedo);
    const plan = this.#restorer.plan(last.record ? this.services.snapshots.record(last.record) : []);
    const { changes, kept } = this.#restorer.apply(plan);
    this.record.log.append({ type: "redo", kept });
    return {
      message: events.filter(startsTurn).find(({ seq }) => seq === last.from)?.text ?? "",
      files: changedFiles(changes),
      kept,
    };
  }

  diff(): { files: ChangedFile[]; diff: string } {
    const { snapshots, isPrivate, settings } = this.services;
    const changes = netChanges(this.#recordsIn(inEffect(this.record.read())));
    const shown = changes.filter(({ path }) => !isPrivate(join(settings.workspace, readable(path))));
    const files = changedFiles(changes).filter(({ path }, i, all) => path !== all[i - 1]?.path);
    return this.record.log.mask({ files, diff: diffOf(shown, snapshots, LONGEST_DIFF) });
  }

  #prepare(from?: number): { turn: Event; plan: Restoration; describe(done: Restoration): Reversal } {
    const events = inEffect(this.record.read());
    const turn = events.filter(startsTurn).findLast(({ seq }) => seq === (from ?? seq));
    if (!turn) throw new UserError(stored.nothingToUndo);
    const steps = events.filter((event) => event.type === "changes").filter(({ seq }) => seq > turn.seq);
    const commanded = new Set(
      this.#recordsIn(steps.filter(({ byCommand }) => byCommand)).map(({ path }) => readable(path)),
    );
    const later = events.filter((event) => event.type === "user").filter(({ seq }) => seq > turn.seq);
    const next = later.find(startsTurn)?.seq ?? Infinity;
    const said = [turn, ...later.filter(({ seq, text }) => seq < next && text)];
    return {
      turn,
      plan: this.#restorer.plan(this.#recordsIn(steps)),
      describe: ({ changes, kept }) => ({
        message: said.map(({ text }) => text).join("\n"),
        files: changedFiles(changes).map((file) => ({ ...file, byCommand: commanded.has(file.path) })),
        kept,
        headMoved: steps.some(({ headMoved }) => headMoved),
        uncovered: steps.some(({ uncovered }) => uncovered),
      }),
    };
  }

  #recordsIn(events: Event[]): Change[] {
    const { snapshots } = this.services;
    return events.flatMap((event) => (event.type === "changes" && event.record ? snapshots.record(event.record) : []));
  }
}
