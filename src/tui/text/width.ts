import { eastAsianWidth } from "get-east-asian-width";
import exactWidth, { type Options } from "string-width";

/** Characters that are each a grapheme by themselves and never an emoji: Latin, punctuation, boxes, Chinese. */
const SIMPLE = /^[ -~·–—‘’“”•…›→−⊘─-╿█-▏■▸○●✎✓✗⟨⟩、-〃〈-】一-鿿！-～]*$/;

/** Equal to `string-width`, which the bundle replaces with this. Common text skips its costly segmenting. */
export default function width(text: string, options?: Options): number {
  const plain = typeof text === "string" && text.includes("\x1b") ? text.replace(/\x1b\[\d+m/g, "") : text;
  if (options?.countAnsiEscapeCodes || options?.ambiguousIsNarrow === false || !plain || !SIMPLE.test(plain))
    return exactWidth(text, options);
  let columns = 0;
  for (let i = 0; i < plain.length; i++) {
    const code = plain.charCodeAt(i);
    columns += code < 0x3000 ? 1 : eastAsianWidth(code);
  }
  return columns;
}
