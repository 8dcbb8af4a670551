import { isObject } from "../util/text.ts";

/** Replaces secrets with masks such as `[masked:DB_PASSWORD]`. */
export interface Masker {
  mask(text: string): string;
  /** Where an ending begins that more text could turn into a secret. The text's length if there is none. */
  findUnfinishedSecret(text: string): number;
  /** A token that the model itself has made up, as for a test, is no secret from the model. */
  noteModelText(text: string): void;
}

export const NO_MASKER: Masker = {
  mask: (text) => text,
  findUnfinishedSecret: (text) => text.length,
  noteModelText() {},
};

/** Fields that are looked up or decoded, and not read. A mask would break them. */
const NOT_TEXT = new Set([
  "type",
  "id",
  "call",
  "record",
  "records",
  "folder",
  "folders",
  "seen",
  "origin",
  "workspace",
  "image",
  "images",
]);

/** A copy with every string masked, at any depth. */
export function maskAll<Value>(value: Value, masker: Masker): Value {
  if (typeof value === "string") return masker.mask(value) as Value;
  if (Array.isArray(value)) return value.map((item) => maskAll(item, masker)) as Value;
  if (!isObject(value)) return value;
  const fields = Object.entries(value).map(([name, item]) => [name, NOT_TEXT.has(name) ? item : maskAll(item, masker)]);
  return Object.fromEntries(fields);
}

/** Masks the model's text as it streams in. A piece may end in the middle of a secret. */
export class StreamMask {
  #held = "";

  constructor(private readonly masker: Masker) {}

  /** Holds back an ending that could be the start of a secret. */
  add(piece: string): string {
    const text = this.#held + piece;
    const safe = this.masker.findUnfinishedSecret(text);
    this.#held = text.slice(safe);
    return this.#mask(text.slice(0, safe));
  }

  /** What was held back, now that nothing follows. */
  flush(): string {
    const held = this.#held;
    this.#held = "";
    return this.#mask(held);
  }

  #mask(text: string): string {
    this.masker.noteModelText(text);
    return this.masker.mask(text);
  }
}
