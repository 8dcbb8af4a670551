import { showHidden } from "../../../util/format.ts";
import { graphemes } from "../text/lines.ts";
import { cyan } from "../text/style.ts";
import width from "../text/width.ts";
import { CHIP, type Editor, lineEnd, lineStart } from "./editor.ts";

interface Row {
  text: string;
  /** Each place in the row where the caret can be: its offset in the text and its column. */
  stops: { offset: number; x: number }[];
}

function show(grapheme: string, hidden: boolean): string {
  if (grapheme === "\n") return "";
  if (hidden) return "•";
  if (grapheme === "\t") return "  ";
  return width(grapheme) > 0 ? grapheme : showHidden(grapheme);
}

/** Lays out the caret's line and `around` lines on each side of it, so that a long text is as quick as a short one. */
function layOut(editor: Editor, around: number, hidden: boolean): Row[] {
  const { text, caret, columns } = editor;
  let start = lineStart(editor, caret);
  let end = lineEnd(editor, caret);
  for (let i = 0; i < around; i++) {
    start = lineStart(editor, Math.max(0, start - 1));
    end = lineEnd(editor, end + 1);
  }
  const rows: Row[] = [];
  let row: Row = { text: "", stops: [] };
  let offset = start;
  let x = 0;
  const endRow = (): void => {
    rows.push(row);
    row = { text: "", stops: [] };
    x = 0;
  };
  for (const grapheme of [...graphemes(text.slice(start, end)), "\n"]) {
    const shown = show(grapheme, hidden);
    const size = width(shown);
    if (x + Math.max(1, size) > columns) endRow();
    row.stops.push({ offset, x });
    row.text += shown;
    x += size;
    offset += grapheme.length;
    if (grapheme === "\n") endRow();
  }
  return rows;
}

function locate(rows: Row[], caret: number): { x: number; y: number } {
  const y = rows.findLastIndex(({ stops }) => (stops[0]?.offset ?? Infinity) <= caret);
  return { x: rows[y]?.stops.findLast(({ offset }) => offset <= caret)?.x ?? 0, y };
}

/** Draws at most `height` rows around the caret. Also returns the cursor position, where an input method opens. */
export function drawEditor(
  editor: Editor,
  columns: number,
  height: number,
  hidden = false,
): { lines: string[]; cursor: { x: number; y: number } } {
  const { caret, chips } = editor;
  editor.columns = columns;
  const rows = layOut(editor, height, hidden);
  const { x, y } = locate(rows, caret);
  const first = Math.max(0, y - height + 1);
  const lines = rows
    .slice(first, first + height)
    .map((row) => row.text.replace(CHIP, (label) => (chips.has(label) ? cyan(label) : label)));
  return { lines, cursor: { x, y: y - first } };
}

/** Moves the caret a row up or down. Returns false at the first or the last row. */
export function moveByRow(editor: Editor, by: number): boolean {
  const rows = layOut(editor, Math.abs(by), false);
  const { x, y } = locate(rows, editor.caret);
  const stop = rows[y + by]?.stops.findLast((each) => each.x <= x);
  if (stop) editor.caret = stop.offset;
  return stop !== undefined;
}
