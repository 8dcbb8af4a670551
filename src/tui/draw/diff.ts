import { diffWordsWithSpace } from "diff";
import { showHidden } from "../../views/card.ts";
import type { DiffLine } from "../../views/diff.ts";
import { clean, hang } from "../text/lines.ts";
import { bold, dim, green, inverse, plain, red } from "../text/style.ts";

const LONGEST_COMPARED = 400;
const PAINTS = { "+": green, "-": red, " ": plain };

/** Draws the line at `index`, so that a long diff costs only what is in view. */
export function drawDiffLine(lines: DiffLine[], index: number, columns: number): string[] {
  const line = lines[index];
  if (!line || line.kind === "gap") return [dim("   ⋮")];
  if (line.kind === "file") return [...(index > 0 ? [""] : []), ...hang("", bold(shown(line.text)), columns)];
  const paint = PAINTS[line.kind];
  const partner = partnerOf(lines, index);
  const text = partner === undefined ? shown(line.text) : markWords(shown(partner), shown(line.text));
  return hang(`${dim(String(line.number).padStart(4))} ${paint(line.kind)} `, paint(text), columns);
}

const shown = (text: string): string => clean(showHidden(text));

/** The line that this one replaces, or is replaced by, where as many lines went out as came in. */
function partnerOf(lines: DiffLine[], index: number): string | undefined {
  const runFrom = (start: number, step: number, kind: string): number => {
    let length = 0;
    while (length < 50 && lines[start + length * step]?.kind === kind) length++;
    return length;
  };
  const kind = lines[index]?.kind ?? " ";
  const step = kind === "-" ? 1 : -1;
  const ahead = runFrom(index, step, kind);
  const own = ahead + runFrom(index - step, -step, kind);
  const partner =
    runFrom(index + ahead * step, step, kind === "-" ? "+" : "-") === own ? lines[index + own * step] : undefined;
  return kind !== " " && partner && "text" in partner ? partner.text : undefined;
}

/** Marks what `text` has and `other` lacks, unless that is nearly all of it. */
function markWords(other: string, text: string): string {
  if (other.length + text.length > 2 * LONGEST_COMPARED) return text;
  const parts = diffWordsWithSpace(other, text).filter(({ removed }) => !removed);
  const common = parts.reduce((sum, { added, value }) => sum + (added ? 0 : value.trim().length), 0);
  return common < text.trim().length / 4
    ? text
    : parts.map(({ added, value }) => (added ? inverse(value) : value)).join("");
}
