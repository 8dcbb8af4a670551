import { diffArrays } from "diff";

/** A run of changes with its context. Lines are raw, one character a byte, and keep their ends. */
export interface Hunk {
  /** The numbers of lines before it. */
  oldStart: number;
  newStart: number;
  lines: { sign: " " | "-" | "+"; text: string }[];
}

const CONTEXT = 3;
const GIVE_UP_MS = 1000;

export const linesOf = (bytes: Buffer): string[] => bytes.toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? [];

export const isBinary = (bytes: Buffer): boolean => bytes.includes(0);

/** Every line of both, signed. Where the shortest way would take long to find, all old lines go and all new ones come. */
export function signedLines(before: string[], after: string[]): Hunk["lines"] {
  const parts = (before.length > 0 && after.length > 0 && diffArrays(before, after, { timeout: GIVE_UP_MS })) || [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  return parts.flatMap(({ value, added, removed }) => {
    const sign = (added && "+") || (removed && "-") || " ";
    return value.map((text) => ({ sign, text }) as const);
  });
}

export function hunksOf(before: Buffer, after: Buffer): Hunk[] {
  const all = signedLines(linesOf(before), linesOf(after));
  const hunks: Hunk[] = [];
  let oldStart = 0;
  let newStart = 0;
  let wasShown = false;
  for (const [i, line] of all.entries()) {
    const isShown = all.slice(Math.max(0, i - CONTEXT), i + CONTEXT + 1).some(({ sign }) => sign !== " ");
    if (isShown && !wasShown) hunks.push({ oldStart, newStart, lines: [] });
    if (isShown) hunks.at(-1)?.lines.push(line);
    wasShown = isShown;
    if (line.sign !== "+") oldStart++;
    if (line.sign !== "-") newStart++;
  }
  return hunks;
}

const side = ({ lines }: Hunk, without: "+" | "-"): string[] =>
  lines.flatMap(({ sign, text }) => (sign === without ? [] : text));

/** As in a unified diff. */
export function hunkText(hunk: Hunk): string {
  const range = (start: number, { length }: string[]): string => `${length > 0 ? start + 1 : start},${length}`;
  const lines = hunk.lines.map(
    ({ sign, text }) => sign + (text.endsWith("\n") ? text : `${text}\n\\ No newline at end of file\n`),
  );
  return `@@ -${range(hunk.oldStart, side(hunk, "+"))} +${range(hunk.newStart, side(hunk, "-"))} @@\n${lines.join("")}`;
}

/** The new file with this one hunk taken out again. */
export function withoutHunk(after: Buffer, hunk: Hunk): Buffer {
  const lines = linesOf(after);
  const rest = lines.slice(hunk.newStart + side(hunk, "-").length);
  return Buffer.from([...lines.slice(0, hunk.newStart), ...side(hunk, "+"), ...rest].join(""), "latin1");
}
