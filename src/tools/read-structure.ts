import type { Seen } from "../core/events/result.ts";
import type { Outcome, ResultLimit } from "../core/tool.ts";
import { clip, countLines } from "../util/text.ts";
import { type LineFormat, pageOf } from "./page.ts";
import { isShort, withWholeFile } from "./short-file.ts";
import {
  type Definition,
  findConstructor,
  findDefinitions,
  listLineRanges,
  listMembers,
} from "./syntax/definitions.ts";

/** A source file that has been parsed. */
export interface Source {
  name: string;
  text: string;
  definitions: Definition[];
  version: Seen;
}

/** Lines to show, and the folded definition that begins on the last of them. */
interface Stretch {
  from: number;
  to: number;
  before?: Definition;
}

/**
 * The least number of lines and of members that a class needs to be folded, and of lines that a folded member has. A
 * shorter class costs less than another request for one of its methods.
 */
const MIN_FOLDED = { owner: 250, members: 5, member: 8 };
const MAX_SUGGESTED = 40;
const MAX_USES = { lines: 8, characters: 160 };
/** If fewer characters or tokens than this remain in the result, no further definition is shown. */
const MIN_ROOM = 500;

const linesOf = ({ first, last }: Definition): string => (first === last ? `${first}` : `${first}-${last}`);

const describe = (definition: Definition): string => `${definition.name} (${linesOf(definition)})`;

export function readOutline({ name, text, definitions }: Source): Outcome {
  const lines = definitions.map((each) => `${"  ".repeat(each.depth)}${linesOf(each)}\t${each.signature}`);
  const footer = `[Outline of ${name}, ${countLines(text)} lines. Read a definition with symbol.]`;
  return { text: [...lines, footer].join("\n"), count: { unit: "lines", n: lines.length } };
}

/**
 * Shows every definition of the given names, such as a function with its overloads, for as long as there is room.
 * `format` gets the numbered lines of each range.
 */
export function readSymbol(source: Source, symbol: string, room: ResultLimit, format: LineFormat): Outcome {
  const { text, version } = source;
  const { found, unknown } = findNamed(source, symbol);
  if (found.length === 0) throw explainMissingSymbols(source, unknown.length > 0 ? unknown : [symbol]);
  const total = countLines(text);
  const blocks: string[] = [];
  const parts: [number, number][] = [];
  let left = room;
  let count = 0;
  for (const [first, last] of listLineRanges(found, text)) {
    const owners = found.filter((each) => each.first >= first && each.first <= last);
    const folded = owners.flatMap((owner) => listFolded(owner, source.definitions, found));
    let reached = first - 1;
    for (const { from, to, before } of splitAround(first, last, folded)) {
      const page = pageOf(text, from, to - from + 1, left);
      reached = from + page.lines.length - 1;
      blocks.push(...format(page.lines));
      parts.push([from, reached]);
      count += page.lines.length;
      left = page.left;
      if (reached < to) break;
      if (before) blocks.push(`[Lines ${to + 1}-${before.last} of ${before.name} are folded.]`);
      reached = before?.last ?? to;
      if (isUsedUp(left)) break;
    }
    const rest = reached < last ? ` It ends at line ${last}. Continue with offset ${reached + 1}.` : "";
    blocks.push(`[Lines ${first}-${reached} of ${total}: ${owners[0]?.name}.${rest}]`);
    const unshown = found.filter((each) => each.first > last);
    if (rest || isUsedUp(left)) {
      if (unshown.length > 0) blocks.push(`[Not shown: ${listSome(unshown)}]`);
      break;
    }
  }
  if (unknown.length > 0) blocks.push(`[Not defined here: ${unknown.join(", ")}]`, ...listUses(text, unknown));
  return { text: blocks.join("\n"), count: { unit: "lines", n: count }, seen: { ...version, parts } };
}

const isUsedUp = ({ characters, tokens }: ResultLimit): boolean => Math.min(characters, tokens) < MIN_ROOM;

/** `symbol` may list several names. It is first tried whole, because a test's title can hold a comma. */
function findNamed({ definitions }: Source, symbol: string): { found: Definition[]; unknown: string[] } {
  const isWhole = findDefinitions(definitions, symbol).length > 0;
  const names = (isWhole ? [symbol] : symbol.split(",")).map((name) => name.trim()).filter(Boolean);
  const wanted = new Set(names.flatMap((name) => findDefinitions(definitions, name)));
  return {
    found: definitions.filter((each) => wanted.has(each)),
    unknown: names.filter((name) => findDefinitions(definitions, name).length === 0),
  };
}

/** The methods of a very long class whose bodies are left out. The constructor and the requested methods stay. */
function listFolded(owner: Definition, definitions: Definition[], requested: Definition[]): Definition[] {
  const members = listMembers(definitions, owner);
  if (owner.last - owner.first < MIN_FOLDED.owner || members.length < MIN_FOLDED.members) return [];
  const kept = findConstructor(definitions, owner);
  const isRequested = ({ first, last }: Definition): boolean =>
    requested.some((each) => each.first >= first && each.last <= last);
  return members.filter(
    (each) => each.last - each.nameLine >= MIN_FOLDED.member && each.name !== kept?.name && !isRequested(each),
  );
}

/** Splits a range of lines so that only the first line of each folded definition is in it. */
function splitAround(first: number, last: number, folded: Definition[]): Stretch[] {
  const stretches: Stretch[] = [];
  let from = first;
  for (const before of folded) {
    if (before.nameLine < from) continue;
    stretches.push({ from, to: before.nameLine, before });
    from = before.last + 1;
  }
  return from <= last ? [...stretches, { from, to: last }] : stretches;
}

function listSome(definitions: Definition[]): string {
  const more = definitions.length > MAX_SUGGESTED ? `, and ${definitions.length - MAX_SUGGESTED} more` : "";
  return definitions.slice(0, MAX_SUGGESTED).map(describe).join(", ") + more;
}

const wordOf = (symbol: string): string => symbol.replace(/.*[.:#]|\(\)$/g, "");

/** The first lines that hold each name as a whole word. It may be defined there in a way that the parser misses. */
function listUses(text: string, symbols: string[]): string[] {
  const lines = text.split("\n");
  const words = symbols.map(wordOf).filter((word) => /^\w+$/.test(word));
  return words.slice(0, MAX_USES.lines).flatMap((word) => {
    const whole = new RegExp(`\\b${word}\\b`);
    const uses = lines.flatMap((line, i) =>
      whole.test(line) ? `${i + 1}:${clip(line.trimEnd(), MAX_USES.characters)}` : [],
    );
    const more = uses.length - MAX_USES.lines;
    return more > 0 ? [...uses.slice(0, MAX_USES.lines), `[${more} more lines hold ${word}.]`] : uses;
  });
}

function explainMissingSymbols({ name, text, definitions, version }: Source, symbols: string[]): Error {
  const problem = `${name} has no definition named ${symbols.join(" or ")}.`;
  if (isShort(text)) return withWholeFile(problem, text, version);
  const wanted = symbols.map((symbol) => wordOf(symbol).toLowerCase());
  const similar = definitions.filter((each) => wanted.some((word) => each.name.toLowerCase().includes(word)));
  const uses = listUses(text, symbols);
  const outermost = definitions.filter(({ depth }) => depth === 0 || definitions.length <= MAX_SUGGESTED);
  const suggested = similar.length > 0 || uses.length > 0 ? similar : outermost;
  const names = suggested.length > 0 ? ` It has ${listSome(suggested)}.` : "";
  return new Error(problem + names + (uses.length > 0 ? ` These lines hold the name:\n${uses.join("\n")}` : ""));
}
