import { isUtf8 } from "node:buffer";
import { tolerate, UNREACHABLE } from "../system/errors.ts";
import { chunksOf } from "../system/files/files.ts";
import { trimPartialEnd, trimPartialStart } from "../system/processes/utf8.ts";

/** The share of characters that must lie in GB 2312, the common part of GBK. Latin-1 and Shift JIS seldom do. */
const MIN_COMMON_SHARE = 0.75;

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

function looksLikeGbk(bytes: Buffer): boolean {
  const characters = bytes.toString("latin1").match(/[\x80-\xff]./gs) ?? [];
  const common = characters.filter((pair) => /^[\xa1-\xf7][\xa1-\xfe]$/.test(pair));
  return common.length > 0 && common.length >= characters.length * MIN_COMMON_SHARE;
}
