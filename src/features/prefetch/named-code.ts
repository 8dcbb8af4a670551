import type { Attachment } from "../../core/events.ts";
import { wasShown } from "../../core/seen.ts";
import type { RunningAgent } from "../../session/stages.ts";
import { findConstructor, listMembers, withLines } from "../../tools/syntax/definitions.ts";
import { CodeIndex, type Located, lastPartOf, listFiles } from "./code-index.ts";
import { Excerpts } from "./excerpts.ts";
import type { Mentions } from "./mentions.ts";
import { describeTests, type Subject } from "./named-tests.ts";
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
  const { identifiers, capitalized, described, asksForTests } = mentions;
  const names = [...identifiers, ...identifiers.flatMap(shortenMember), ...capitalized];
  const words = names.flatMap((name) => name.split(".").slice(-2));
  const endings = described.map(({ word }) => word);
  if (words.length + endings.length === 0) return [];
  const index = new CodeIndex(await findOccurrences({ words, endings }, agent, signal), agent);
  const excerpts = new Excerpts(attached, agent);
  const places = new Set<string>();
  const subjects: Subject[] = [];
  for (const name of [...identifiers, ...capitalized]) {
    const isCertain = identifiers.includes(name);
    const found = withoutOverloads(await locate(name, isCertain, index));
    const [first] = found;
    if (!first) {
      // The `domain` of `req.domain` is an ordinary word, which may occur for any reason.
      const isDistinct = isCertain && !/\.[a-z]+$/.test(name);
      const users = index.listUsers(isDistinct ? [lastPartOf(name)] : []);
      if (users.files.length > 0 && users.others === 0) places.add(`${lastPartOf(name)} is in ${listFiles(users)}`);
      continue;
    }
    subjects.push({ word: lastPartOf(first.definition.name), file: first.file.name });
    const isShown = isCertain && found.length === 1 && excerpts.add(first);
    const isOwnerOnly = !isShown && found.length === 1 && lastPartOf(first.definition.name) !== lastPartOf(name);
    for (const each of isOwnerOnly ? listNamesakes(first, lastPartOf(name)) : []) excerpts.add(each);
    for (const each of isShown ? [] : found.slice(0, MAX_DEFINITIONS)) places.add(describe(each));
    const base = isShown && findBase(first);
    const baseConstructor = base && findConstructor(base.file.definitions, base.definition);
    // A class with a constructor of its own seldom needs its base to be understood.
    if (!baseConstructor || findConstructor(first.file.definitions, first.definition)) continue;
    excerpts.add({ file: base.file, definition: baseConstructor });
    places.add(`Its base class is in ${describe(base)}`);
  }
  for (const { word, kind } of described) {
    const found = await index.findByEnding(word, kind);
    const [first] = found;
    if (!first || found.length > MAX_NAMESAKES) continue;
    subjects.push({ word, file: first.file.name });
    for (const each of found) if (!excerpts.add(each)) places.add(describe(each));
  }
  const tests = asksForTests ? await describeTests(subjects, index, excerpts) : "";
  const text = fitLines([...places, tests].filter(Boolean), ROOM.places);
  if (!text || wasShown(agent.conversationLog.history.entries, text)) return excerpts.list();
  const located = subjects.length > 0 ? subjects.map(({ word }) => word) : identifiers;
  return [...excerpts.list(), { name: [...new Set(located)].join(", "), text }];
}

/** Of definitions with one name in one file, keeps the longest. The others are usually just signatures of its overloads. */
function withoutOverloads(found: Located[]): Located[] {
  const lengthOf = ({ definition }: Located): number => definition.last - definition.first;
  const longestFirst = found.toSorted((a, b) => lengthOf(b) - lengthOf(a));
  const isSame = (a: Located, b: Located): boolean => a.file === b.file && a.definition.name === b.definition.name;
  return found.filter((each) => longestFirst.find((other) => isSame(each, other)) === each);
}

/** Turns `cart.removeItem` into `cart.item`. A new member of an object is often written beside that one. */
function shortenMember(name: string): string[] {
  const [, owner, word] = /\b([a-z]\w*)\.\w*(?:_|[a-z](?=[A-Z]))([A-Za-z][a-z]{2,})$/.exec(name) ?? [];
  return word ? [`${owner}.${word.toLowerCase()}`] : [];
}

/** `Cart.total` falls back to `Cart`, since the method may be the one to add, and `shop.total` to `total`. See also `shortenMember`. */
async function locate(name: string, isCertain: boolean, index: CodeIndex): Promise<Located[]> {
  const [word = "", owner] = name.split(".").reverse();
  const exact = await index.findDefinitions(name);
  if (!isCertain) return exact.filter(({ definition }) => definition.depth === 0);
  if (exact.length > 0 || !owner) return exact;
  const wider = await index.findDefinitions(/^[A-Z]/.test(owner) ? owner : word);
  const [shorter] = shortenMember(name);
  return wider.length === 0 && shorter ? index.findDefinitions(shorter) : wider;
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
