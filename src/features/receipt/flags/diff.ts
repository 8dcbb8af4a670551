import type { ReceiptFile } from "../../../core/events/receipt.ts";
import type { Hunk } from "../../../system/diff/hunks.ts";

/** One changed file, in the form that is searched for the receipt's warnings. */
export interface FileDiff extends Pick<ReceiptFile, "path" | "change"> {
  /** The old path, if the file was renamed. */
  from?: string;
  /** Every line of both versions, without line ends. Absent for a file that is binary or too large. */
  lines?: Hunk["lines"];
}

export interface Line {
  text: string;
  /** The line was added or removed, so it exists in only one version of the file. */
  isChanged: boolean;
  /** The line number in the new version. A removed line has the number of the line that took its place. */
  number: number;
}

export function readVersion({ lines = [] }: FileDiff, version: "old" | "new"): Line[] {
  const other = version === "old" ? "+" : "-";
  const own: Line[] = [];
  let number = 1;
  for (const { sign, text } of lines) {
    if (sign !== other) own.push({ text, isChanged: sign !== " ", number });
    if (sign !== "-") number++;
  }
  return own;
}

export const joinLines = (lines: Line[]): string => lines.map(({ text }) => text).join("\n");

/** Normalizes code, so that two texts that differ only in formatting are equal. */
export const normalize = (code: string): string =>
  code
    .replace(/\s+|;/g, "")
    .replace(/['`]/g, '"')
    .replace(/,(?=[)\]}]|$)/g, "");

/** Counts occurrences of texts, so that a line that was only moved can be matched with its old occurrence. */
export class Tally {
  readonly #counts = new Map<string, number>();

  constructor(keys: Iterable<string> = []) {
    for (const key of keys) this.#counts.set(key, (this.#counts.get(key) ?? 0) + 1);
  }

  /** Removes one occurrence of `key`. Returns false if none is left. */
  take(key: string): boolean {
    const count = this.#counts.get(key) ?? 0;
    if (count > 0) this.#counts.set(key, count - 1);
    return count > 0;
  }
}
