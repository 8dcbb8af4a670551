import type { Attachment } from "../../core/events.ts";
import type { RunningAgent } from "../../session/stages.ts";
import { pageOf, thinNumbers, UNLIMITED } from "../../tools/page.ts";
import { listLineRanges, listMembers } from "../../tools/syntax/definitions.ts";
import { isTestFile } from "../receipt/file-kinds.ts";
import type { Located, SourceFile } from "./code-index.ts";
import { isAttached, isKnown } from "./named-files.ts";

/**
 * Size limits in characters. One message's excerpts cost less than two requests that would read them. Later in a
 * conversation a request costs more, so a longer definition is worth sending.
 */
const ROOM = { code: 7500, definition: 3500, laterDefinition: 5500, wholeClass: 1500, imports: 600 };

/** The definitions that go along whole, each file's first with the imports if they matter. */
export class Excerpts {
  readonly #added: Attachment[] = [];
  #room = ROOM.code;

  constructor(
    private readonly attached: Attachment[],
    private readonly agent: RunningAgent,
  ) {}

  list(): Attachment[] {
    return this.#added;
  }

  /** Attaches a definition if it is short. Returns whether the model has it now. */
  add({ file, definition }: Located): boolean {
    const name = `${file.name}#${definition.name.replace(/[^\w$.]+/g, "_")}`;
    if ([...this.attached, ...this.#added].some((each) => [file.name, name].includes(each.name))) return true;
    const [range = [1, 1]] = listLineRanges([definition], file.text);
    const whole = show(file, range);
    const body = (whole.length > ROOM.wholeClass && showMembers({ file, definition })) || whole;
    const isLater = this.agent.conversationLog.history.entries.some(({ message }) => message.role === "assistant");
    if (body.length > Math.min(isLater ? ROOM.laterDefinition : ROOM.definition, this.#room)) return false;
    const imports = isAttached(file.name, this.#added) ? "" : showImports(file);
    // A new test nearly always needs to know the imports. Other code shows that it does by using them.
    const needsImports = imports && (isTestFile(file.name) || usesAny(body, imports));
    const text = needsImports ? `${imports}\n--\n${body}` : body;
    if (isKnown(file.path, body, this.agent, range)) return true;
    this.#room -= text.length;
    this.#added.push({ name, text });
    return true;
  }
}

const show = ({ text }: SourceFile, [first, last]: [number, number]): string =>
  thinNumbers(pageOf(text, first, last - first + 1, UNLIMITED).lines).join("\n");

/** A class from its first member on. A long description often stands above the members. */
function showMembers({ file, definition }: Located): string | undefined {
  if (!/\bclass /.test(definition.signature)) return undefined;
  const { nameLine, last } = definition;
  const [members] = listLineRanges(listMembers(file.definitions, definition), file.text);
  return members && `${show(file, [nameLine, nameLine])}\n--\n${show(file, [members[0], last])}`;
}

/** The lines above a file's first definition, if they are few. */
function showImports(file: SourceFile): string {
  const [[top] = [1]] = listLineRanges(file.definitions.slice(0, 1), file.text);
  // The comments at the top of a file are mostly its licence.
  const start = file.text.split("\n", top - 1).findIndex((line) => !/^\s*(\/\/|\/?\*|#(?!\w)|$)/.test(line)) + 1;
  const imports = start > 0 ? show(file, [start, top - 1]).trimEnd() : "";
  return imports.length <= ROOM.imports ? imports : "";
}

function usesAny(code: string, imports: string): boolean {
  const words = new Set(code.match(/\w+/g));
  const names = imports.match(/\w+(?="?\s*(?:[,;}=]|from |$))/gm) ?? [];
  return names.some((name) => words.has(name));
}
