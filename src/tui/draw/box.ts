import { cut, fit } from "../text/lines.ts";
import { bold, dim, type Paint } from "../text/style.ts";
import width from "../text/width.ts";

/** The columns that a box's borders and padding take. */
export const BOX_COLUMNS = 4;

export function box(title: string, lines: string[], columns: number, paint: Paint = dim, footer = ""): string[] {
  const edge = (left: string, label: string, right: string): string => {
    const shown = label && ` ${cut(label, columns - 6)} `;
    return paint(`${left}─`) + shown + paint("─".repeat(Math.max(0, columns - 3 - width(shown))) + right);
  };
  const side = paint("│");
  return [
    edge("╭", bold(title), "╮"),
    ...lines.map((line) => `${side} ${fit(line, columns - BOX_COLUMNS)} ${side}`),
    edge("╰", footer, "╯"),
  ];
}
