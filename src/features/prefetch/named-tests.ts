import { type Definition, findEnclosing, withLines } from "../../tools/syntax/definitions.ts";
import { type CodeIndex, type Located, lastPartOf, listFiles, stemOf } from "./code-index.ts";
import type { Excerpts } from "./excerpts.ts";

const MAX_LISTED_TESTS = 3;

/** Names the test files that use the definitions most, and the tests in the first. A test that is named after one is attached. */
export async function describeTests(defined: Located[], index: CodeIndex, excerpts: Excerpts): Promise<string> {
  const words = defined.map(({ definition }) => lastPartOf(definition.name));
  const subjects = [...words, ...defined.map(({ file }) => file.name)];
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
  const isShown = file && own && excerpts.add({ file, definition: own });
  const tests = isShown ? [] : (own ? [own] : holders.slice(0, MAX_LISTED_TESTS)).map(withLines);
  const first = tests.length > 0 ? `${name} (${tests.join(", ")})` : name;
  return `Tested in ${listFiles({ files: [[first, lines], ...rest], others })}`;
}
