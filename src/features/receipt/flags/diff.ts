import type { ReceiptFile } from "../../../core/receipt.ts";
import type { Hunk } from "../../../system/diff/hunks.ts";

/** One changed file, as the flags see it. */
export interface FileDiff extends Pick<ReceiptFile, "path" | "change"> {
  /** It was renamed from here. */
  from?: string;
  /** Every line of both versions, without line ends. Absent for a file that is binary or too large. */
  lines?: Hunk["lines"];
}

export interface Line {
  text: string;
  /** It is only in this version. */
  isChanged: boolean;
  /** In the new version. A removed line has the number of the line that took its place. */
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

/** The same for two texts that differ only as a formatter would change them. */
export const normalize = (code: string): string =>
  code
    .replace(/\s+|;/g, "")
    .replace(/['`]/g, '"')
    .replace(/,(?=[)\]}]|$)/g, "");

/** Counts texts, so that what was only moved cancels out. */
export class Tally {
  readonly #counts = new Map<string, number>();

  constructor(keys: Iterable<string> = []) {
    for (const key of keys) this.#counts.set(key, (this.#counts.get(key) ?? 0) + 1);
  }

  /** False if none is left. */
  take(key: string): boolean {
    const count = this.#counts.get(key) ?? 0;
    if (count > 0) this.#counts.set(key, count - 1);
    return count > 0;
  }
}
