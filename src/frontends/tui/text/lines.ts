import truncate from "cli-truncate";
import { printable } from "../../../util/text.ts";
import width from "./width.ts";

const STYLE = String.raw`\x1b\[\d+m`;
const WIDE = String.raw`\u2e80-\u9fff\uff00-\uffef`;
/** Matches the units between which a line may break: words, and Chinese characters with their punctuation. */
const UNITS = new RegExp(
  ` +|(?:${STYLE}|[（「『《【“‘])*(?:[${WIDE}]|[^ ${WIDE}]+)(?:${STYLE}|[，。、；：！？）」』》】”’…])*`,
  "g",
);
const CLOSERS: Record<string, RegExp> = { 22: /^[12]$/, 23: /^3$/, 24: /^4$/, 27: /^7$/, 29: /^9$/, 39: /^3\d$/ };
const SEGMENTED_AT_ONCE = 256;

/** Created on first use, because that takes several milliseconds. */
let segmenter: Intl.Segmenter | undefined;

/** Splits text into graphemes. It works in slices, because the segmenter's time grows with the square of its input. */
export function graphemes(text: string): string[] {
  if (/^[\n -~一-鿿]*$/.test(text)) return [...text];
  segmenter ??= new Intl.Segmenter();
  const found: string[] = [];
  for (let start = 0; start < text.length; ) {
    const end = start + SEGMENTED_AT_ONCE;
    const slice = Array.from(segmenter.segment(text.slice(start, end)), ({ segment }) => segment);
    const whole = end < text.length && slice.length > 2 ? slice.slice(0, -2) : slice;
    found.push(...whole);
    start += whole.join("").length;
  }
  return found;
}

/** A line, or a function that draws it when it comes into view. */
export type LazyLine = string | (() => string);

/** Makes untrusted text safe to draw. */
export const clean = (text: string): string => printable(text).replaceAll("\t", "    ").toWellFormed();

/** Wraps styled text. `wrap-ansi` breaks only at spaces, which Chinese does not have. */
export function wrap(text: string, columns: number): string[] {
  return text
    .split("\n")
    .flatMap((line) =>
      line.length * 2 <= columns || width(line) <= columns ? line : wrapLine(line, Math.max(columns, 2)),
    );
}

function wrapLine(text: string, columns: number): string[] {
  const lines: string[] = [];
  let line = "";
  let used = 0;
  let open: string[] = [];
  const endLine = (): void => {
    lines.push(open.length > 0 ? `${line}\x1b[0m` : line);
    line = open.map((code) => `\x1b[${code}m`).join("");
    used = 0;
  };
  const add = (unit: string, size: number): void => {
    if (used + size > columns) endLine();
    if (unit === " " && used === 0 && lines.length > 0) return;
    line += unit;
    used += size;
    if (!unit.includes("\x1b")) return;
    for (const [, code = ""] of unit.matchAll(/\x1b\[(\d+)m/g))
      open = CLOSERS[code] ? open.filter((each) => !CLOSERS[code]?.test(each)) : [...open, code];
  };
  for (const [unit] of text.matchAll(UNITS)) {
    const size = width(unit);
    if (size <= columns) add(unit, size);
    else
      for (const piece of unit.split(/(\x1b\[\d+m)/).flatMap((part, i) => (i % 2 ? part : graphemes(part))))
        add(piece, width(piece));
  }
  return [...lines, line];
}

/** Wraps under a prefix, with later lines indented to match. */
export function hang(prefix: string, text: string, columns: number): string[] {
  const indent = width(prefix);
  return wrap(text, columns - indent).map((line, i) => (i === 0 ? prefix : " ".repeat(indent)) + line);
}

/** Wraps a list, breaking lines between its items where possible. */
export function pack(parts: string[], separator: string, columns: number): string[] {
  const lines: string[] = [];
  for (const part of parts) {
    const longer = lines.at(-1) + separator + part;
    if (lines.length > 0 && width(longer) <= columns) lines[lines.length - 1] = longer;
    else lines.push(...wrap(part, columns));
  }
  return lines;
}

export function cut(text: string, columns: number): string {
  let shown = text;
  // The truncation library counts ambiguous-width characters as narrow, so repeat until the text really fits.
  for (let size = Math.max(columns, 0); width(shown) > columns && size >= 0; size--) shown = truncate(text, size);
  return shown;
}

/** Paints the parts of a styled line that lie at these offsets in its plain text. */
export function mark(line: string, parts: [from: number, to: number][], paint: (text: string) => string): string {
  let offset = 0;
  const markPiece = (piece: string): string => {
    const start = offset;
    offset += piece.length;
    let marked = "";
    let done = 0;
    for (const [from, to] of parts.filter(([from, to]) => from < offset && to > start)) {
      const begin = Math.max(0, from - start);
      marked += piece.slice(done, begin) + paint(piece.slice(begin, to - start));
      done = to - start;
    }
    return marked + piece.slice(done);
  };
  return line
    .split(/(\x1b\[\d+m)/)
    .map((piece, i) => (i % 2 ? piece : markPiece(piece)))
    .join("");
}

/** Pads or truncates the text to exactly this width. */
export function fit(text: string, columns: number): string {
  const shown = cut(text, columns);
  return shown + " ".repeat(Math.max(0, columns - width(shown)));
}

/** One text at each end of a line. The left one is truncated if both do not fit. */
export const spread = (left: string, right: string, columns: number): string =>
  right ? `${fit(left, columns - width(right) - 1)} ${right}` : cut(left, columns);
