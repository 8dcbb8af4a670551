import { eastAsianWidth } from "get-east-asian-width";
import type { Options } from "string-width";

/** Characters that are each a grapheme by themselves and never an emoji: Latin, punctuation, boxes, Chinese. */
const SIMPLE = /^[ -~·–—‘’“”•…›→−⊘⋮↳─-╿█-▏■▸○●✎✓✗⟨⟩⠀-⣿、-〃〈-】一-鿿！-～]*$/;
const MAX_REMEMBERED = 2000;

let ambiguousAsWide = false;
/** Caches widths, because most lines of a frame were also in the previous frame. */
const known = new Map<string, number>();

/** `string-width` is loaded on first use, because its Unicode tables would delay the first screen. */
function exactWidth(text: string, options?: Options): number {
  const { default: stringWidth }: typeof import("string-width") = require("string-width");
  return stringWidth(text, options);
}

/** Some terminals, many of them in China, give two columns to characters such as “, → and ─. */
export function setAmbiguousWide(wide: boolean): void {
  ambiguousAsWide = wide;
  known.clear();
}

export const isAmbiguousWide = (): boolean => ambiguousAsWide;

/**
 * A faster `string-width` with the same results. The bundle uses it in place of that package. Common text skips the
 * slow grapheme segmentation.
 */
export default function width(text: string, options?: Options): number {
  if (options || typeof text !== "string") return exactWidth(text, options);
  let columns = known.get(text);
  if (columns !== undefined) return columns;
  columns = measure(text);
  if (known.size === MAX_REMEMBERED) known.clear();
  if (text.length < MAX_REMEMBERED) known.set(text, columns);
  return columns;
}

function measure(text: string): number {
  const plain = text.includes("\x1b") ? text.replace(/\x1b\[\d+m/g, "") : text;
  if (!SIMPLE.test(plain)) return exactWidth(text, { ambiguousIsNarrow: !ambiguousAsWide });
  const narrowBelow = ambiguousAsWide ? 0x80 : 0x3000;
  let columns = 0;
  for (let i = 0; i < plain.length; i++) {
    const code = plain.charCodeAt(i);
    columns += code < narrowBelow ? 1 : eastAsianWidth(code, { ambiguousAsWide });
  }
  return columns;
}
