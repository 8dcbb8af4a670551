import type { RunningAgent } from "../../session/stages.ts";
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

/** The first request waits for this search, so a repository that takes longer gets no answer. */
const TIMEOUT_MS = 500;
const MAX_RECORDS = 20_000;
const KEYWORD = "(?:def|class|function\\*?|func|fn|struct|enum|trait|interface|type|const|let|var|record)";

/** Finds whole words in the source files that Reins can parse. Returns nothing unless the search was complete. */
export async function findOccurrences(
  words: string[],
  { checkout, project }: RunningAgent,
  signal: AbortSignal,
): Promise<Occurrences[]> {
  const patterns = words.map((word) => ({
    word,
    use: new RegExp(`\\b${word}\\b`),
    declared: new RegExp(`\\b${KEYWORD}\\s+(?:\\([^)]*\\)\\s*)?${word}\\b`),
    shaped: new RegExp(`^[\\s\\w<>[\\],*&:]*\\b${word}\\s*(?:[:=][^=]|[(<].*[{(,)]\\s*$|\\($)`),
  }));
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
    ...words.map((word) => `--regexp=${word}`),
    "--",
    ".",
  ];
  const query = { workspace: checkout.settings.workspace, args, separator: "\n", onRecord };
  const deadline = AbortSignal.timeout(TIMEOUT_MS);
  // This search only saves a request. If it fails, the model's own search will report why.
  const isComplete = await ripgrep(query, project.processes, AbortSignal.any([signal, deadline])).catch(() => false);
  return isComplete ? [...found.values()] : [];
}
