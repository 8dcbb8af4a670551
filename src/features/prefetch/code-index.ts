import { basename, resolve } from "node:path";
import type { RunningAgent } from "../../session/stages.ts";
import { realPath } from "../../system/files/paths.ts";
import { type Definition, listDefinitions } from "../../tools/syntax/definitions.ts";
import { compareText } from "../../util/text.ts";
import { isTestFile } from "../receipt/file-kinds.ts";
import { readIfAllowed } from "./named-files.ts";
import { endingWith, type Occurrences } from "./occurrences.ts";

export interface SourceFile {
  name: string;
  path: string;
  text: string;
  definitions: Definition[];
}

export interface Located {
  file: SourceFile;
  definition: Definition;
}

export interface Users {
  /** Each file with the lines that use the words. */
  files: [string, number[]][];
  others: number;
}

const MAX_LISTED_FILES = 3;
/** The first request waits for the parser, which takes about a tenth of a second for this much. */
const MAX_PARSED_BYTES = 400_000;
/** A name that seems to be defined in more files than this is too common to say which one the user means. */
const MAX_DEFINING_FILES = 4;

/** Reduces `CartItem`, `cart_item.py` and `tests/test_cart_item.py` to the same text. */
export const stemOf = (name: string): string =>
  name
    .replace(/.*\/|\..*/g, "")
    .toLowerCase()
    .replace(/^tests?|tests?$|[_ -]/g, "");

export const lastPartOf = (name: string): string => name.slice(name.lastIndexOf(".") + 1);

/** Says where words are defined and used, from one search. It sees only files that the model may read unasked. */
export class CodeIndex {
  readonly #parsed = new Map<string, SourceFile | undefined>();
  #room = MAX_PARSED_BYTES;

  constructor(
    private readonly occurrences: Occurrences[],
    private readonly agent: RunningAgent,
  ) {}

  /** The definitions of a name such as `total` or `Cart.total`, outside the tests. */
  async findDefinitions(name: string): Promise<Located[]> {
    const [word, owner] = name.split(".").reverse();
    const ownerFiles = new Set(this.occurrences.flatMap((each) => (each.word === owner ? each.file : [])));
    const possible = this.#listPossible(word).filter(({ file }) => !owner || ownerFiles.has(file));
    const wanted = `.${[owner, word].filter(Boolean).join(".")}`;
    return this.#findAmong(possible, ({ name }) => `.${name}`.endsWith(wanted));
  }

  /** The definitions whose names end with a word. Files that are named after the `kind` of code come first. */
  async findByEnding(word: string, kind: string): Promise<Located[]> {
    const uses = this.#listPossible(word);
    const ofKind = uses.filter(({ file }) => file.includes(kind));
    const ending = new RegExp(`(?:^|\\.)${endingWith(word)}$`);
    const isWanted = ({ name, first, last }: Definition): boolean => first < last && ending.test(name);
    const found = await this.#findAmong(ofKind.length > 0 ? ofKind : uses, isWanted);
    const exact = found.filter(({ definition }) => lastPartOf(definition.name).toLowerCase() === word);
    return exact.length > 0 ? exact : found;
  }

  #listPossible(word?: string): Occurrences[] {
    return this.occurrences.filter((each) => each.word === word && each.likelihood > 0 && !isTestFile(each.file));
  }

  async #findAmong(possible: Occurrences[], isWanted: (definition: Definition) => boolean): Promise<Located[]> {
    const declared = possible.filter(({ likelihood }) => likelihood === 2);
    const candidates = declared.length > 0 ? declared : possible;
    if (candidates.length > MAX_DEFINING_FILES) return [];
    const found: Located[] = [];
    for (const candidate of candidates.toSorted((a, b) => compareText(a.file, b.file))) {
      const file = await this.parse(candidate.file);
      if (file) found.push(...file.definitions.filter(isWanted).map((definition) => ({ file, definition })));
    }
    return found;
  }

  /**
   * The first few files that use any of the words, and how many others there are. A file that is named after one
   * of `subjects` comes first, and then those with the most uses.
   */
  listUsers(words: string[], { inTests = false, subjects = words } = {}): Users {
    const lines = new Map<string, number[]>();
    for (const each of this.occurrences)
      if (words.includes(each.word) && isTestFile(each.file) === inTests)
        lines.set(each.file, [...(lines.get(each.file) ?? []), ...each.lines]);
    const stems = subjects.map(stemOf);
    const score = ([file, uses]: [string, number[]]): number => {
      const isNamedAfter = basename(file)
        .split(".")
        .some((part) => stems.includes(stemOf(part)));
      return (isNamedAfter ? 1e6 : 0) + uses.length;
    };
    const ranked = [...lines].sort((a, b) => score(b) - score(a) || compareText(a[0], b[0]));
    const files = ranked.slice(0, MAX_LISTED_FILES).filter(([file]) => {
      const named = this.#pathOf(file);
      return this.agent.mayShow({ named, path: realPath(named) });
    });
    return { files, others: Math.max(0, ranked.length - MAX_LISTED_FILES) };
  }

  /** Returns undefined for a file that may not be read, or once too much has been parsed. */
  async parse(name: string): Promise<SourceFile | undefined> {
    if (this.#parsed.has(name)) return this.#parsed.get(name);
    const path = this.#pathOf(name);
    const text = readIfAllowed(path, this.#room, this.agent);
    this.#room -= text?.length ?? 0;
    const definitions = text && (await listDefinitions(path, text));
    const file = text && definitions ? { name, path, text, definitions } : undefined;
    this.#parsed.set(name, file);
    return file;
  }

  #pathOf(name: string): string {
    return resolve(this.agent.checkout.settings.workspace, name);
  }
}

export function listFiles({ files, others }: Users): string {
  return files.map(([name]) => name).join(", ") + (others > 0 ? ` and ${others} more` : "");
}
