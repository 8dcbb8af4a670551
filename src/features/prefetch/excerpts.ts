import type { Attachment } from "../../core/events.ts";
import type { RunningAgent } from "../../session/stages.ts";
import { pageOf, thinNumbers, UNLIMITED } from "../../tools/page.ts";
import { listLineRanges } from "../../tools/syntax/definitions.ts";
import type { Located } from "./code-index.ts";
import { isAttached, isKnown } from "./named-files.ts";

/** Size limits in characters. One message's excerpts cost less than two requests that would read them. */
const ROOM = { code: 6500, definition: 3500, imports: 600 };

/** The definitions that go along whole, each file's first with the file's imports. */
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
    const show = ([first, last]: [number, number]): string =>
      thinNumbers(pageOf(file.text, first, last - first + 1, UNLIMITED).lines).join("\n");
    const [range = [1, 1], top = range] = [definition, file.definitions[0] ?? definition].flatMap((each) =>
      listLineRanges([each], file.text),
    );
    const body = show(range);
    if (body.length > Math.min(ROOM.definition, this.#room)) return false;
    // The comments at the top of a file are mostly its licence.
    const start = file.text.split("\n", top[0]).findIndex((line) => !/^\s*(\/\/|\/?\*|#(?!\w)|$)/.test(line)) + 1;
    const hasImports = start > 0 && start < top[0] && !isAttached(file.name, this.#added);
    const imports = hasImports ? show([start, top[0] - 1]).trimEnd() : "";
    const text = imports && imports.length <= ROOM.imports ? `${imports}\n--\n${body}` : body;
    if (isKnown(file.path, body, this.agent, range)) return true;
    this.#room -= text.length;
    this.#added.push({ name, text });
    return true;
  }
}
