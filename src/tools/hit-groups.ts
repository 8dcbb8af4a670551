import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { tolerate, UNREACHABLE } from "../system/errors.ts";
import { decodeText } from "../system/files/files.ts";
import { createYielder } from "../util/yielding.ts";
import { isNotebookPath } from "./documents/notebook.ts";
import { type FileHits, isHit } from "./hits.ts";
import { type Definition, findEnclosing, listDefinitions, startWithComments, withLines } from "./syntax/definitions.ts";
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
const PROSE = /\.(md|rst|adoc)$/i;

const numberOf = (line = ""): number => Number.parseInt(line, 10);

/** Shows hits by file. Each run of lines is followed by the definitions that hold its hits. */
export async function showHitGroups(files: [string, FileHits][], { workspace, around, signal }: View): Promise<string> {
  const yieldToEventLoop = createYielder(signal);
  const groups: string[] = [];
  const hasCode = files.some(([file]) => findLanguage(file));
  let budget = MAX_PARSED_BYTES;
  for (const [file, { lines, isGbk }] of files) {
    const path = resolve(workspace, file);
    const size = findLanguage(path) ? (statIfThere(path)?.size ?? Infinity) : Infinity;
    const bytes = size <= budget ? tolerate(UNREACHABLE, () => readFileSync(path)) : undefined;
    budget -= bytes?.length ?? 0;
    const text = bytes ? decodeText(bytes) : "";
    const definitions = (bytes && (await listDefinitions(path, text))) ?? [];
    const heading = headingOf(file, isGbk);
    if (around > 0) {
      // Where code matches too, a hit in a changelog or a manual is seldom what the context was wanted for.
      const runs = splitIntoRuns(trimContext(lines, hasCode && PROSE.test(file) ? 0 : around, definitions, text));
      const labelled = new Set<Definition>();
      groups.push(`==> ${heading}\n${runs.map((run) => showRun(run, definitions, labelled)).join("\n--\n")}`);
    } else {
      const separator = lines.length === 1 && heading === file ? ":" : "\n";
      groups.push(heading + separator + showHits(lines, definitions));
    }
    await yieldToEventLoop();
  }
  return groups.join("\n");
}

function headingOf(file: string, isGbk?: boolean): string {
  if (isGbk) return `${file} (encoding "gbk")`;
  return isNotebookPath(file) ? `${file} (lines of its JSON; read_file shows cells)` : file;
}

/**
 * Drops context that belongs to other code: what lies outside the top-level definition of a hit, and what lies above a
 * definition whose name is the hit.
 */
function trimContext(lines: string[], around: number, definitions: Definition[], text: string): string[] {
  const source = text.split("\n");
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

function splitIntoRuns(lines: string[]): string[][] {
  const runs: string[][] = [];
  for (const [index, line] of lines.entries()) {
    if (numberOf(line) === numberOf(lines[index - 1]) + 1) runs.at(-1)?.push(line);
    else runs.push([line]);
  }
  return runs;
}

/** Shows consecutive lines. Only the first line and the hits keep their numbers, unless a line would then look numbered. */
function showRun(run: string[], definitions: Definition[], labelled: Set<Definition>): string {
  const bare = run.map((line, index) => (index === 0 || isHit(line) ? line : line.replace(/^\d+-(?!\d+[-:])/, "")));
  const holders = run.filter(isHit).flatMap((line) => findEnclosing(definitions, numberOf(line)) ?? []);
  const isNamed = ({ nameLine }: Definition): boolean =>
    nameLine >= numberOf(run[0]) && nameLine <= numberOf(run.at(-1));
  const unclear = [...new Set(holders)].filter((each) => !isNamed(each) || each.last > numberOf(run.at(-1)));
  const fresh = unclear.filter((each) => !labelled.has(each));
  for (const each of fresh) labelled.add(each);
  return [...bare, ...labelOf(fresh)].join("\n");
}

/** Shows hits without context. The hits in one definition share a label. */
function showHits(lines: string[], definitions: Definition[]): string {
  const holders = lines.map((line) => findEnclosing(definitions, numberOf(line)));
  const shown = lines.flatMap((line, index) => {
    const holder = holders[index];
    if (!holder || holder === holders[index + 1]) return line;
    return [line, ...(holder.nameLine === numberOf(line) ? [`[to line ${holder.last}]`] : labelOf([holder]))];
  });
  return shown.join("\n");
}

function labelOf(holders: Definition[]): string[] {
  const names = holders.map(withLines);
  return names.length > 0 ? [`[in ${names.join(", ")}]`] : [];
}
