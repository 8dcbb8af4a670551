import width from "./width.ts";

// A fast replacement for Ink's renderer, which fills a grid of cells and is slow on a large screen. The bundle tries
// this first.

const COLUMN_MOVES = /\x1b\[\d+G/g;
const ERASE_TO_END = "\x1b[K";

interface Clip {
  x1?: number;
  x2?: number;
  y1?: number;
  y2?: number;
}

interface Write {
  type: "write";
  x: number;
  y: number;
  text: string;
  transformers: ((line: string, index: number) => string)[];
}

interface Frame {
  height: number;
  operations: (Write | { type: "clip"; clip: Clip } | { type: "unclip" })[];
}

interface Piece {
  x: number;
  text: string;
}

/**
 * Joins a frame's texts row by row. Returns undefined if texts overlap or are clipped at a side, so that Ink's renderer
 * is used.
 */
export function joinRows({ height, operations }: Frame): { output: string; height: number } | undefined {
  const rows = Array.from({ length: height }, (): Piece[] => []);
  const bands = [{ top: 0, bottom: height }];
  for (const operation of operations) {
    const { top, bottom } = bands.at(-1) ?? { top: 0, bottom: height };
    if (operation.type === "unclip") bands.pop();
    else if (operation.type === "clip") {
      const { x1, y1 = top, y2 = bottom } = operation.clip;
      if (x1 !== undefined) return undefined;
      bands.push({ top: Math.max(top, y1), bottom: Math.min(bottom, y2) });
    } else {
      const { x, y, text, transformers } = operation;
      const lines = text.split("\n");
      for (let index = Math.max(0, top - y); index < Math.min(lines.length, bottom - y); index++) {
        const line = transformers.reduce((sofar, transform) => transform(sofar, index), lines[index] ?? "");
        if (line) rows[y + index]?.push({ x, text: line });
      }
    }
  }
  const joined = rows.map(joinPieces);
  return joined.includes(undefined) ? undefined : { output: joined.join("\n"), height };
}

/** Each piece starts with a move to its column, which is shorter than the spaces before it. */
function joinPieces(pieces: Piece[]): string | undefined {
  let row = "";
  let end = 0;
  for (const { x, text } of pieces.sort((a, b) => a.x - b.x)) {
    if (x < end) return undefined;
    row += x === 0 ? text : moveToColumn(x) + text;
    end = x + width(text);
  }
  return row.trimEnd();
}

const moveToColumn = (x: number): string => `\x1b[${x + 1}G`;

/** Returns what turns the row on the screen into `next`. The equal pieces at its start are not written again. */
export function updateRow(previous: string, next: string): string {
  let kept = { length: 0, move: moveToColumn(0) };
  for (const { 0: move, index } of next.matchAll(COLUMN_MOVES)) {
    const length = index + move.length;
    if (!previous.startsWith(next.slice(0, length))) break;
    kept = { length, move };
  }
  return kept.move + ERASE_TO_END + next.slice(kept.length);
}
