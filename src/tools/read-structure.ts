import type { Seen } from "../core/events/result.ts";
import type { Outcome, ResultLimit } from "../core/tool.ts";
import { pageOf } from "./page.ts";
import { isShort, withWholeFile } from "./short-file.ts";
import { type Definition, findDefinitions, listLineRanges } from "./syntax/definitions.ts";
import { countLines } from "./unseen-file.ts";

/** A source file that has been parsed. */
export interface Source {
  name: string;
  text: string;
  definitions: Definition[];
  version: Seen;
}

const MAX_SUGGESTED = 40;
/** If fewer characters or tokens than this remain in the result, no further definition is shown. */
const MIN_ROOM = 500;

const linesOf = ({ first, last }: Definition): string => (first === last ? `${first}` : `${first}-${last}`);

const describe = (definition: Definition): string => `${definition.name} (${linesOf(definition)})`;

export function readOutline({ name, text, definitions }: Source): Outcome {
  const lines = definitions.map((each) => `${"  ".repeat(each.depth)}${linesOf(each)}\t${each.signature}`);
  const footer = `[Outline of ${name}, ${countLines(text)} lines. Read a definition with symbol.]`;
  return { text: [...lines, footer].join("\n"), count: { unit: "lines", n: lines.length } };
}

/** Shows every definition of that name, such as a function with its overloads, for as long as there is room. */
export function readSymbol(source: Source, symbol: string, room: ResultLimit): Outcome {
  const { text, definitions, version } = source;
  const found = findDefinitions(definitions, symbol);
  if (found.length === 0) throw explainMissingSymbol(source, symbol);
  const total = countLines(text);
  const blocks: string[] = [];
  const parts: [number, number][] = [];
  let left = room;
  let count = 0;
  for (const [first, last] of listLineRanges(found, text)) {
    const page = pageOf(text, first, last - first + 1, left);
    const shownLast = first + page.lines.length - 1;
    const owner = found.find((each) => each.first >= first)?.name;
    const rest = shownLast < last ? ` It ends at line ${last}. Continue with offset ${shownLast + 1}.` : "";
    blocks.push(...page.lines, `[Lines ${first}-${shownLast} of ${total}: ${owner}.${rest}]`);
    parts.push([first, shownLast]);
    count += page.lines.length;
    left = page.left;
    const unshown = found.filter((each) => each.first > last);
    if (rest || Math.min(left.characters, left.tokens) < MIN_ROOM) {
      if (unshown.length > 0) blocks.push(`[Also of this name: ${listSome(unshown)}]`);
      break;
    }
  }
  return { text: blocks.join("\n"), count: { unit: "lines", n: count }, seen: { ...version, parts } };
}

function listSome(definitions: Definition[]): string {
  const more = definitions.length > MAX_SUGGESTED ? `, and ${definitions.length - MAX_SUGGESTED} more` : "";
  return definitions.slice(0, MAX_SUGGESTED).map(describe).join(", ") + more;
}

function explainMissingSymbol({ name, text, definitions, version }: Source, symbol: string): Error {
  const problem = `${name} has no definition named ${symbol}.`;
  if (isShort(text)) return withWholeFile(problem, text, version);
  const wanted = symbol.toLowerCase().replace(/.*[.:#]/, "");
  const similar = definitions.filter((each) => each.name.toLowerCase().includes(wanted));
  const outermost = definitions.filter(({ depth }) => depth === 0 || definitions.length <= MAX_SUGGESTED);
  return new Error(`${problem} It has ${listSome(similar.length > 0 ? similar : outermost)}.`);
}
