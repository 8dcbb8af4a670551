import { isAbsolute } from "node:path";
import { fileURLToPath } from "node:url";
import { isImageFile } from "../../../system/files/images.ts";
import { PLATFORM } from "../../../system/platform.ts";

const MAX_DROP_LENGTH = 4000;
const WORD = /'([^']*)'|"([^"]*)"|((?:\\.|\S)+)/g;

/**
 * Parses the paths that a terminal types for dropped files: quoted, escaped, URLs or plain. Returns no paths unless all
 * are images.
 */
export function droppedImages(text: string): string[] {
  if (text.length > MAX_DROP_LENGTH) return [];
  const words = Array.from(
    text.matchAll(WORD),
    ([, single, double, bare = ""]) => single ?? double ?? removeEscapes(bare),
  );
  const readings = [[text.trim()], words].map((reading) => reading.map(pathOf));
  return (
    readings.find((paths) => paths.every((path) => isAbsolute(path) && !path.includes('"') && isImageFile(path))) ?? []
  );
}

/** On Windows a backslash is a path separator, not an escape character. */
const removeEscapes = (word: string): string => (PLATFORM === "win32" ? word : word.replace(/\\(\W)/g, "$1"));

function pathOf(word: string): string {
  try {
    return word.startsWith("file:") ? fileURLToPath(word) : word;
  } catch {
    return word;
  }
}
