import { type Definition, findEnclosing, withLines } from "../../tools/syntax/definitions.ts";
import { type CodeIndex, lastPartOf, listFiles, stemOf } from "./code-index.ts";
import type { Excerpts } from "./excerpts.ts";

/** The word by which tests would refer to a definition, and the definition's file. */
export interface Subject {
  word: string;
  file: string;
}

const MAX_LISTED_TESTS = 3;
const MAX_SAMPLE_LINES = 40;

/** Attaches one test of the definitions, preferably one that is named after them. Failing that, says where they are tested. */
export async function describeTests(defined: Subject[], index: CodeIndex, excerpts: Excerpts): Promise<string> {
  const words = defined.map(({ word }) => word);
  const subjects = [...words, ...defined.map(({ file }) => file)];
  const { files, others } = index.listUsers(words, { inTests: true, subjects });
  const [[name, lines] = ["", []], ...rest] = files;
  if (!name) return "";
  const file = await index.parse(name);
  const definitions = file?.definitions ?? [];
  const holders = [...new Set(lines.flatMap((line) => findEnclosing(definitions, line) ?? []))];
  const stems = words.map(stemOf);
  const ownName = (each: Definition): string => stemOf(lastPartOf(each.name));
  const namedAfter = holders.filter((each) => each.depth < 2 && stems.some((stem) => ownName(each).startsWith(stem)));
  const own =
    definitions.find((each) => each.depth === 0 && each.first < each.last && stems.includes(ownName(each))) ??
    namedAfter.toSorted((a, b) => a.last - a.first - (b.last - b.first))[0];
  // Any test shows the file's imports and style, and gives a place to insert a new one.
  const isRelated = (each: Definition): boolean =>
    own ? own.first <= each.first && each.last <= own.last : /^test/i.test(lastPartOf(each.name));
  const sample = [own ?? [], holders]
    .flat()
    .find((each) => isRelated(each) && each.last - each.first < MAX_SAMPLE_LINES);
  const isShown = file && sample && excerpts.add({ file, definition: sample });
  if (isShown) return "";
  const tests = (own ? [own] : holders.slice(0, MAX_LISTED_TESTS)).map(withLines);
  const first = tests.length > 0 ? `${name} (${tests.join(", ")})` : name;
  return `Tested in ${listFiles({ files: [[first, lines], ...rest], others })}`;
}
