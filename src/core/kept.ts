import { cutToTokens, estimateTokens } from "../util/text.ts";
import type { HistoryEntry } from "./history.ts";

/** Something that still governs the work. Compaction repeats it word for word, whatever the summary says. */
export interface Kept {
  heading: string;
  /** If it is empty, nothing is repeated. */
  text: string;
  /** Repeats it even if one of the messages that stay has the same text. */
  isRepeated?: true;
}

/** Fits the texts into `room` tokens. Short ones stay whole, and the longest lose their middle. */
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
