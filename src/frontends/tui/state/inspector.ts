import type { Language, Phrase } from "../../../util/phrase.ts";
import { rowLine } from "../../../views/row-summary.ts";
import type { Row } from "../../../views/rows.ts";
import type { Trace } from "../../../views/trace.ts";
import { drawRows } from "../draw/trace-rows.ts";
import { Editor } from "../input/editor.ts";
import { type Key, moveOf } from "../input/keys.ts";
import { texts } from "../texts.ts";
import type { Panel } from "./panel.ts";

/** The state of the trace pane while it has keyboard focus. New rows still appear. */
export class Inspector implements Panel {
  readonly place = "trace";
  readonly filter = new Editor();
  readonly #searched = new WeakMap<Row, string>();
  typing = false;
  failuresOnly = false;
  #narrowed?: { key: string; rows: Row[] };
  #selected: number;
  /** The index after the last row in view. */
  #end = 0;
  #height = 10;

  constructor(
    private readonly trace: Trace,
    private readonly language: Language,
    private readonly actions: { open(row: Row): void; copy(row: Row): void; rewind(row: Row): void; close(): void },
  ) {
    this.#selected = trace.rows.length - 1;
  }

  get hint(): Phrase {
    return this.typing ? texts.filter : texts.inspector;
  }

  press(key: Key): void {
    const rows = this.#rows();
    const row = rows[this.#selected];
    const name = this.typing ? key.name : key.text || key.name;
    const by = this.typing && key.text ? undefined : moveOf(key, this.#height);
    if (by) this.#selected = Math.max(0, Math.min(this.#selected + by, rows.length - 1));
    else if (name === "escape" && (this.typing || this.filter.text || this.failuresOnly)) {
      this.filter.set("");
      this.typing = false;
      this.failuresOnly = false;
      this.#selected = row ? this.trace.rows.indexOf(row) : this.trace.rows.length - 1;
    } else if (name === "escape" || name === "ctrl+t" || name === "q") this.actions.close();
    else if (this.typing && name === "enter") this.typing = false;
    else if (this.typing || name === "f") {
      if (this.typing) this.filter.press(key);
      else this.failuresOnly = !this.failuresOnly;
      this.#selected = this.#rows().length - 1;
    } else if (name === "/") this.typing = true;
    else if (row && name === "enter") this.actions.open(row);
    else if (row && name === "c") this.actions.copy(row);
    else if (row && name === "r") this.actions.rewind(row);
  }

  /** Returns the visible lines, and the position of the selected row among all rows. */
  show(columns: number, height: number): { lines: string[]; selected: number; count: number } {
    const { language } = this;
    const rows = this.#rows();
    this.#height = height;
    this.#selected = Math.min(Math.max(this.#selected, 0), rows.length - 1);
    const look = { columns, language, now: Date.now(), selected: rows[this.#selected] };
    const draw = (end: number): ReturnType<typeof drawRows> => drawRows(rows, end, this.#height, look);
    // Scroll just enough to keep the selection visible, and keep the pane filled.
    this.#end = Math.min(Math.max(this.#end, this.#selected + 1), rows.length, this.#selected + this.#height);
    while (draw(this.#end).first > this.#selected && this.#end > 1) this.#end--;
    while (this.#end < rows.length && draw(this.#end + 1).first === 0) this.#end++;
    return { lines: draw(this.#end).lines, selected: this.#selected + 1, count: rows.length };
  }

  #rows(): Row[] {
    const { rows, open } = this.trace;
    const wanted = this.filter.text.toLowerCase().match(/\S+/g) ?? [];
    if (wanted.length === 0 && !this.failuresOnly) return rows;
    const key = `${rows.length} ${open.length} ${this.failuresOnly} ${wanted}`;
    const fits = (row: Row): boolean =>
      (!this.failuresOnly || (row.kind !== "retry" && ["failed", "denied", "cancelled"].includes(row.status))) &&
      wanted.every((word) => this.#textOf(row).includes(word));
    if (this.#narrowed?.key !== key) this.#narrowed = { key, rows: rows.filter(fits) };
    return this.#narrowed.rows;
  }

  /** Returns the text that the filter searches, which includes the row's details. */
  #textOf(row: Row): string {
    const text = this.#searched.get(row) ?? [rowLine(row, this.language), ...textsInside(row)].join("\n").toLowerCase();
    if (row.ms !== undefined) this.#searched.set(row, text);
    return text;
  }
}

function textsInside(row: Row): (string | undefined)[] {
  if (row.kind === "call") return [row.call.arguments, row.result?.text];
  return row.kind === "model" ? [row.reply?.text] : [];
}
