import type { LazyLine } from "../text/lines.ts";

export interface VisibleLines {
  lines: string[];
  /** How many lines are hidden above and below the visible part. */
  above: number;
  below: number;
}

/** The scroll position in a box whose text may be too long for it. */
export class LineWindow {
  /** The height at the last draw. */
  room = Infinity;
  #top = 0;
  #count = 0;

  get overflows(): boolean {
    return this.#count > this.room;
  }

  get isAtEnd(): boolean {
    return this.#top + this.room >= this.#count;
  }

  scroll(by: number): void {
    this.#top += by;
  }

  show(lines: LazyLine[], room: number): VisibleLines {
    this.room = room;
    this.#count = lines.length;
    this.#top = Math.max(0, Math.min(this.#top, lines.length - room));
    const end = this.#top + room;
    const shown = lines.slice(this.#top, end).map((line) => (typeof line === "string" ? line : line()));
    return { lines: shown, above: this.#top, below: Math.max(0, lines.length - end) };
  }
}
