import { isObject } from "./text.ts";

/** Secret → what stands for it, longest secret first, in case one holds another. */
export type Masks = ReadonlyMap<string, string>;

/** Fields that are looked up or decoded, and not read. A mask would break them. */
const NOT_TEXT = new Set([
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

export function maskText(text: string, masks: Masks): string {
  let masked = text;
  for (const [secret, mask] of masks) if (masked.includes(secret)) masked = masked.replaceAll(secret, () => mask);
  return masked;
}

/** A copy with every string masked, at any depth. */
export function maskAll<Value>(value: Value, masks: Masks): Value {
  if (masks.size === 0) return value;
  if (typeof value === "string") return maskText(value, masks) as Value;
  if (Array.isArray(value)) return value.map((item) => maskAll(item, masks)) as Value;
  if (!isObject(value)) return value;
  const fields = Object.entries(value).map(([name, item]) => [name, NOT_TEXT.has(name) ? item : maskAll(item, masks)]);
  return Object.fromEntries(fields);
}

/** Masks text that comes in pieces, which may part a secret anywhere. */
export class StreamMask {
  #held = "";

  /** Holds back an end that could be the start of a secret. */
  add(piece: string, masks: Masks): string {
    const text = maskText(this.#held + piece, masks);
    let safe = text.length;
    for (const secret of masks.keys()) safe = Math.min(safe, startOfPartial(text, secret));
    this.#held = text.slice(safe);
    return text.slice(0, safe);
  }

  /** What was held back, now that nothing follows. */
  flush(): string {
    const held = this.#held;
    this.#held = "";
    return held;
  }
}

function startOfPartial(text: string, secret: string): number {
  const first = secret.charAt(0);
  for (let at = text.indexOf(first, text.length - secret.length + 1); at >= 0; at = text.indexOf(first, at + 1))
    if (secret.startsWith(text.slice(at))) return at;
  return text.length;
}
