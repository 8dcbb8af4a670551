import type { Language, Phrase } from "../../../util/phrase.ts";
import { dim } from "../text/style.ts";
import { texts } from "../texts.ts";

/** The settings that decide how a chat item is drawn. */
export interface Look {
  columns: number;
  language: Language;
  unfolded: boolean;
  keyOrigin?: Phrase;
}

export const foldNote = (count: number, { language }: Look): string => dim(`  ${texts.folded(count)[language]}`);

/** Shortens a list to its first lines, followed by a note that counts the hidden lines. */
export function fold<Line>(lines: Line[], most: number, look: Look): [Line[], string[]] {
  if (look.unfolded || lines.length <= most + 1) return [lines, []];
  return [lines.slice(0, most), [foldNote(lines.length - most, look)]];
}
