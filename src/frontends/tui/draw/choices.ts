import { oneLine } from "../../../util/format.ts";
import { clean, cut, fit } from "../text/lines.ts";
import { bold, cyan, dim } from "../text/style.ts";
import width from "../text/width.ts";

/** The index of the first item in view, if the selected one is kept in the middle where possible. */
export const findFirstShown = (selected: number, count: number, height: number): number =>
  Math.max(0, Math.min(selected - Math.floor(height / 2), count - height));

/** Draws the part of a list around the selected item, with the notes aligned in a column. */
export function drawChoices(
  choices: { label: string; note?: string }[],
  selected: number,
  columns: number,
  height: number,
): string[] {
  const first = findFirstShown(selected, choices.length, height);
  const shown = choices
    .slice(first, first + height)
    .map(({ label, note = "" }) => ({ label: clean(oneLine(label)), note: clean(oneLine(note)) }));
  const widest = Math.min(
    Math.max(0, ...shown.map(({ label, note }) => (note ? width(label) : 0))),
    Math.floor(columns * 0.6),
  );
  return shown.map(({ label, note }, i) => {
    const name = note ? fit(label, widest) : label;
    return cut(`${first + i === selected ? cyan(bold(`▸ ${name}`)) : `  ${name}`}${note && `  ${dim(note)}`}`, columns);
  });
}
