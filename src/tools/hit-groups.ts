import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { tolerate, UNREACHABLE } from "../system/errors.ts";
import { decodeText } from "../system/files/files.ts";
import { createYielder } from "../util/yielding.ts";
import { isNotebookPath } from "./documents/notebook.ts";
import { type FileHits, isHit } from "./hits.ts";
import { type Definition, findEnclosing, listDefinitions } from "./syntax/definitions.ts";
import { findLanguage } from "./syntax/languages.ts";
import { statIfThere } from "./text-file.ts";

/**
 * One search parses at most this much source code, which takes a few tenths of a second. Hits in later files are shown
 * without definition names.
 */
const MAX_PARSED_BYTES = 2 * 2 ** 20;

const numberOf = (line = ""): number => Number.parseInt(line, 10);

/** Shows hits by file. The hits in one definition are followed by its name and lines. */
export async function showHitGroups(
  files: [string, FileHits][],
  { workspace, withContext, signal }: { workspace: string; withContext: boolean; signal: AbortSignal },
): Promise<string> {
  const yieldToEventLoop = createYielder(signal);
  const groups: string[] = [];
  let budget = MAX_PARSED_BYTES;
  for (const [file, { lines, isGbk }] of files) {
    const path = resolve(workspace, file);
    const size = findLanguage(path) ? (statIfThere(path)?.size ?? Infinity) : Infinity;
    const bytes = size <= budget ? tolerate(UNREACHABLE, () => readFileSync(path)) : undefined;
    budget -= bytes?.length ?? 0;
    const definitions = bytes && (await listDefinitions(path, decodeText(bytes)));
    const heading = headingOf(file, isGbk);
    const separator = lines.length === 1 && heading === file ? ":" : "\n";
    groups.push(heading + separator + annotate(lines, definitions ?? [], withContext).join("\n"));
    await yieldToEventLoop();
  }
  return groups.join(withContext ? "\n\n" : "\n");
}

function headingOf(file: string, isGbk?: boolean): string {
  if (isGbk) return `${file} (read and edit it with encoding "gbk")`;
  return isNotebookPath(file) ? `${file} (lines of its JSON; read_file shows cells)` : file;
}

function annotate(lines: string[], definitions: Definition[], withContext: boolean): string[] {
  const shown: string[] = [];
  let current: Definition | undefined;
  const close = (): void => {
    if (current) shown.push(`[in ${current.name}, lines ${current.first}-${current.last}]`);
    current = undefined;
  };
  for (const [index, line] of lines.entries()) {
    const number = numberOf(line);
    const enclosing = isHit(line) ? findEnclosing(definitions, number) : current;
    if (enclosing !== current || number > (current?.last ?? Infinity)) close();
    if (withContext && number > numberOf(lines[index - 1]) + 1) shown.push("--");
    shown.push(line);
    if (isHit(line)) current = enclosing;
  }
  close();
  return shown;
}
