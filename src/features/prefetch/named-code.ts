import type { Attachment } from "../../core/events.ts";
import { wasShown } from "../../core/seen.ts";
import type { RunningAgent } from "../../session/stages.ts";
import { findConstructor, listMembers, withLines } from "../../tools/syntax/definitions.ts";
import { CodeIndex, type Located, lastPartOf, listFiles } from "./code-index.ts";
import { Excerpts } from "./excerpts.ts";
import type { Mentions } from "./mentions.ts";
import { describeTests } from "./named-tests.ts";
import { findOccurrences } from "./occurrences.ts";

/** Size limits in characters. What is attached in vain is paid for in every later request, so they are small. */
const ROOM = { members: 300, places: 1500 };
const MAX_DEFINITIONS = 3;
const MAX_NAMESAKES = 2;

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
    const isOwnerOnly = !isShown && found.length === 1 && lastPartOf(first.definition.name) !== lastPartOf(name);
    for (const each of isOwnerOnly ? listNamesakes(first, lastPartOf(name)) : []) excerpts.add(each);
    const base = findBase(first);
    const baseConstructor = isShown && base && findConstructor(base.file.definitions, base.definition);
    if (baseConstructor) excerpts.add({ file: base.file, definition: baseConstructor });
    const described = [...(isShown ? [] : found.slice(0, MAX_DEFINITIONS)), ...(base ? [base] : [])];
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

/** The members of a class that share a word with a new member's name, as `add_item` does with `remove_item`. */
function listNamesakes({ file, definition }: Located, member: string): Located[] {
  const wordsOf = (name: string): string[] =>
    (name.match(/[A-Z]?[a-z]{3,}/g) ?? []).map((word) => word.toLowerCase().replace(/s$/, ""));
  const wanted = wordsOf(member);
  const alike = listMembers(file.definitions, definition).filter(({ name }) =>
    wordsOf(lastPartOf(name)).some((word) => wanted.includes(word)),
  );
  return alike.length <= MAX_NAMESAKES ? alike.map((each) => ({ file, definition: each })) : [];
}

function describe({ file, definition }: Located): string {
  const members = new Set(listMembers(file.definitions, definition).map(({ name }) => lastPartOf(name)));
  const listed = fitLines([...members], ROOM.members).split("\n");
  const more = listed.length < members.size ? ` +${members.size - listed.length}` : "";
  return `${file.name}: ${withLines(definition)}${members.size > 0 ? `, with ${listed.join(" ")}${more}` : ""}`;
}

function fitLines(lines: string[], room: number): string {
  const text = lines.join("\n");
  return text.length <= room ? text : text.slice(0, Math.max(0, text.lastIndexOf("\n", room)));
}
