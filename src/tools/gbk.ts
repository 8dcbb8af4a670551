import { isUtf8 } from "node:buffer";
import { tolerate, UNREACHABLE } from "../system/errors.ts";
import { chunksOf } from "../system/files/files.ts";
import { trimPartialEnd, trimPartialStart } from "../system/processes/utf8.ts";

/** The share of characters that must lie in GB 2312, the common part of GBK. Latin-1 and Shift JIS seldom do. */
const MIN_COMMON_SHARE = 0.75;
/** The least number and share of frequent characters for a file to be read as GBK without being asked to. */
const SURE = { characters: 4, share: 0.9 };

/** Whether a file is Chinese text in GBK. The first chunk that is not UTF-8 decides. */
export function isGbkFile(path: string): boolean {
  const inspect = (): boolean => {
    let isFirst = true;
    for (const chunk of chunksOf(path)) {
      if (!isUtf8(trimPartialEnd(isFirst ? chunk : trimPartialStart(chunk)))) return looksLikeGbk(chunk);
      isFirst = false;
    }
    return false;
  };
  return tolerate(UNREACHABLE, inspect) ?? false;
}

/**
 * Whether a text is Chinese in GBK with so little doubt that it can be edited as such. Korean, Japanese, Big5 and
 * Cyrillic text can be valid GBK too, but it does not consist of frequent characters from both halves of their table.
 */
export function isSurelyGbk(bytes: Buffer): boolean {
  if (isUtf8(trimPartialEnd(bytes)) || hasUtf8Chinese(bytes)) return false;
  const characters = listDoubleBytes(bytes).filter((pair) => !/^[\xa1\xa3\xa9][\xa1-\xfe]$/.test(pair));
  const frequent = characters.filter((pair) => /^[\xb0-\xd7][\xa1-\xfe]$/.test(pair));
  const spansTable = frequent.some((pair) => pair < "\xc0") && frequent.some((pair) => pair >= "\xc9");
  return frequent.length >= SURE.characters && frequent.length >= characters.length * SURE.share && spansTable;
}

/** Whether a part of the text is in UTF-8, as in a file that two editors have saved. */
const hasUtf8Chinese = (bytes: Buffer): boolean => /(?:[\xe4-\xe9][\x80-\xbf]{2}){3}/.test(bytes.toString("latin1"));

const listDoubleBytes = (bytes: Buffer): string[] => bytes.toString("latin1").match(/[\x80-\xff]./gs) ?? [];

function looksLikeGbk(bytes: Buffer): boolean {
  const characters = listDoubleBytes(bytes);
  const common = characters.filter((pair) => /^[\xa1-\xf7][\xa1-\xfe]$/.test(pair));
  return common.length > 0 && common.length >= characters.length * MIN_COMMON_SHARE;
}
