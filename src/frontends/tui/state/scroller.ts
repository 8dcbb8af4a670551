/** Blocks of lines, each drawn only when it comes into view. */
export interface Blocks {
  count: number;
  linesOf(index: number): string[];
}

export interface Position {
  block: number;
  line: number;
}

/**
 * A scrolling window over blocks of lines. Drawing time depends on its height, and not on the amount of hidden text.
 */
export class Scroller {
  #blocks: Blocks = { count: 0, linesOf: () => [] };
  /** The height at the last layout. */
  height = 1;

  /** `top` is absent while the window follows new output. If it is set, the window does not move as lines are added. */
  constructor(public top?: Position) {}

  /** How far the window is scrolled, from 0 to 1. */
  get progress(): number {
    return this.top ? this.top.block / Math.max(1, this.#blocks.count) : 1;
  }

  /**
   * Returns up to `most` lines, starting at `top`, or the last lines if `top` is not set. They may be more than fit in
   * the window.
   */
  view(blocks: Blocks, most: number): string[] {
    this.#blocks = blocks;
    if (this.top && this.top.block >= blocks.count) this.top = undefined;
    const { block, line } = this.top ?? this.#move({ block: blocks.count, line: 0 }, -most);
    const lines: string[] = [];
    for (let i = block; i < blocks.count && lines.length < most; i++) {
      const all = blocks.linesOf(i);
      const from = i === block ? Math.min(line, Math.max(0, all.length - 1)) : 0;
      lines.push(...all.slice(from, from + most - lines.length));
    }
    return lines;
  }

  /** Scrolls to a line, leaving `before` lines visible above it. */
  show(position: Position, before: number): void {
    this.top = position;
    this.scroll(-before);
  }

  scroll(lines: number): void {
    const last = this.#lastTop();
    const top = this.#move(this.top ?? last, lines);
    this.top = (top.block - last.block || top.line - last.line) >= 0 ? undefined : top;
  }

  #lastTop(): Position {
    return this.#move({ block: this.#blocks.count, line: 0 }, -this.height);
  }

  #move(from: Position, by: number): Position {
    const { count, linesOf } = this.#blocks;
    let block = Math.min(from.block, count);
    let line = from.line + by;
    while (line < 0 && block > 0) line += linesOf(--block).length;
    while (block < count && line >= linesOf(block).length) line -= linesOf(block++).length;
    return { block, line: Math.max(0, line) };
  }
}
