import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { tolerate, UNREACHABLE } from "../system/errors.ts";
import { decodeText } from "../system/files/files.ts";
import { createYielder } from "../util/yielding.ts";
import { isNotebookPath } from "./documents/notebook.ts";
import { type FileHits, isHit } from "./hits.ts";
import {
  type Definition,
  findEnclosing,
  listDefinitions,
  listMembers,
  startWithComments,
  withLines,
} from "./syntax/definitions.ts";
import { findLanguage } from "./syntax/languages.ts";
import { statIfThere } from "./text-file.ts";

interface View {
  workspace: string;
  /** How many lines were requested around each hit. */
  around: number;
  signal: AbortSignal;
}

/**
 * One search parses at most this much source code, which takes a few tenths of a second. Hits in later files are shown
 * without definition names.
 */
const MAX_PARSED_BYTES = 2 * 2 ** 20;
/** How many lines of context are shown outside the definition that holds a hit. */
const MARGIN = 3;
/** Leaving out less than this saves nothing, because the note or the separator takes as much. */
const MIN_TRIMMED_LINES = 4;
const MAX_GAP = { lines: 3, characters: 150 };
const TRIMMED = "[Context from other definitions and from docs is left out.]";
const COMMENT = /^\d+:\s*(?:\/\/|\/?\*|#)/;
const PROSE = /\.(md|rst|adoc)$/i;

const numberOf = (line = ""): number => Number.parseInt(line, 10);

/** Shows hits by file. Each run of lines is followed by the definitions that hold its hits. */
export async function showHitGroups(files: [string, FileHits][], { workspace, around, signal }: View): Promise<string> {
  const yieldToEventLoop = createYielder(signal);
  const groups: string[] = [];
  const hasCode = files.some(([file]) => findLanguage(file));
  let isTrimmed = false;
  let budget = MAX_PARSED_BYTES;
  for (const [file, { lines, isGbk }] of files) {
    const path = resolve(workspace, file);
    const size = findLanguage(path) ? (statIfThere(path)?.size ?? Infinity) : Infinity;
    const bytes = size <= budget ? tolerate(UNREACHABLE, () => readFileSync(path)) : undefined;
    budget -= bytes?.length ?? 0;
    const text = bytes ? decodeText(bytes) : "";
    const definitions = (bytes && (await listDefinitions(path, text))) ?? [];
    const source = text.split("\n");
    // Where code matches too, a hit in a changelog or a manual is seldom what the context was wanted for.
    const near = trimContext(lines, hasCode && PROSE.test(file) ? 0 : around, definitions, source);
    const shown = lines.length - near.length < MIN_TRIMMED_LINES ? lines : near;
    isTrimmed ||= shown !== lines;
    const body =
      around > 0 ? showRuns(isGbk ? shown : fillGaps(shown, source), definitions) : showHits(lines, definitions);
    groups.push(`==> ${headingOf(file, isGbk)}\n${body}`);
    await yieldToEventLoop();
  }
  return [...groups, ...(isTrimmed ? [TRIMMED] : [])].join("\n");
}

function headingOf(file: string, isGbk?: boolean): string {
  if (isGbk) return `${file} (encoding "gbk")`;
  return isNotebookPath(file) ? `${file} (lines of its JSON; read_file shows cells)` : file;
}

/**
 * Drops context that belongs to other code: what lies outside the top-level definition of a hit, and what lies above a
 * definition whose name is the hit.
 */
function trimContext(lines: string[], around: number, definitions: Definition[], source: string[]): string[] {
  const windows = lines.filter(isHit).map((line) => {
    const hit = numberOf(line);
    const holders = definitions.filter(({ first, last }) => first <= hit && hit <= last && first < last);
    const top = holders.findLast(({ nameLine }) => nameLine === hit) ?? holders[0];
    const from = top ? startWithComments(top, source) - MARGIN : 0;
    const to = (holders[0]?.last ?? Infinity) + MARGIN;
    return { from: Math.max(from, hit - around), to: Math.min(to, hit + around) };
  });
  return lines.filter((line) => windows.some(({ from, to }) => from <= numberOf(line) && numberOf(line) <= to));
}

/** Adds the few lines that lie between two runs. */
function fillGaps(lines: string[], source: string[]): string[] {
  return lines.flatMap((line, index) => {
    const last = numberOf(line);
    const count = numberOf(lines[index + 1]) - last - 1;
    const gap = count <= MAX_GAP.lines ? source.slice(last, last + count) : [];
    if (gap.join("").length > MAX_GAP.characters) return line;
    return [line, ...gap.map((text, offset) => `${last + offset + 1}-${text.trimEnd()}`)];
  });
}

function showRuns(lines: string[], definitions: Definition[]): string {
  const runs: string[][] = [];
  for (const [index, line] of lines.entries()) {
    if (numberOf(line) === numberOf(lines[index - 1]) + 1) runs.at(-1)?.push(line);
    else runs.push([line]);
  }
  const labelled = new Set<Definition>();
  return runs.map((run) => showRun(run, definitions, labelled)).join("\n--\n");
}

/** Shows consecutive lines. Only the first line and the hits keep their numbers, unless a line would then look numbered. */
function showRun(run: string[], definitions: Definition[], labelled: Set<Definition>): string {
  const bare = run.map((line, index) => (index === 0 || isHit(line) ? line : line.replace(/^\d+-(?!\d+[-:])/, "")));
  const holders = run.filter(isHit).flatMap((line) => findHolder(line, definitions) ?? []);
  const isNamed = ({ nameLine }: Definition): boolean =>
    nameLine >= numberOf(run[0]) && nameLine <= numberOf(run.at(-1));
  const unclear = [...new Set(holders)].filter((each) => !isNamed(each));
  const fresh = unclear.filter((each) => !labelled.has(each));
  for (const each of fresh) labelled.add(each);
  return [...bare, ...labelOf(fresh)].join("\n");
}

/** Shows hits without context. The hits in one definition share a label. */
function showHits(lines: string[], definitions: Definition[]): string {
  const holders = lines.map((line) => findHolder(line, definitions));
  const shown = lines.flatMap((line, index) => {
    const holder = holders[index];
    if (!holder || holder === holders[index + 1]) return line;
    return [line, ...(holder.nameLine === numberOf(line) ? [`[to line ${holder.last}]`] : labelOf([holder]))];
  });
  return shown.join("\n");
}

/** The definition to name for a hit. A comment between the members of a class is not about the class, so it has none. */
function findHolder(hit: string, definitions: Definition[]): Definition | undefined {
  const holder = findEnclosing(definitions, numberOf(hit));
  return holder?.depth === 0 && COMMENT.test(hit) && listMembers(definitions, holder).length > 0 ? undefined : holder;
}

function labelOf(holders: Definition[]): string[] {
  // A test's title is long, and says little about the hit.
  const names = holders.filter(({ name }) => !name.includes(" ")).map(withLines);
  return names.length > 0 ? [`[in ${names.join(", ")}]`] : [];
}
