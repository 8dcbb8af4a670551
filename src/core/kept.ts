import { cutToTokens, estimateTokens } from "../util/text.ts";
import type { HistoryEntry } from "./history.ts";

/** A text that the model must still follow. Compaction repeats it word for word, as far as there is room. */
export interface Kept {
  heading: string;
  /** The text to repeat after compaction. Empty text is skipped. */
  text: string;
  /** Repeat the text even if a message that survives compaction already contains it. */
  isRepeated?: true;
}

/**
 * Returns each text that must survive compaction, under its heading. The longest texts are cut in the middle, so that
 * the texts together fit in `room` tokens.
 */
export function writeKept(all: Kept[], staying: HistoryEntry[], room: number): string[] {
  const isStaying = (text: string): boolean =>
    staying.some(({ message }) => message.text.includes(text) && (message.role !== "tool" || message.text === text));
  const kept = all.filter(({ text, isRepeated }) => text.trim() && (isRepeated || !isStaying(text)));
  const sizes = kept.map(({ text }) => estimateTokens(text)).sort((a, b) => a - b);
  let left = room;
  let limit = room;
  for (const [index, size] of sizes.entries()) {
    limit = left / (sizes.length - index);
    if (size > limit) break;
    left -= size;
  }
  return kept.map(({ heading, text }) => `${heading}\n${cutToTokens(text, limit)}`);
}
