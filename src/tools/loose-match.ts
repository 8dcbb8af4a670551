import { diffArrays } from "diff";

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

/** The model's indentation → the file's. */
type Indents = Map<string, string>;

/** The line end in use at `position`: that of its own line, or else of the one before. */
export function lineEndAt(text: string, position: number): string {
  const next = text.indexOf("\n", position);
  return text[(next < 0 ? text.lastIndexOf("\n") : next) - 1] === "\r" ? "\r\n" : "\n";
}

/** Matches that differ only in line ends, trailing blanks or indentation style. Each replacement is in the file's own style. */
export function looseMatches(text: string, oldText: string, newText: string): Match[] {
  const lines = splitLines(text);
  const wanted = splitLines(oldText);
  const fresh = splitLines(newText);
  if (wanted.every(({ body }) => !body)) return [];
  const matches: Match[] = [];
  for (let i = 0; i + wanted.length <= lines.length; i++) {
    if (!wanted.every((line, k) => fits(lines[i + k] as Line, line, k, wanted.length))) continue;
    const found = lines.slice(i, i + wanted.length);
    const indents = pairIndents(found, wanted);
    if (indents) matches.push(rewrite(text, found, wanted, fresh, indents));
  }
  return matches;
}

function splitLines(text: string): Line[] {
  let start = text.startsWith("\ufeff") ? 1 : 0;
  return text
    .slice(start)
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

/** Text of several lines may begin and end in the middle of one. */
function fits(line: Line, wanted: Line, position: number, count: number): boolean {
  if (count > 1 && position === 0 && !wanted.indent) return line.body.endsWith(wanted.body);
  if (count > 1 && position === count - 1) return line.body.startsWith(wanted.body);
  return line.body === wanted.body;
}

/** Undefined if the two nest differently, which is more than a difference of style. */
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

/** A depth that the old text did not have is scaled from those that it had. */
function reindent(indent: string, indents: Indents): string {
  const pairs = [...indents];
  const [[from, to] = ["", ""], [lastFrom, lastTo] = ["", ""]] = [pairs[0], pairs.at(-1)];
  if (indents.has(indent) || pairs.every(([a, b]) => a === b)) return indents.get(indent) ?? indent;
  const unit = lastTo[0] ?? indent[0] ?? " ";
  const lone = unit === (indent[0] ?? from[0]) ? 1 : from ? to.length / from.length : unit === "\t" ? 1 / 4 : 4;
  const scale = lastFrom.length > from.length ? (lastTo.length - to.length) / (lastFrom.length - from.length) : lone;
  return unit.repeat(Math.max(0, Math.round(to.length + (indent.length - from.length) * scale)));
}

function rewrite(text: string, found: Line[], wanted: Line[], fresh: Line[], indents: Indents): Match {
  const [first, last, firstWanted, lastWanted] = [found[0], found.at(-1), wanted[0], wanted.at(-1)] as [
    Line,
    Line,
    Line,
    Line,
  ];
  const midLine = !firstWanted.indent;
  const trailing = firstWanted.body ? 0 : first.rest.replace(/\r?\n/, "").length;
  const start =
    first.start + (midLine ? first.indent.length + first.body.length - firstWanted.body.length + trailing : 0);
  let end = last.start + (lastWanted.body || lastWanted.rest ? last.indent.length + lastWanted.body.length : 0);

  const sources = sourcesOf(wanted, fresh);
  const written = fresh.map((line, i) => {
    const { index, repeated } = sources[i] as Source;
    const own = found[index] as Line;
    const indent = !line.body ? "" : i === 0 && midLine ? line.indent : reindent(line.indent, indents);
    if (i === fresh.length - 1) {
      const opensNextLine = !line.body && lastWanted.rest && !lastWanted.body;
      return indent + line.body + (opensNextLine ? last.indent : repeated && own === last ? "" : line.rest);
    }
    // Lines that the edit only repeats keep their own bytes.
    const whole = own === last ? line.body && line.body === own.body : own !== first || line.body;
    if (repeated && whole && own.rest.endsWith("\n")) {
      if (own === last) end += own.rest.replace(/\r?\n/, "").length;
      return indent + line.body + own.rest;
    }
    return indent + line.body + line.rest.replace(/\r?\n/, lineEndAt(text, own.start));
  });
  return { start, end, replacement: written.join("") };
}

interface Source {
  index: number;
  repeated: boolean;
}

/** For each new line, the old line that it repeats, or else the one that it replaces or follows. */
function sourcesOf(wanted: Line[], fresh: Line[]): Source[] {
  const key = ({ indent, body }: Line): string => indent + body;
  const sources: Source[] = [];
  let next = 0;
  let gone = 0;
  for (const { added, removed, count } of diffArrays(wanted.map(key), fresh.map(key))) {
    for (let i = 0; i < count && !removed; i++)
      sources.push({ index: added ? Math.max(0, Math.min(next - gone + i, next - 1)) : next + i, repeated: !added });
    gone = removed ? count : 0;
    next += added ? 0 : count;
  }
  return sources;
}
