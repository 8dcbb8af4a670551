import { hash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DISK_FULL, tolerate, UNREACHABLE, UNWRITABLE } from "../../system/errors.ts";
import { writePrivateFile } from "../../system/files/files.ts";

const MAX_CHARACTERS_IN_MEMORY = 4_000_000;
const ID = /^[0-9a-f]{20}$/;
const CANNOT_SAVE = [...UNWRITABLE, ...DISK_FULL];

/**
 * The contents of files as the model last saw them, so that it can be sent a diff when a file changes. They are saved
 * only when a turn ends, to keep tool calls fast. If one is missing, the model is told the file's name without a diff.
 */
export class KnownTexts {
  readonly #unsaved = new Map<string, string>();
  #characters = 0;

  constructor(private readonly folder: string) {}

  /** Returns the text's id. */
  add(text: string): string {
    const id = hash("sha256", text).slice(0, 20);
    if (!this.#unsaved.has(id)) this.#characters += text.length;
    this.#unsaved.set(id, text);
    return id;
  }

  get isFull(): boolean {
    return this.#characters > MAX_CHARACTERS_IN_MEMORY;
  }

  get(id = ""): string | undefined {
    if (!ID.test(id)) return undefined;
    return this.#unsaved.get(id) ?? tolerate(UNREACHABLE, () => readFileSync(join(this.folder, id), "utf8"));
  }

  /** Saves the texts among `ids`, and forgets the others. */
  save(ids: (string | undefined)[]): void {
    for (const id of ids) {
      const text = this.#unsaved.get(id ?? "");
      const path = join(this.folder, id ?? "");
      if (text !== undefined && !existsSync(path)) tolerate(CANNOT_SAVE, () => writePrivateFile(path, text));
    }
    this.#unsaved.clear();
    this.#characters = 0;
  }
}
