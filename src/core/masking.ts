import { isObject, tryJson } from "../util/text.ts";

/** Replaces secrets with masks such as `[masked:DB_PASSWORD]`. */
export interface Masker {
  mask(text: string): string;
  /**
   * Returns the index of a suffix that could become a secret when more text arrives, or the text's length if none
   * could.
   */
  findUnfinishedSecret(text: string): number;
  /** Records text that the model wrote. A token that the model invented, for example for a test, is not masked. */
  noteModelText(text: string): void;
}

export const NO_MASKER: Masker = {
  mask: (text) => text,
  findUnfinishedSecret: (text) => text.length,
  noteModelText() {},
};

/** Fields that hold ids, paths or encoded data. Masking would break the code that uses them. */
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

/** Returns a copy of `value` with every string masked, at any depth. */
export function maskAll<Value>(value: Value, masker: Masker): Value {
  if (typeof value === "string") return masker.mask(value) as Value;
  if (Array.isArray(value)) return value.map((item) => maskAll(item, masker)) as Value;
  if (!isObject(value)) return value;
  const fields = Object.entries(value).map(([name, item]) => {
    if (name === "arguments" && typeof item === "string") return [name, maskJson(item, masker)];
    return [name, NOT_TEXT.has(name) ? item : maskAll(item, masker)];
  });
  return Object.fromEntries(fields);
}

/** Masks a call's arguments. They must stay valid JSON, or the endpoint would refuse every later request. */
function maskJson(json: string, masker: Masker): string {
  const masked = masker.mask(json);
  if (masked === json || isObject(tryJson(masked)) || !isObject(tryJson(json))) return masked;
  // The mask has replaced a number, which has no quotes around it, or a part of an escape sequence.
  const withQuotedNumbers = JSON.stringify(tryJson(json), (_, item) => (typeof item === "number" ? `${item}` : item));
  const maskedAgain = masker.mask(withQuotedNumbers);
  return isObject(tryJson(maskedAgain)) ? maskedAgain : "{}";
}

/** Masks the model's text while it streams. A chunk may end in the middle of a secret. */
export class StreamMask {
  #held = "";

  constructor(private readonly masker: Masker) {}

  /** Returns the masked text that is safe to show, and buffers a suffix that could be the start of a secret. */
  add(piece: string): string {
    const text = this.#held + piece;
    const safe = this.masker.findUnfinishedSecret(text);
    this.#held = text.slice(safe);
    return this.#mask(text.slice(0, safe));
  }

  /** Returns the buffered text. Call it when the stream has ended. */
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
