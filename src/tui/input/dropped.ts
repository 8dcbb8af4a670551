import { isAbsolute } from "node:path";
import { fileURLToPath } from "node:url";
import { isImageFile } from "../../host/images.ts";

const LONGEST_DROP = 4000;
const WORD = /'([^']*)'|"([^"]*)"|((?:\\.|\S)+)/g;

/** A terminal types the paths of what is dropped on it: quoted, escaped, as URLs or bare. None unless all are images. */
export function droppedImages(text: string): string[] {
  if (text.length > LONGEST_DROP) return [];
  const words = Array.from(
    text.matchAll(WORD),
    ([, single, double, bare = ""]) => single ?? double ?? bare.replace(/\\(\W)/g, "$1"),
  );
  const readings = [[text.trim()], words].map((reading) => reading.map(pathOf));
  return (
    readings.find((paths) => paths.every((path) => isAbsolute(path) && !path.includes('"') && isImageFile(path))) ?? []
  );
}

function pathOf(word: string): string {
  try {
    return word.startsWith("file:") ? fileURLToPath(word) : word;
  } catch {
    return word;
  }
}
