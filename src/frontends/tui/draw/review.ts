import { showChange } from "../../../core/events/changes.ts";
import { oneLine } from "../../../util/format.ts";
import type { Language } from "../../../util/phrase.ts";
import type { ReviewFile } from "../../../views/review.ts";
import { CHANGES } from "../../../views/texts/trace.ts";
import type { ReviewPanel } from "../state/review.ts";
import { glyphs } from "../text/glyphs.ts";
import { clean, spread } from "../text/lines.ts";
import { cutPath } from "../text/paths.ts";
import { bold, cyan, dim, green, red, yellow } from "../text/style.ts";
import width from "../text/width.ts";
import { texts } from "../texts.ts";
import { findFirstShown } from "./choices.ts";
import { drawDiffLine } from "./diff.ts";

const CHANGE_PAINTS = { added: green, changed: yellow, removed: red, renamed: cyan };
const GUTTER_COLUMNS = 2;

/** Draws the part of the file list around the current file. Only these files are diffed. */
export function drawFileList({ review, fileIndex }: ReviewPanel, columns: number, height: number): string[] {
  const first = findFirstShown(fileIndex, review.files.length, height);
  return review.files.slice(first, first + height).map((file, i) => {
    const counts = countsOf(file);
    const name = cutPath(clean(oneLine(file.path, 1000)), columns - width(counts) - 5);
    const change = showChange(file);
    const mark = CHANGE_PAINTS[change](CHANGES[change]);
    return spread(
      first + i === fileIndex ? `${cyan("▸")} ${mark} ${bold(cyan(name))}` : `  ${mark} ${name}`,
      counts,
      columns,
    );
  });
}

function countsOf(file: ReviewFile): string {
  const { added, removed } = file.compare();
  return [file.isFlagged && yellow(bold("!")), added > 0 && green(`+${added}`), removed > 0 && red(`−${removed}`)]
    .filter(Boolean)
    .join(" ");
}

/** Draws the visible lines, and scrolls just enough to keep the cursor in view. */
export function drawHunks(panel: ReviewPanel, columns: number, height: number, language: Language): string[] {
  const { rows, cursor, hunkIndex } = panel;
  const count = (rows.at(-1)?.hunk ?? 0) + 1;
  const drawRow = (at: number): string[] => {
    const row = rows[at];
    if (!row || row.lines.length === 0) return [];
    const isCurrent = row.hunk === hunkIndex;
    const bar = isCurrent ? cyan(glyphs().bar) : " ";
    const label = texts.hunk(row.hunk + 1, count)[language];
    const heading = row.index === 0 ? [isCurrent ? cyan(bold(label)) : dim(label)] : [];
    const lines = drawDiffLine(row.lines, row.index, columns - GUTTER_COLUMNS);
    return [...heading, ...lines.map((line, i) => `${at === cursor && i === 0 ? cyan(bold("▸")) : bar} ${line}`)];
  };
  const linesBetween = (from: number, to: number): string[] => {
    const lines: string[] = [];
    for (let at = from; at <= to && lines.length <= height; at++) lines.push(...drawRow(at).slice(0, height + 1));
    return lines;
  };
  panel.height = height;
  panel.top = Math.max(Math.min(panel.top, cursor), cursor - height);
  while (panel.top < cursor && linesBetween(panel.top, cursor).length > height) panel.top++;
  while (panel.top > 0 && linesBetween(panel.top - 1, rows.length - 1).length <= height) panel.top--;
  return linesBetween(panel.top, rows.length - 1).slice(0, height);
}
