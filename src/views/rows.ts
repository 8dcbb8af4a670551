import type { Call, Failure, Usage } from "../core/events/reply.ts";
import type { Status } from "../core/events/result.ts";
import type { CacheBreak, Event, EventOf } from "../core/events.ts";

export type RowStatus = Status | "queued" | "waiting" | "running" | "stale" | "unchecked";

interface Span {
  status: RowStatus;
  at: number;
  /** The step's duration in milliseconds. Absent while the step is running. */
  ms?: number;
  /** The undo event that reverted this row. Set on a turn, or on its steps if only part of the turn was undone. */
  undoneBy?: Event;
  /** The subagent that ran this step. */
  within?: Subagent;
  /** The subagent that this step started. The subagent's steps follow this row. */
  subagent?: Subagent;
}

interface Subagent {
  agent: string;
  /** The subagent's number within its turn, starting at 1. */
  number: number;
  steps: number;
  input: number;
  output: number;
}

export interface Totals {
  steps: number;
  ms: Record<"model" | "call" | "approval" | "retry", number>;
  input: number;
  cached: number;
  output: number;
  files: Set<string>;
}

interface Bodies {
  turn: { number: number; message: EventOf<"user">; totals: Totals };
  model: {
    step: number;
    request: EventOf<"request">;
    /** The events that were added to the prompt since the previous request. */
    sent: Event[];
    reply?: EventOf<"reply">;
    usage?: Usage;
    failure?: Failure;
    cacheMiss?: CacheBreak | "expired" | "endpoint";
  };
  call: {
    call: Call;
    target: string;
    decision?: EventOf<"decision">;
    result?: EventOf<"result">;
    changes?: EventOf<"changes">;
  };
  approval: { call: Call; target: string; decision?: EventOf<"decision"> };
  /** `call` is the tool call that triggered the hook. */
  hook: { event: EventOf<"hook">; call?: Call; result?: EventOf<"hookResult">; changes?: EventOf<"changes"> };
  rehearsal: { event: EventOf<"rehearsal">; call: Call };
  review: { event: EventOf<"review"> };
  retry: { event: EventOf<"retry"> };
  compaction: { event: EventOf<"compaction"> };
  undo: { event: EventOf<"undo" | "redo">; message: string };
  end: { event: EventOf<"ended">; totals: Totals; receipt?: EventOf<"receipt"> };
  /** A receipt that `/verify` produced outside a turn. */
  receipt: { event: EventOf<"receipt"> };
}

/** Maps a receipt's verdict to the status of the trace row that ends its turn. */
export const VERDICT_STATUS = { passed: "ok", failed: "failed", stale: "stale", unchecked: "unchecked" } as const;

export type RowOf<Kind extends keyof Bodies> = Span & Bodies[Kind] & { kind: Kind };
export type Row = { [Kind in keyof Bodies]: RowOf<Kind> }[keyof Bodies];

/** Groups the trace rows by turn. */
export function byTurn(rows: Row[]): Row[][] {
  const groups: Row[][] = [];
  for (const [i, row] of rows.entries()) {
    const begins = i === 0 || rows[i - 1]?.kind === "end" || (row.kind === "turn" && !row.message.steering);
    if (begins) groups.push([]);
    groups.at(-1)?.push(row);
  }
  return groups;
}

/** Whether this row is the call or hook that caused a `changes` event. */
export const isCauseOf = (row: Row, { of }: EventOf<"changes">): row is RowOf<"call"> | RowOf<"hook"> =>
  (row.kind === "call" && row.decision?.seq === of) || (row.kind === "hook" && row.event.seq === of);

/** The sequence number of the row's event. Undefined for a call that failed before its permission check. */
export function seqOf(row: Row): number | undefined {
  if (row.kind === "turn") return row.message.seq;
  if (row.kind === "model") return row.request.seq;
  if (row.kind === "call") return (row.decision ?? row.result)?.seq;
  return row.kind === "approval" ? row.decision?.seq : row.event.seq;
}

/** The first event to undo in order to rewind to just before a row. A subagent's steps are only undone together. */
export function rewindPoint(row: Row, rows: Row[]): number | undefined {
  if (row.kind === "end" || row.kind === "receipt" || row.kind === "undo") return undefined;
  const parent = row.within && rows.find(({ subagent }) => subagent === row.within);
  if (parent) return rewindPoint(parent, rows);
  const call = "call" in row ? row.call : undefined;
  if (!call) return seqOf(row);
  // Rewinding to a reply's first call removes the reply too, because the rest of it is not worth keeping.
  const step = rows.find((each) => each.kind === "model" && each.reply?.calls[0] === call);
  const own = step ? [step] : rows.filter((each) => "call" in each && each.call === call);
  const seqs = own.flatMap((each) => seqOf(each) ?? []);
  return seqs.length > 0 ? Math.min(...seqs) : undefined;
}

export const noTotals = (): Totals => ({
  steps: 0,
  ms: { model: 0, call: 0, approval: 0, retry: 0 },
  input: 0,
  cached: 0,
  output: 0,
  files: new Set(),
});

/**
 * Merges two `changes` events. A call has several `changes` events if it worked in several folders, or continued in the
 * background.
 */
export const joinChanges = (first: EventOf<"changes">, next: EventOf<"changes">): EventOf<"changes"> => ({
  ...first,
  ...next,
  files: [...first.files, ...next.files],
  total: first.total + next.total,
  diff: (first.diff ?? "") + (next.diff ?? "") || undefined,
});
