import { diffArrays } from "diff";
import { BOM, lineEndAt } from "./line-ends.ts";

export interface Match {
  start: number;
  end: number;
  replacement: string;
}

interface Line {
  start: number;
  indent: string;
  body: string;
  /** Trailing blanks and the line end. */
  rest: string;
}

/** Maps each indentation in the model's text to the matching indentation in the file. */
type Indents = Map<string, string>;

const LINE_END = /\r?\n/;
const SPACES_IN_TAB = 4;

/** Matches that differ only in line ends, trailing blanks or indentation style. Each replacement is in the file's own style. */
export function looseMatches(text: string, oldText: string, newText: string): Match[] {
  const wanted = splitLines(oldText);
  const fresh = splitLines(newText);
  const anchor = wanted.reduce((longest, line) => (line.body.length > longest.body.length ? line : longest));
  if (!anchor.body) return [];
  const matches: Match[] = [];
  // Split only the lines around each occurrence of the longest wanted line, so that a large file needs little memory.
  for (let at = text.indexOf(anchor.body); at >= 0; at = text.indexOf(anchor.body, nextLine(text, at))) {
    const found = linesAround(text, at, wanted.indexOf(anchor), wanted.length);
    if (found.length < wanted.length || !wanted.every((line, k) => fits(found[k] as Line, line, k, wanted.length)))
      continue;
    const indents = pairIndents(found, wanted);
    if (indents) matches.push(rewrite(text, found, wanted, fresh, indents));
  }
  return matches;
}

const nextLine = (text: string, position: number): number => text.indexOf("\n", position) + 1 || text.length;
const lineStart = (text: string, position: number): number =>
  position > 0 ? text.lastIndexOf("\n", position - 1) + 1 : 0;

/** Returns up to `count` lines, starting `above` lines before the line at `position`. */
function linesAround(text: string, position: number, above: number, count: number): Line[] {
  let start = lineStart(text, position);
  for (let i = 0; i < above; i++) {
    if (start === 0) return [];
    start = lineStart(text, start - 1);
  }
  let end = start;
  for (let i = 0; i < count; i++) end = nextLine(text, end);
  return splitLines(text.slice(start, end), start).slice(0, count);
}

function splitLines(text: string, offset = 0): Line[] {
  const mark = offset === 0 && text.startsWith(BOM) ? 1 : 0;
  let start = offset + mark;
  return text
    .slice(mark)
    .split("\n")
    .map((raw, i, all) => {
      let end = raw.length;
      while (end > 0 && " \t\r".includes(raw[end - 1] as string)) end--;
      const indent = /^[ \t]*/.exec(raw.slice(0, end))?.[0] ?? "";
      const line = {
        start,
        indent,
        body: raw.slice(indent.length, end),
        rest: raw.slice(end) + (i < all.length - 1 ? "\n" : ""),
      };
      start += raw.length + 1;
      return line;
    });
}

/** Whether a file's line matches a wanted line. Multi-line text may start and end in the middle of a line. */
function fits(line: Line, wanted: Line, position: number, count: number): boolean {
  if (count > 1 && position === 0 && !wanted.indent) return line.body.endsWith(wanted.body);
  if (count > 1 && position === count - 1) return line.body.startsWith(wanted.body);
  return line.body === wanted.body;
}

/** Maps the model's indentation to the file's. Returns undefined if their nesting differs, and not just their style. */
function pairIndents(found: Line[], wanted: Line[]): Indents | undefined {
  const pairs = wanted.flatMap(({ indent, body }, i) =>
    body && (i > 0 || indent) ? [[indent, (found[i] as Line).indent] as const] : [],
  );
  const indents: Indents = new Map(pairs.toSorted(([a], [b]) => a.length - b.length));
  const depths = [...indents.values()].map(({ length }) => length);
  const ordered =
    [...indents].every(([from, to]) => from === to) || depths.every((depth, i) => depth > (depths[i - 1] ?? -1));
  return ordered && pairs.every(([from, to]) => indents.get(from) === to) ? indents : undefined;
}

/**
 * Converts an indentation to the file's style. A depth that the old text did not have is scaled from the known depths.
 */
function reindent(indent: string, indents: Indents): string {
  const known = indents.get(indent);
  if (known !== undefined) return known;
  const pairs = [...indents];
  if (pairs.every(([from, to]) => from === to)) return indent;
  const [from, to] = pairs[0] as [string, string];
  const [deepestFrom, deepestTo] = pairs.at(-1) as [string, string];
  const unit = deepestTo[0] ?? indent[0] ?? " ";
  const scale = (): number => {
    if (deepestFrom.length > from.length) return (deepestTo.length - to.length) / (deepestFrom.length - from.length);
    if (unit === (indent[0] ?? from[0])) return 1;
    if (from) return to.length / from.length;
    return unit === "\t" ? 1 / SPACES_IN_TAB : SPACES_IN_TAB;
  };
  const depth = to.length + (indent.length - from.length) * scale();
  return unit.repeat(Math.max(0, Math.round(depth)));
}

const trailingBlanks = ({ rest }: Line): number => rest.replace(LINE_END, "").length;

/**
 * Returns where the match starts in its first line. Old text with no indentation of its own may begin in the middle of
 * the line.
 */
function startIn(line: Line, wanted: Line): number {
  if (wanted.indent) return line.start;
  const bodyEnd = line.start + line.indent.length + line.body.length;
  return wanted.body ? bodyEnd - wanted.body.length : bodyEnd + trailingBlanks(line);
}

/**
 * Returns where the match ends in its last line. If the old text ends with a newline, the match includes nothing of the
 * next line.
 */
function endIn(line: Line, wanted: Line): number {
  if (!wanted.body && !wanted.rest) return line.start;
  return line.start + line.indent.length + wanted.body.length;
}

function rewrite(text: string, found: Line[], wanted: Line[], fresh: Line[], indents: Indents): Match {
  const first = found[0] as Line;
  const last = found.at(-1) as Line;
  const firstWanted = wanted[0] as Line;
  const lastWanted = wanted.at(-1) as Line;

  const indentOf = (line: Line): string => {
    if (!line.body) return "";
    const beginsMidLine = line === fresh[0] && !firstWanted.indent;
    return beginsMidLine ? line.indent : reindent(line.indent, indents);
  };
  /** The text between the last new line and the rest of the file. */
  const jointOf = (line: Line, repeatsLast: boolean): string => {
    const opensNextLine = !line.body && !lastWanted.body && lastWanted.rest;
    if (opensNextLine) return last.indent;
    return repeatsLast ? "" : line.rest;
  };
  /**
   * Whether the new `line` reaches the end of the file's line `own`. It may not, because the match may cover only a
   * part of its first and last lines.
   */
  const reachesEndOf = (own: Line, line: Line): boolean => {
    if (own === last) return line.body !== "" && line.body === own.body;
    return own !== first || line.body !== "";
  };

  const sources = sourcesOf(wanted, fresh);
  let end = endIn(last, lastWanted);
  let replacement = "";
  for (const [i, line] of fresh.entries()) {
    const { index, repeated } = sources[i] as Source;
    const own = found[index] as Line;
    replacement += indentOf(line) + line.body;
    if (i === fresh.length - 1) {
      replacement += jointOf(line, repeated && own === last);
    } else if (repeated && reachesEndOf(own, line) && own.rest.endsWith("\n")) {
      // A line that the edit leaves unchanged keeps its original trailing blanks and line ending.
      replacement += own.rest;
      if (own === last) end += trailingBlanks(own);
    } else {
      replacement += line.rest.replace(LINE_END, lineEndAt(text, own.start));
    }
  }
  return { start: startIn(first, firstWanted), end, replacement };
}

interface Source {
  index: number;
  repeated: boolean;
}

/** For each new line, the old line that it repeats, or else the old line that it replaces or follows. */
function sourcesOf(wanted: Line[], fresh: Line[]): Source[] {
  const key = ({ indent, body }: Line): string => indent + body;
  const sources: Source[] = [];
  let next = 0;
  let gone = 0;
  for (const { added, removed, count } of diffArrays(wanted.map(key), fresh.map(key))) {
    if (removed) {
      next += count;
    } else if (added) {
      for (let i = 0; i < count; i++) {
        const replacedOrFollowed = Math.min(next - gone + i, next - 1);
        sources.push({ index: Math.max(0, replacedOrFollowed), repeated: false });
      }
    } else {
      for (let i = 0; i < count; i++) sources.push({ index: next + i, repeated: true });
      next += count;
    }
    gone = removed ? count : 0;
  }
  return sources;
}
