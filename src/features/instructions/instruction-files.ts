import { dirname } from "node:path";
import { resolveLinks } from "../../system/files/paths.ts";
import { shortPath } from "../../util/paths.ts";
import { type Phrase, phraseOf } from "../../util/phrase.ts";
import { cutMiddle } from "../../util/text.ts";
import { includeFor, mentionsIn } from "./includes.ts";
import type { Places } from "./places.ts";
import type { Reader } from "./reader.ts";
import { texts } from "./texts.ts";

/** Instructions that are sent only when the model works on matching files. */
export interface ScopedRule {
  covers(path: string): boolean;
  blocks: string[];
}

interface Source {
  path: string;
  usersOwn: boolean;
  remarks: Phrase[];
  /** The include depth of this file: 0 if no other file included it. */
  depth: number;
}

const MAX_FILE_LENGTH = 40_000;
const MAX_TOTAL_LENGTH = 200_000;
const MAX_INCLUDE_DEPTH = 5;

/** Collects instruction files and the files that they include. No file is collected twice. */
export class InstructionFiles {
  /** The text of each file, in the form that is sent to the model. */
  readonly blocks: string[] = [];
  readonly scoped: ScopedRule[] = [];
  /** Maps a real path, or a file's whole text, to the file that first supplied it. */
  readonly #sources: Map<string, string>;

  /** Content that `earlier` already gathered is not repeated. */
  constructor(
    private readonly reader: Reader,
    earlier?: InstructionFiles,
  ) {
    this.#sources = new Map(earlier ? earlier.#sources : []);
  }

  async add(places: Places): Promise<void> {
    const { reader } = this;
    const [taken = [], ...others] = places.instructions;
    const sourceOf = (path: string): Source => ({ path, usersOwn: places.usersOwn, remarks: [], depth: 0 });
    for (const path of taken) this.#addFile(sourceOf(path));
    for (const path of others.flat())
      if (!this.#sources.has(resolveLinks(path))) reader.skip(path, texts.replacedBy(reader.show(taken[0] ?? "")));
    for (const path of places.rules.flatMap((folder) => reader.markdownIn(folder)))
      await this.#addRule(sourceOf(path), places.base);
  }

  /** Adds the files that a text names with `@`. They are looked for in `folders`. */
  include(
    mentions: string[],
    folders: string[],
    { path: from, usersOwn }: Omit<Source, "remarks" | "depth">,
    depth = 1,
  ): void {
    const { reader } = this;
    const by = reader.show(from);
    for (const { path, exists } of mentions.flatMap((mention) => includeFor(mention, folders) ?? [])) {
      if (this.#sources.has(resolveLinks(path))) continue;
      if (!exists) reader.refuse(path, texts.missingInclude(by));
      else if (!reader.mayInclude(path, from, usersOwn)) reader.refuse(path, texts.privateInclude(by));
      else if (depth > MAX_INCLUDE_DEPTH) reader.refuse(path, texts.tooDeep(MAX_INCLUDE_DEPTH));
      else this.#addFile({ path, usersOwn, depth, remarks: [texts.includedBy(by)] });
    }
  }

  #addFile(source: Source): void {
    if (this.#repeats(source.path, resolveLinks(source.path))) return;
    const text = this.reader.read(source.path, source.usersOwn);
    // On Windows, git checks out a symbolic link as a text file that contains the link's target.
    if (text !== undefined) this.#addText(source, /^[\w./-]+\.md$/i.test(text) ? `@${text}` : text);
  }

  async #addRule(source: Source, base: string): Promise<void> {
    if (this.#repeats(source.path, resolveLinks(source.path))) return;
    const text = this.reader.read(source.path, source.usersOwn);
    if (text === undefined) return;
    const { parseRule } = await import("./rule.ts");
    let rule: ReturnType<typeof parseRule>;
    try {
      rule = parseRule(text, source.path, base);
    } catch (error) {
      return this.reader.refuse(source.path, phraseOf(error));
    }
    const { body, globs, covers, onRequest } = rule;
    if (onRequest) return this.reader.skip(source.path, texts.onRequest);
    if (globs.length === 0) return this.#addText(source, body);
    const apart = new InstructionFiles(this.reader, this);
    apart.#addText({ ...source, remarks: [texts.whenMatching(globs.join(", "))] }, body, ` for ${globs.join(", ")}`);
    this.scoped.push({ covers, blocks: apart.blocks });
  }

  #addText(source: Source, text: string, scope = ""): void {
    const { reader, blocks } = this;
    const { path, remarks, depth } = source;
    if (!text) {
      reader.skip(path, texts.empty);
      return;
    }
    // Equal texts in different folders are not duplicates if they have includes, because `@name` is relative to the
    // folder.
    const mentions = depth === 0 || /\.(mdc?|markdown|txt)$/i.test(path) ? mentionsIn(text) : [];
    if (this.#repeats(path, mentions.length > 0 ? `${dirname(path)}\n${text}` : `\n${text}`)) return;
    if (blocks.reduce((sum, { length }) => sum + length, 0) > MAX_TOTAL_LENGTH) {
      reader.refuse(path, texts.tooMuch(MAX_TOTAL_LENGTH));
      return;
    }
    const problem = text.length > MAX_FILE_LENGTH ? texts.cut(MAX_FILE_LENGTH) : undefined;
    reader.entries.push({ kind: "instructions", path, remarks, problem });
    const name = shortPath(path, reader.settings.workspace);
    if (!/^@\S+$/.test(text)) blocks.push(`Instructions from ${name}${scope}:\n${cutMiddle(text, MAX_FILE_LENGTH)}`);
    this.include(mentions, [dirname(path), dirname(resolveLinks(path)), reader.root], source, depth + 1);
  }

  #repeats(path: string, key: string): boolean {
    const first = this.#sources.get(key);
    if (first === undefined) this.#sources.set(key, path);
    else if (first !== path) this.reader.skip(path, texts.sameAs(this.reader.show(first)));
    return first !== undefined;
  }
}
