import type { Card } from "../../../views/card.ts";
import { readChanges } from "../../../views/diff.ts";
import type { Finding } from "../../../views/rehearsal.ts";
import { glyphs } from "../text/glyphs.ts";
import { clean, cut, hang, type LazyLine, wrap } from "../text/lines.ts";
import { bold, cyan, dim, green, magenta, type Paint, plain, red, yellow } from "../text/style.ts";
import width from "../text/width.ts";
import { deferDiffLine } from "./diff.ts";

const FINDING_PAINTS = { headline: cyan, note: plain, removed: red, changed: yellow, added: green };

/** Draws the part of an approval card between its question and its answers. */
export function drawCardBody(
  { asker, subject, verdicts, diff, findings, later, notes, hints }: Card,
  columns: number,
): LazyLine[] {
  const changes = readChanges(diff ?? "", subject.split("\n").length);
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
    ...changes.flatMap((_, i) => deferDiffLine(changes, i, columns)),
    ...findings.flatMap((finding) => drawFinding(finding, columns)),
    ...later.flatMap((line, i) =>
      i === 0 ? wrap(dim(line), columns) : hang(yellow("+ "), bold(clean(line)), columns),
    ),
    ...[...notes, ...hints].flatMap((note) => wrap(dim(clean(note)), columns)),
  ];
}

function drawFinding({ kind, label, text }: Finding, columns: number): string[] {
  if (kind === "output") return [cut(dim(`${glyphs().bar} ${clean(text.slice(0, columns * 2))}`), columns)];
  if (kind === "warning") return hang(red("! "), red(clean(text)), columns);
  const paint = FINDING_PAINTS[kind];
  return label ? hang(`${paint(bold(label))} `, clean(text), columns) : wrap(paint(clean(text)), columns);
}

function lookOf({ action, risky }: Card["verdicts"][number]): { mark: string; paint: Paint } {
  if (risky) return { mark: "!", paint: red };
  return action === "allow" ? { mark: "✓", paint: green } : { mark: "?", paint: yellow };
}
