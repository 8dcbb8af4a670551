import xterm from "@xterm/headless";
import fc from "fast-check";
import { expect, test } from "vitest";
import Output from "../../../node_modules/ink/build/output.js";
import { joinRows, updateRow } from "../../../src/frontends/tui/text/join-rows.ts";
import { bold, dim, inverse, plain, red } from "../../../src/frontends/tui/text/style.ts";

const COLUMNS = 90;
const ROWS = 8;

/** Every cell as a terminal shows it. */
async function cellsOf({ output }) {
  const terminal = new xterm.Terminal({ cols: COLUMNS, rows: ROWS, allowProposedApi: true, convertEol: true });
  await new Promise((parsed) => terminal.write(output, parsed));
  return Array.from({ length: ROWS * COLUMNS }, (_, i) => {
    const cell = terminal.buffer.active.getLine(Math.floor(i / COLUMNS)).getCell(i % COLUMNS);
    return [cell.getChars() || " ", cell.getFgColor(), cell.isBold(), cell.isDim(), cell.isInverse()].join();
  }).join("|");
}

const word = fc
  .tuple(fc.constantFrom("a", "two words", "中文", "│", "é", " ", ""), fc.constantFrom(plain, bold, dim, red, inverse))
  .map(([text, paint]) => paint(text));
const line = fc.array(word, { maxLength: 3 }).map((words) => words.join(""));
const write = fc.record({
  x: fc.constantFrom(0, 1, 30, 60),
  y: fc.integer({ min: -3, max: ROWS }),
  lines: fc.array(line, { minLength: 1, maxLength: 5 }),
  transformed: fc.boolean(),
  clip: fc.option(fc.record({ y1: fc.nat(ROWS), y2: fc.nat(ROWS + 2) })),
});

function frameOf(writes) {
  const frame = new Output({ width: COLUMNS, height: ROWS });
  for (const { x, y, lines, transformed, clip } of writes) {
    if (clip) frame.clip(clip);
    if (transformed) frame.write(x, y, ` ${"\n".repeat(lines.length - 1)}`, { transformers: [(_, row) => lines[row]] });
    else frame.write(x, y, lines.join("\n"), { transformers: [] });
    if (clip) frame.unclip();
  }
  return frame;
}

test("joined rows look exactly like Ink's own grid", async () => {
  let joinedFrames = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(write, { maxLength: 5 }), async (writes) => {
      const joined = joinRows(frameOf(writes));
      if (!joined) return;
      joinedFrames++;
      expect(await cellsOf(joined)).toBe(await cellsOf(frameOf(writes).get()));
    }),
    { seed: 19, numRuns: 200 },
  );
  expect(joinedFrames).toBeGreaterThan(120);
});

test("an updated row looks like the same row drawn afresh", async () => {
  const row = fc
    .tuple(line, line, line)
    .map((texts) => joinRows(frameOf(texts.map((text, i) => ({ x: i * 30, y: 0, lines: [text] })))).output.trimEnd());
  await fc.assert(
    fc.asyncProperty(row, row, fc.nat(2), async (previous, other, keptPieces) => {
      const piecesOf = (text) => text.split(/(?=\x1b\[\d+G)/);
      const isKept = (piece) => Number(/^\x1b\[(\d+)G/.exec(piece)?.[1] ?? 1) <= keptPieces * 30;
      const next = [...piecesOf(previous).filter(isKept), ...piecesOf(other).filter((piece) => !isKept(piece))].join(
        "",
      );
      expect(await cellsOf({ output: previous + updateRow(previous, next) })).toBe(await cellsOf({ output: next }));
    }),
    { seed: 23, numRuns: 100 },
  );
});

test("texts that overlap, or are clipped at a side, are left to Ink", () => {
  const at = (x, clip) => ({ x, y: 0, lines: ["abc"], clip });
  expect([joinRows(frameOf([at(0), at(1)])), joinRows(frameOf([at(0, { x1: 0, x2: 2 })]))]).toEqual([
    undefined,
    undefined,
  ]);
});
