import type { Card } from "../../views/card.ts";
import { readDiff } from "../../views/diff.ts";
import { clean, cut, hang, wrap } from "../text/lines.ts";
import { bold, dim, green, magenta, type Paint, red, yellow } from "../text/style.ts";
import width from "../text/width.ts";
import { drawDiffLine } from "./diff.ts";

/** All of a card that lies between its question and its answers. */
export function drawCardBody({ asker, subject, verdicts, diff, later, notes, hints }: Card, columns: number): string[] {
  const changes = readDiff(diff ?? "").slice(1);
  const widest = Math.max(0, ...verdicts.map(({ text }) => width(clean(text))).filter((size) => size < columns / 2));
  return [
    ...(asker ? [cut(magenta(clean(asker)), columns)] : []),
    ...wrap(bold(clean(subject)), columns),
    ...verdicts.flatMap((verdict) => {
      const { text, why } = verdict;
      const { mark, paint } = lookOf(verdict);
      const part = text && clean(text) + " ".repeat(Math.max(0, widest - width(clean(text))) + 2);
      return hang(`${paint(mark)} `, part + paint(clean(why)), columns);
    }),
    ...changes.flatMap((_, i) => drawDiffLine(changes, i, columns)),
    ...later.flatMap((line, i) =>
      i === 0 ? wrap(dim(line), columns) : hang(yellow("+ "), bold(clean(line)), columns),
    ),
    ...[...notes, ...hints].flatMap((note) => wrap(dim(clean(note)), columns)),
  ];
}

function lookOf({ action, risky }: Card["verdicts"][number]): { mark: string; paint: Paint } {
  if (risky) return { mark: "!", paint: red };
  return action === "allow" ? { mark: "✓", paint: green } : { mark: "?", paint: yellow };
}
