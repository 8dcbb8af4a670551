import { formatDuration, joined } from "../../../util/format.ts";
import type { Language } from "../../../util/phrase.ts";
import { MARKS, summarize } from "../../../views/row-summary.ts";
import type { Row, RowStatus } from "../../../views/rows.ts";
import { glyphs } from "../text/glyphs.ts";
import { clean, cut, fit, hang, pack, spread } from "../text/lines.ts";
import { blue, bold, cyan, dim, green, inverse, magenta, type Paint, plain, red, yellow } from "../text/style.ts";
import width from "../text/width.ts";
import { cutTarget, formatLongDuration, summarizeBriefly } from "./brief-rows.ts";

const STATUS_PAINTS: Record<RowStatus, Paint> = {
  ok: green,
  failed: red,
  denied: yellow,
  cancelled: yellow,
  queued: dim,
  waiting: yellow,
  running: cyan,
  stale: yellow,
  unchecked: yellow,
};
const BAR_PAINTS: Partial<Record<Row["kind"], Paint>> = {
  model: blue,
  call: green,
  hook: green,
  rehearsal: green,
  approval: yellow,
  retry: red,
};
const NAME_PAINTS: Partial<Record<Row["kind"], Paint>> = { model: blue, call: cyan, hook: cyan };
const TIME_COLUMNS = 6;
const MIN_FACT_COLUMNS = 6;
const INDENT = "     ";

export interface TraceLook {
  columns: number;
  language: Language;
  now: number;
  /** For the live trace: one line for each step, without the figures that the inspector shows. */
  terse?: boolean;
  selected?: Row;
}

const drawn = new WeakMap<Row, { key: string; lines: string[] }>();

/** Draws as many trace rows as fit before the index `end`. Also returns the index of the first row drawn. */
export function drawRows(
  rows: Row[],
  end: number,
  height: number,
  look: TraceLook,
): { lines: string[]; first: number } {
  const shown: { row: Row; lines: string[] }[] = [];
  let first = end;
  let used = 0;
  for (let row = rows[first - 1]; row; row = rows[first - 1]) {
    const lines = textOf(row, look);
    used += lines.length;
    if (used > height && shown.length > 0) break;
    shown.unshift({ row, lines });
    first--;
  }
  // Duration bars are scaled to the longest visible row.
  const longest = Math.max(1, ...shown.map(({ row }) => (BAR_PAINTS[row.kind] ? durationOf(row, look.now) : 0)));
  const lines = shown.flatMap(({ row, lines: [line = "", ...rest] }) => {
    const paint = BAR_PAINTS[row.kind];
    const timed =
      paint &&
      row.status !== "queued" &&
      !(row.kind === "call" && (row.status === "waiting" || row.status === "denied"));
    const ms = durationOf(row, look.now);
    if (look.terse) return [withDuration(line, timed ? formatLongDuration(ms) : "", look.columns)];
    const timing = timed
      ? ` ${dim(formatDuration(ms).padStart(TIME_COLUMNS))} ${paint(bar(ms / longest, look.columns))}`
      : "";
    return [(row === look.selected ? inverse(clean(line)) : line) + timing, ...rest];
  });
  return { lines: lines.slice(0, height), first };
}

const withDuration = (line: string, duration: string, columns: number): string =>
  spread(line, duration && dim(duration), columns);

const durationOf = ({ ms, at, status }: Row, now: number): number => ms ?? (status === "queued" ? 0 : now - at);

const barColumns = (columns: number): number => (columns < 56 ? 2 : 5);

function bar(share: number, columns: number): string {
  const eighths = Math.max(1, Math.round(Math.min(share, 1) * barColumns(columns) * 8));
  return glyphs().block.repeat(eighths >> 3) + ["", ...glyphs().eighths][eighths & 7];
}

/** The event that changed a row after it had finished. */
function findLateUpdate(row: Row): string {
  return `${"changes" in row && row.changes?.seq} ${row.undoneBy?.seq} ${row.subagent?.steps}`;
}

function paintOfFacts(row: Row): Paint {
  if (row.status === "failed") return red;
  return row.kind === "model" && row.cacheMiss ? yellow : dim;
}

function textOf(row: Row, look: TraceLook): string[] {
  const key = `${look.columns} ${look.terse} ${row.status} ${findLateUpdate(row)}`;
  const known = drawn.get(row);
  if (known?.key === key && row.ms !== undefined) return known.lines;
  const lines = layOut(row, look);
  drawn.set(row, { key, lines });
  return lines;
}

/** The columns that a row's duration takes, with its bar. */
function measureTiming(row: Row, { terse, columns, now }: TraceLook): number {
  if (!BAR_PAINTS[row.kind]) return 0;
  if (!terse) return TIME_COLUMNS + barColumns(columns) + 2;
  const duration = formatLongDuration(durationOf(row, now));
  return duration ? width(duration) + 1 : 0;
}

function layOut(row: Row, look: TraceLook): string[] {
  const { columns, language, now } = look;
  const terse = look.terse || row.within !== undefined;
  const { name, target, facts } = (look.terse ? summarizeBriefly : summarize)(row, language, now);
  const mark = STATUS_PAINTS[row.status](MARKS[row.status]);
  if (row.kind === "turn")
    return [fit(spread(`${dim(name)} ${cyan(bold(target))}`, yellow(joined(facts)), columns), columns)];
  if (row.kind === "end") {
    const paint = row.receipt ? STATUS_PAINTS[row.status] : plain;
    const painted = facts.map((fact, i) => (row.receipt && i === 0 ? paint(fact) : dim(fact)));
    const duration = (look.terse ? formatLongDuration : formatDuration)(row.ms ?? 0);
    const parts = [paint(bold(`${name} ${duration}`.trimEnd())), ...painted];
    if (look.terse) return [`${mark} ${parts.join(dim(" · "))}`];
    return pack(parts, dim(" · "), columns - width(mark) - 1).map((line, i) => `${i === 0 ? mark : " "} ${line}`);
  }
  const room = columns - measureTiming(row, look);
  const step = row.kind === "model" && !row.request.summary ? String(row.step) : "";
  const nesting = row.within ? magenta(`${glyphs().bar} `) : "";
  const head = `${nesting}${mark} ${look.terse ? "" : `${dim(step.padStart(2))} `}${(NAME_PAINTS[row.kind] ?? yellow)(name)} `;
  const rest = joined(facts);
  const paintRest = paintOfFacts(row);
  const left = room - width(head);
  if (row.kind === "model" && row.failure && !terse)
    return [fit(head, room), ...hang(INDENT, red(target), columns).slice(0, 3)];
  // A short outcome goes on the same line as the call, whose target is truncated to fit. A long outcome gets its own
  // line.
  if (
    terse ||
    width(joined([target, rest])) <= left ||
    (row.kind === "call" && !row.subagent && width(rest) <= left / 2)
  ) {
    const shown = cutTarget(row, target, rest.startsWith("✎") ? [] : facts, left);
    // Show a list of changed files only if it fits whole. Truncated names are useless, and the chat shows the list too.
    const needed = rest.startsWith("✎") ? width(rest) : Math.min(width(rest), MIN_FACT_COLUMNS);
    const hasRoom = rest && left - width(shown) >= needed + 3;
    const line = head + [shown, hasRoom && paintRest(rest)].filter(Boolean).join(dim(" · "));
    return [(look.terse ? cut : fit)(line, room)];
  }
  const inner = columns - INDENT.length;
  const [first = "", ...more] = pack(facts, " · ", inner);
  const below = more.length > 0 ? [first, cut(more.join(" "), inner)] : [first];
  return [fit(head + cutTarget(row, target, [], left), room), ...below.map((line) => INDENT + paintRest(line))];
}
