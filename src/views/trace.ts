import { isUsersFile, joinRenames } from "../core/events/changes.ts";
import type { Failure, Usage } from "../core/events/reply.ts";
import type { Status } from "../core/events/result.ts";
import type { Event, EventOf } from "../core/events.ts";
import { cacheMissOf } from "./cache-miss.ts";
import { targetOf } from "./calls.ts";
import { isCauseOf, joinChanges, noTotals, type Row, type RowOf, VERDICT_STATUS } from "./rows.ts";
import { UndoMarks } from "./trace-undo.ts";

const SENT: Event["type"][] = ["setup", "user", "note", "review", "result", "compaction", "undo", "redo"];
const END_STATUS = { done: "ok", limit: "failed", error: "failed", interrupted: "cancelled" } as const;
const HOOK_STATUS = { ok: "ok", objected: "failed", failed: "failed", cancelled: "cancelled" } as const;

/** Builds the trace's rows from events. Live, resumed, printed and exported traces all use it. */
export class Trace {
  rows: Row[] = [];
  /** The rows that have not finished, oldest first. */
  open: Row[] = [];
  totals = noTotals();
  #finished: Row[] = [];
  #sent: Event[] = [];
  #turns = 0;
  #turnAt = 0;
  #now = 0;
  #countedTo = 0;
  readonly #undoMarks = new UndoMarks();
  #lastReply?: EventOf<"reply">;
  #turn?: Row;
  #receipt?: EventOf<"receipt">;
  /** The trace of each subagent of this turn, by the row that started it. */
  readonly #children = new Map<Row, Trace>();

  static of(events: readonly Event[]): Trace {
    const trace = new Trace();
    for (const event of events) trace.apply(event);
    return trace;
  }

  /** Returns the rows that this event finished. */
  apply(event: Event): Row[] {
    this.#finished = [];
    this.#now = event.at;
    if (SENT.includes(event.type)) this.#sent.push(event);
    if (event.type === "user") this.#onUser(event);
    else if (event.type === "request") this.#onRequest(event);
    else if (event.type === "retry") this.#onRetry(event);
    else if (event.type === "reply") this.#onReply(event);
    else if (event.type === "asked" || event.type === "decision" || event.type === "result") this.#onCall(event);
    else if (event.type === "rehearsal") this.#onRehearsal(event);
    else if (event.type === "review") this.#add({ kind: "review", event, status: "ok", at: event.at, ms: 0 });
    else if (event.type === "hook") this.#onHook(event);
    else if (event.type === "hookResult") this.#onHookResult(event);
    else if (event.type === "child") this.#onChild(event);
    else if (event.type === "changes") this.#onChanges(event);
    else if (event.type === "compaction") this.#onCompaction(event);
    else if (event.type === "notice" && event.about === "notCompacted") this.#onNoSummary(event);
    else if (event.type === "undo" || event.type === "redo") this.#add(this.#undoMarks.apply(event, this.rows));
    else if (event.type === "receipt") this.#onReceipt(event);
    else if (event.type === "ended") this.#onEnded(event);
    return this.#finished;
  }

  /** Like `open`, but includes the rows of subagents. */
  get allOpen(): Row[] {
    return [...this.open, ...[...this.#children.values()].flatMap(({ open }) => open)];
  }

  /** Frees finished rows. For a listener that prints each row when it finishes and does not need it again. */
  forget(): void {
    this.rows = [...this.open];
    for (const child of this.#children.values()) child.forget();
  }

  /** Marks all rows that are still running as ended. */
  abandon(at: number): void {
    for (const row of this.open) this.#finish(row, "cancelled", row.status === "queued" ? 0 : at - row.at);
    for (const child of this.#children.values()) child.abandon(at);
    this.#children.clear();
  }

  /** The receipt of the last turn, until something else happens. */
  get receipt(): EventOf<"receipt"> | undefined {
    const last = this.rows.at(-1);
    if (last?.kind === "receipt") return last.event;
    return last?.kind === "end" ? last.receipt : undefined;
  }

  #onUser(message: EventOf<"user">): void {
    // A message in the middle of a turn that has text only for the model, and none from the user, gets no row.
    if (message.steering && !message.text && message.brief && this.#turnAt > 0) return;
    if (!message.steering) {
      for (const row of this.open) this.#finish(row, "cancelled", 0);
      this.#turns++;
    }
    if (!message.steering || this.#turnAt === 0) {
      this.totals = noTotals();
      this.#turnAt = message.at;
      this.#countedTo = message.at;
    }
    this.#turn = {
      kind: "turn",
      number: this.#turns,
      message,
      totals: this.totals,
      status: "ok",
      at: message.at,
      ms: 0,
    };
    this.#add(this.#turn);
  }

  #onRequest(request: EventOf<"request">): void {
    const wait = this.#openRow("retry");
    if (wait) this.#finish(wait, "failed", request.at - wait.at);
    const sent = request.summary ? [] : this.#sent.slice();
    this.#add({ kind: "model", step: this.totals.steps + 1, request, sent, status: "running", at: request.at });
  }

  #onRetry(event: EventOf<"retry">): void {
    this.#failRequest(event);
    this.#add({ kind: "retry", event, status: "running", at: event.at });
  }

  #onReply(reply: EventOf<"reply">): void {
    const row = this.#openRow("model");
    if (row) {
      Object.assign(row, { reply, usage: reply.usage, cacheMiss: cacheMissOf(row.request, reply, this.#lastReply) });
      this.#finish(row, reply.cut === "interrupted" ? "cancelled" : "ok", reply.at - row.at);
      this.totals.steps++;
    }
    for (const call of reply.calls)
      this.#add({ kind: "call", call, target: targetOf(call), status: "queued", at: reply.at });
    if (reply.bySkill) return;
    this.#count(reply.usage);
    this.#lastReply = reply;
    this.#sent = [];
  }

  #onCall(event: EventOf<"asked" | "decision" | "result">): void {
    const row = this.#openCall(event.call);
    if (!row) return;
    const asked = this.open.find(
      (each): each is RowOf<"approval"> => each.kind === "approval" && each.call === row.call,
    );
    if (event.type === "asked") {
      row.status = "waiting";
      this.#add({ kind: "approval", call: row.call, target: row.target, status: "waiting", at: event.at }, row);
    } else if (event.type === "decision") {
      if (asked)
        this.#finish(Object.assign(asked, { decision: event }), event.allowed ? "ok" : "denied", event.at - asked.at);
      Object.assign(row, { decision: event, status: "running", at: event.at, target: event.command ?? row.target });
    } else {
      if (asked) this.#finish(asked, "cancelled", event.at - asked.at);
      // If Reins was killed, the subagent's last event is the best estimate of when it stopped.
      const child = this.#children.get(row);
      const ms = event.ms ?? (child ? child.#now - row.at : 0);
      this.#finish(Object.assign(row, { result: event }), event.status, ms);
    }
  }

  #onRehearsal(event: EventOf<"rehearsal">): void {
    const { at, ms, exitCode } = event;
    const owner = this.#openCall(event.call);
    const status = exitCode === 0 ? "ok" : "failed";
    if (owner) this.#add({ kind: "rehearsal", event, call: owner.call, status, at: at - ms, ms }, owner);
  }

  #onHook(event: EventOf<"hook">): void {
    const owner = this.#openCall(event.call);
    this.#add({ kind: "hook", event, call: owner?.call, status: "running", at: event.at }, owner);
  }

  #onHookResult(result: EventOf<"hookResult">): void {
    const row = this.#openRow("hook");
    if (row) this.#finish(Object.assign(row, { result }), HOOK_STATUS[result.status] ?? "failed", result.at - row.at);
  }

  #onChild({ agent, call, event }: EventOf<"child">): void {
    const parent = call === undefined ? this.#turn : this.#openCall(call);
    if (!parent) return;
    const child = this.#children.get(parent) ?? new Trace();
    this.#children.set(parent, child);
    parent.subagent ??= { agent, number: this.#children.size, steps: 0, input: 0, output: 0 };
    const { subagent } = parent;
    const isStep = ({ kind }: Row): boolean => kind !== "turn" && kind !== "end";
    this.#finished = child.apply(event).filter(isStep);
    const steps = child.rows.filter(isStep);
    const known = steps.filter(({ within }) => within);
    for (const row of steps) row.within = subagent;
    const start = known[0] ? this.rows.lastIndexOf(known[0]) : -1;
    if (start >= 0) this.rows.splice(start, known.length, ...steps);
    else this.rows.splice(this.#endOf(parent), 0, ...steps);

    const usage = event.type === "reply" || event.type === "compaction" ? event.usage : undefined;
    if (event.type === "reply") subagent.steps++;
    subagent.input += usage?.input ?? 0;
    subagent.output += usage?.output ?? 0;
    this.#count(usage ?? {});
    // A subagent that the user started has no tool call, so its time is counted here.
    if (call === undefined && event.type !== "ended") this.totals.ms.model = child.totals.ms.model;
  }

  /** The index that follows a row and all the rows nested under it. */
  #endOf(owner: Row): number {
    const isUnder = (row: Row | undefined): boolean =>
      row !== undefined &&
      ((row.within !== undefined && row.within === owner.subagent) ||
        ("call" in row && "call" in owner && row.call === owner.call));
    let end = this.rows.lastIndexOf(owner) + 1;
    while (isUnder(this.rows[end])) end++;
    return end;
  }

  #openCall(id: string | undefined): RowOf<"call"> | undefined {
    return this.open.find((row): row is RowOf<"call"> => row.kind === "call" && row.call.id === id);
  }

  #onChanges(changes: EventOf<"changes">): void {
    const row = this.rows.findLast((each) => isCauseOf(each, changes));
    if (row) row.changes = row.changes ? joinChanges(row.changes, changes) : changes;
    for (const { path, from } of joinRenames(changes.files).filter(isUsersFile)) {
      if (from !== undefined) this.totals.files.delete(from);
      this.totals.files.add(path);
    }
    // The log names only the first files. For the rest, only the count is known.
    for (let i = 0; i < (changes.unlisted ?? changes.total - changes.files.length); i++)
      this.totals.files.add(`\0${i}`);
  }

  #onCompaction(event: EventOf<"compaction">): void {
    const summary = this.#openRow("model");
    if (summary)
      this.#finish(
        Object.assign(summary, { usage: event.usage, failure: event.failure }),
        event.summary ? "ok" : "failed",
        event.at - summary.at,
      );
    this.#count(event.usage ?? {});
    this.#add({ kind: "compaction", event, status: "ok", at: event.at, ms: 0 });
  }

  #onNoSummary({ failure, at }: { failure?: Failure; at: number }): void {
    if (failure) this.#failRequest({ failure, at });
    this.abandon(at);
  }

  #onReceipt(event: EventOf<"receipt">): void {
    if (this.#turnAt > 0) this.#receipt = event;
    else this.#add({ kind: "receipt", event, status: VERDICT_STATUS[event.verdict], at: event.at, ms: 0 });
  }

  #onEnded(event: EventOf<"ended">): void {
    if (event.reason === "error") this.#failRequest(event);
    this.abandon(event.at);
    const at = this.#turnAt || event.at;
    const receipt = this.#receipt;
    this.#receipt = undefined;
    this.#add({
      kind: "end",
      event,
      totals: this.totals,
      receipt,
      status:
        receipt && event.reason === "done" ? VERDICT_STATUS[receipt.verdict] : (END_STATUS[event.reason] ?? "failed"),
      at,
      ms: event.at - at,
    });
    this.totals = noTotals();
    this.#turnAt = 0;
  }

  #failRequest({ failure, at }: Pick<EventOf<"retry">, "failure" | "at">): void {
    const row = this.#openRow("model");
    if (row) this.#finish(Object.assign(row, { failure }), "failed", at - row.at);
  }

  #openRow<Kind extends Row["kind"]>(kind: Kind): RowOf<Kind> | undefined {
    return this.open.findLast((row) => row.kind === kind) as RowOf<Kind> | undefined;
  }

  #add(row: Row, owner?: Row): void {
    this.rows.splice(owner ? this.#endOf(owner) : this.rows.length, 0, row);
    (row.ms === undefined ? this.open : this.#finished).push(row);
  }

  #finish(row: Row, status: Status, ms: number): void {
    Object.assign(row, { status, ms });
    const kind = row.kind === "hook" ? "call" : row.kind;
    if (kind === "model" || kind === "call" || kind === "approval" || kind === "retry")
      this.totals.ms[kind] += this.#newTime(row.at, row.at + ms);
    this.open = this.open.filter((other) => other !== row);
    this.#finished.push(row);
  }

  /**
   * Returns the part of a time span that has not been counted yet. Calls can overlap with each other and with
   * approvals.
   */
  #newTime(from: number, to: number): number {
    const start = Math.max(from, this.#countedTo);
    this.#countedTo = Math.max(this.#countedTo, Math.min(to, this.#now));
    return Math.max(0, this.#countedTo - start);
  }

  #count({ input = 0, cached = 0, output = 0 }: Usage): void {
    this.totals.input += input;
    this.totals.cached += cached;
    this.totals.output += output;
  }
}
