import type { Attachment } from "../../core/events.ts";
import { wasShown } from "../../core/seen.ts";
import type { RunningAgent } from "../../session/stages.ts";
import { type Definition, findConstructor, findEnclosing, listMembers } from "../../tools/syntax/definitions.ts";
import { CodeIndex, type Located, lastPartOf, stemOf, type Users } from "./code-index.ts";
import { Excerpts } from "./excerpts.ts";
import type { Mentions } from "./mentions.ts";
import { findOccurrences } from "./occurrences.ts";

/** Size limits in characters. What is attached in vain is paid for in every later request, so they are small. */
const ROOM = { members: 300, places: 1500 };
const LISTED = { definitions: 3, tests: 3 };

/** Attaches where the code that a message names is defined, used and tested, and the definitions that are short. */
export async function attachNamedCode(
  mentions: Mentions,
  attached: Attachment[],
  agent: RunningAgent,
  signal: AbortSignal,
): Promise<Attachment[]> {
  const { identifiers, capitalized, asksForTests } = mentions;
  const words = new Set([...identifiers, ...capitalized].flatMap((name) => name.split(".").slice(-2)));
  if (words.size === 0) return [];
  const index = new CodeIndex(await findOccurrences([...words], agent, signal), agent);
  const excerpts = new Excerpts(attached, agent);
  const places = new Map<string, string>();
  const defined: Located[] = [];
  for (const name of [...identifiers, ...capitalized]) {
    const isCertain = identifiers.includes(name);
    const found = await locate(name, isCertain, index);
    const [first] = found;
    if (!first) {
      const users = index.listUsers(isCertain ? [lastPartOf(name)] : []);
      if (users.files.length > 0 && users.others === 0)
        places.set(name, `${lastPartOf(name)} is in ${listFiles(users)}`);
      continue;
    }
    defined.push(first);
    const isShown = isCertain && found.length === 1 && excerpts.add(first);
    const base = findBase(first);
    const baseConstructor = isShown && base && findConstructor(base.file.definitions, base.definition);
    if (baseConstructor) excerpts.add({ file: base.file, definition: baseConstructor });
    const described = [...(isShown ? [] : found.slice(0, LISTED.definitions)), ...(base ? [base] : [])];
    for (const each of described) places.set(`${each.file.name} ${each.definition.first}`, describe(each));
  }
  const tests = asksForTests ? await describeTests(defined, index, excerpts) : "";
  const text = fitLines([...places.values(), tests].filter(Boolean), ROOM.places);
  if (!text || wasShown(agent.conversationLog.history.entries, text)) return excerpts.list();
  const names = defined.length > 0 ? defined.map(({ definition }) => definition.name) : places.keys();
  return [...excerpts.list(), { name: [...new Set(names)].join(", "), text }];
}

/** `Cart.total` falls back to `Cart`, since the method may be the one to add, and `shop.total` to `total`. */
async function locate(name: string, isCertain: boolean, index: CodeIndex): Promise<Located[]> {
  const [word = "", owner] = name.split(".").reverse();
  const exact = await index.findDefinitions(name);
  if (!isCertain) return exact.filter(({ definition }) => definition.depth === 0);
  if (exact.length > 0 || !owner) return exact;
  return index.findDefinitions(/^[A-Z]/.test(owner) ? owner : word);
}

/** The first base class of a class, if it is in the same file. The behaviour to change is often inherited. */
function findBase({ file, definition }: Located): Located | undefined {
  const named = /\bclass \w+(.*)/.exec(definition.signature)?.[1]?.match(/\w+/g) ?? [];
  const classes = file.definitions.filter(({ signature }) => /\bclass /.test(signature));
  const [base] = named.flatMap((word) => classes.filter(({ name }) => name === word));
  return base && { file, definition: base };
}

const withLines = ({ name, first, last }: Definition): string => `${name} ${first}-${last}`;

function describe({ file, definition }: Located): string {
  const members = new Set(listMembers(file.definitions, definition).map(({ name }) => lastPartOf(name)));
  const listed = fitLines([...members], ROOM.members).split("\n");
  const more = listed.length < members.size ? ` +${members.size - listed.length}` : "";
  return `${file.name}: ${withLines(definition)}${members.size > 0 ? `, with ${listed.join(" ")}${more}` : ""}`;
}

/** Names the test files that use the words most, and the tests in the first. A test that is named after one is attached. */
async function describeTests(defined: Located[], index: CodeIndex, excerpts: Excerpts): Promise<string> {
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
  const own =
    definitions.find((each) => each.first < each.last && stems.includes(ownName(each))) ??
    holders.find((each) => stems.some((stem) => ownName(each).startsWith(stem)));
  const isShown = file && own && excerpts.add({ file, definition: own });
  const tests = isShown ? [] : (own ? [own] : holders.slice(0, LISTED.tests)).map(withLines);
  const first = tests.length > 0 ? `${name} (${tests.join(", ")})` : name;
  return `Tested in ${listFiles({ files: [[first, lines], ...rest], others })}`;
}

function listFiles({ files, others }: Users): string {
  return files.map(([name]) => name).join(", ") + (others > 0 ? ` and ${others} more` : "");
}

function fitLines(lines: string[], room: number): string {
  const text = lines.join("\n");
  return text.length <= room ? text : text.slice(0, Math.max(0, text.lastIndexOf("\n", room)));
}
