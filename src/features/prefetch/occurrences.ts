import { statSync } from "node:fs";
import { join } from "node:path";
import { attachTo } from "../../session/attached.ts";
import type { Checkout } from "../../session/checkout.ts";
import type { RunningAgent } from "../../session/stages.ts";
import { tolerate, UNREACHABLE } from "../../system/errors.ts";
import { readStart } from "../../system/files/files.ts";
import { findRepository } from "../../system/git/repository.ts";
import { ripgrep } from "../../system/processes/ripgrep.ts";
import { withoutDot } from "../../tools/search-scope.ts";
import { EXTENSIONS } from "../../tools/syntax/languages.ts";

/** The lines of one file that hold one word. */
export interface Occurrences {
  file: string;
  word: string;
  lines: number[];
  /** How much one of the lines looks like the word's definition: 2 after a keyword, 1 by its shape, or else 0. */
  likelihood: number;
}

/** The first request waits for this search. A busy machine needs this long, and the request that it saves takes longer. */
const TIMEOUT_MS = 2000;
/** A search of more files than this would not finish in time, so it is not started. */
const MAX_TRACKED_FILES = 40_000;
/** The first search may be slow only because the disk's cache is cold. */
const MAX_TIMEOUTS = 2;
const MAX_RECORDS = 20_000;
const KEYWORD = "(?:def|class|function\\*?|func|fn|struct|enum|trait|interface|type|const|let|var|record)";

const searchesOf = attachTo((_: Checkout) => ({ timeouts: 0 }));

/** Reads the number of files from the header of git's index. It is 0 unless the workspace is a whole repository. */
function countTrackedFiles(workspace: string): number {
  const repository = findRepository(workspace);
  if (repository?.root !== workspace) return 0;
  const index = join(repository.gitFolder, "index");
  const header = tolerate(UNREACHABLE, () => (statSync(index).isFile() ? readStart(index, 12) : undefined));
  return header?.length === 12 ? header.readUInt32BE(8) : 0;
}

/** The pattern for a name that is a word or ends with it, as `do_sort` and `quickSort` do with `sort`. */
export const endingWith = (word: string): string =>
  `(?:(?:\\w*_)?${word}|\\w*${word.charAt(0).toUpperCase()}${word.slice(1)})`;

/**
 * Finds whole words, and names that end with one of `endings`, in the source files that Reins can parse. Returns
 * nothing unless the search was complete.
 */
export async function findOccurrences(
  { words, endings }: { words: string[]; endings: string[] },
  { checkout, project }: RunningAgent,
  signal: AbortSignal,
): Promise<Occurrences[]> {
  const searches = searchesOf(checkout);
  if (searches.timeouts >= MAX_TIMEOUTS || countTrackedFiles(checkout.settings.workspace) > MAX_TRACKED_FILES)
    return [];
  const patterns = [...new Set([...words, ...endings])].map((word) => {
    const name = endings.includes(word) ? endingWith(word) : word;
    return {
      word,
      name,
      use: new RegExp(`\\b${name}\\b`),
      declared: new RegExp(`\\b${KEYWORD}\\s+(?:\\([^)]*\\)\\s*)?${name}\\b|\\.${name} = (?:async )?function\\b`),
      shaped: new RegExp(`^[\\s\\w<>[\\],*&:]*\\b${name}\\s*(?:[:=][^=]|[(<].*[{(,)]\\s*$|\\($)`),
    };
  });
  const found = new Map<string, Occurrences>();
  let records = 0;
  const onRecord = (record: string): boolean => {
    const [, name = "", number, line = ""] = /^([^\0]*)\0(\d+):(.*)/.exec(record) ?? [];
    for (const { word, declared, shaped } of patterns.filter(({ use }) => use.test(line))) {
      const key = `${word} ${name}`;
      const entry = found.get(key) ?? { file: withoutDot(name), word, lines: [], likelihood: 0 };
      entry.lines.push(Number(number));
      entry.likelihood = Math.max(entry.likelihood, declared.test(line) ? 2 : Number(shaped.test(line)));
      found.set(key, entry);
    }
    return ++records < MAX_RECORDS;
  };
  const args = [
    ...["--null", "--line-number", "--with-filename", "--no-heading", "--max-columns=300", "--word-regexp"],
    `--type-add=source:*{${EXTENSIONS.join(",")}}`,
    "--type=source",
    ...patterns.map(({ name }) => `--regexp=${name}`),
    "--",
    ".",
  ];
  const query = { workspace: checkout.settings.workspace, args, separator: "\n", onRecord };
  const deadline = AbortSignal.timeout(TIMEOUT_MS);
  // This search only saves a request. If it fails, the model's own search will report why.
  const isComplete = await ripgrep(query, project.processes, AbortSignal.any([signal, deadline])).catch(() => false);
  searches.timeouts = !isComplete && deadline.aborted ? searches.timeouts + 1 : 0;
  return isComplete ? [...found.values()] : [];
}
