import type { EventOf } from "../core/events.ts";
import { takeUndo } from "../core/undone.ts";
import { type Row, type RowOf, seqOf } from "./rows.ts";

/** Marks the trace's rows as undone, and removes the marks on a redo. */
export class UndoMarks {
  readonly #undos: EventOf<"undo">[] = [];

  /** Updates `rows`, and returns the row of the undo or redo itself. */
  apply(event: EventOf<"undo" | "redo">, rows: Row[]): RowOf<"undo"> {
    const turns = rows.filter((row) => row.kind === "turn").filter(({ message }) => !message.steering);
    const undo = event.type === "undo" ? this.#undo(event, rows, turns) : this.#redo(event, rows);
    const from = undo?.filesFrom ?? undo?.from ?? Infinity;
    const message = turns.findLast((turn) => turn.message.seq <= from)?.message.text ?? "";
    const chosen = event.type === "undo" ? (event.chosen ?? 0) : 0;
    const status = event.kept.length > chosen ? "failed" : "ok";
    return { kind: "undo", event, message, status, at: event.at, ms: 0 };
  }

  /** An undo of whole turns marks only their first rows. An undo from the middle of a turn marks each step. */
  #undo(undo: EventOf<"undo">, rows: Row[], turns: RowOf<"turn">[]): EventOf<"undo"> {
    this.#undos.push(undo);
    const isMidTurn = !turns.some(({ message }) => message.seq === undo.from);
    for (const row of rows) {
      const canBeMarked = isMidTurn ? row.kind !== "undo" : row.kind === "turn";
      if (canBeMarked && (seqOf(row) ?? 0) >= undo.from) row.undoneBy ??= undo;
    }
    return undo;
  }

  #redo(redo: EventOf<"redo">, rows: Row[]): EventOf<"undo"> | undefined {
    const undo = takeUndo(this.#undos, redo);
    // If the user sent messages after the undo, a redo restores only the files.
    if (!undo || redo.restored) return undo;
    for (const row of rows) if (row.undoneBy === undo) row.undoneBy = undefined;
    return undo;
  }
}
