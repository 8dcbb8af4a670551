import { diffWordsWithSpace } from "diff";
import { showHidden } from "../../../util/format.ts";
import type { DiffLine } from "../../../views/diff.ts";
import { highlight, highlighter } from "../text/highlight.ts";
import { clean, hang, type LazyLine, mark } from "../text/lines.ts";
import { bold, dim, green, inverse, red } from "../text/style.ts";

const MAX_COMPARED_LENGTH = 400;
/** Lines are highlighted in groups, so that multi-line comments and strings are recognised. */
const COLOURED_AT_ONCE = 100;

const coloured = new WeakMap<DiffLine, string>();

/**
 * Draws only the line at `index`, so that a long diff stays cheap. Removed lines are red. Added lines are green.
 * `isDetailed` adds what is slow to compute: the syntax colours and the marks on changed words.
 */
export function drawDiffLine(lines: DiffLine[], index: number, columns: number, isDetailed = true): string[] {
  const line = lines[index];
  if (!line || line.kind === "gap") return [dim("   ⋮")];
  if (line.kind === "file") return [...(index > 0 ? [""] : []), ...hang("", bold(shown(line.text)), columns)];
  const number = String(line.number).padStart(4);
  if (line.kind === " ")
    return hang(`${dim(number)}   `, dim((isDetailed && colouredAt(lines, index)) || shown(line.text)), columns);
  const paint = line.kind === "+" ? green : red;
  const partner = isDetailed ? partnerOf(lines, index) : undefined;
  const changed = partner === undefined ? [] : changedWords(shown(partner), shown(line.text));
  // Skip syntax colours on a line with changed words, because they would turn the highlight blue or purple.
  const syntax = isDetailed && line.kind === "+" && changed.length === 0 && colouredAt(lines, index);
  const marked = mark(paint(syntax || shown(line.text)), changed, inverse);
  const gutter = paint(`${number} ${bold(line.kind)}`);
  // A solid margin in the terminal's own green has enough contrast in light and dark themes alike.
  return hang(`${line.kind === "+" ? inverse(gutter) : gutter} `, marked, columns);
}

/** Like `drawDiffLine`, for a caller that must count the rows of a whole diff. A row gets its details when it is shown. */
export function deferDiffLine(lines: DiffLine[], index: number, columns: number): LazyLine[] {
  const simple = drawDiffLine(lines, index, columns, false);
  let detailed: string[] | undefined;
  return simple.map((row, i) => () => {
    detailed ??= drawDiffLine(lines, index, columns);
    // Colours can move a line break. The simple rows are then kept, so that no text is lost.
    return detailed.length === simple.length ? (detailed[i] ?? row) : row;
  });
}

const shown = (text: string): string => clean(showHidden(text));

/** Returns the line at `index` with syntax colours, or undefined if the language is unknown. */
function colouredAt(lines: DiffLine[], index: number): string | undefined {
  const line = lines[index] as DiffLine;
  if (!coloured.has(line)) {
    const isCode = (at: number): boolean => "number" in (lines[at] ?? {});
    const first = index - (index % COLOURED_AT_ONCE);
    let start = index;
    let end = index;
    while (start > first && isCode(start - 1)) start--;
    while (end < first + COLOURED_AT_ONCE && isCode(end)) end++;
    colour(lines.slice(start, end));
  }
  return coloured.get(line) || undefined;
}

function colour(hunk: DiffLine[]): void {
  const lines = hunk.flatMap((line) => ("number" in line && line.kind !== "-" ? line : []));
  const code = lines.map(({ text }) => shown(text)).join("\n");
  const painted = highlight(code, lines[0]?.path.split(/[./]/).at(-1));
  if (!highlighter.lowlight) return;
  const texts = painted === code ? [] : painted.split("\n");
  for (const [i, line] of lines.entries()) coloured.set(line, texts[i] ?? "");
}

/** The matching old or new line, if the same number of lines were removed and added. */
function partnerOf(lines: DiffLine[], index: number): string | undefined {
  const runFrom = (start: number, step: number, kind: string): number => {
    let length = 0;
    while (length < 50 && lines[start + length * step]?.kind === kind) length++;
    return length;
  };
  const kind = lines[index]?.kind ?? " ";
  if (kind === " ") return undefined;
  const step = kind === "-" ? 1 : -1;
  const ahead = runFrom(index, step, kind);
  const own = ahead + runFrom(index - step, -step, kind);
  const opposite = runFrom(index + ahead * step, step, kind === "-" ? "+" : "-");
  if (opposite !== own) return undefined;
  const partner = lines[index + own * step];
  return partner && "text" in partner ? partner.text : undefined;
}

/** The ranges of `text` that are not in `other`. Empty if nearly all of the text differs. */
function changedWords(other: string, text: string): [number, number][] {
  if (other.length + text.length > 2 * MAX_COMPARED_LENGTH) return [];
  const parts = diffWordsWithSpace(other, text).filter(({ removed }) => !removed);
  const common = parts.reduce((sum, { added, value }) => sum + (added ? 0 : value.trim().length), 0);
  if (common < text.trim().length / 4) return [];
  let offset = 0;
  return parts.flatMap(({ added, value }): [number, number][] => {
    offset += value.length;
    return added ? [[offset - value.length, offset]] : [];
  });
}
