import { basename, dirname } from "node:path";
import { plural } from "../util/phrase.ts";
import { clip, compareText } from "../util/text.ts";

const SHOWN = { hits: 100, lines: 600, samples: 10 };
const MAX_COUNTED = 1_000_000;

export interface FileHits {
  count: number;
  isGbk?: boolean;
  /** The result lines, in ripgrep's format: `12:a matching line`, `13-a context line`. */
  lines: string[];
}

export const isHit = (line: string): boolean => /^\d+:/.test(line);

/** Collects search results. When there are too many to show, it keeps only a count and the first hits of each file. */
export class Hits {
  total = 0;
  #lines = 0;
  readonly #files = new Map<string, FileHits>();

  get full(): boolean {
    return this.total >= MAX_COUNTED;
  }

  get tooMany(): boolean {
    return this.total > SHOWN.hits || this.#lines > SHOWN.lines;
  }

  /** Adds a result line. Hits from searching a file as GBK replace the hits from searching it as UTF-8. */
  add(file: string, line: string, isGbk: boolean): void {
    const known = this.#files.get(file);
    if (known && known.isGbk !== isGbk) {
      this.total -= known.count;
      this.#lines -= known.lines.length;
    }
    const hits = known?.isGbk === isGbk ? known : { count: 0, lines: [], isGbk };
    this.#files.set(file, hits);
    this.#lines++;
    if (isHit(line)) {
      hits.count++;
      this.total++;
    }
    if (!this.tooMany || (isHit(line) && hits.count <= SHOWN.samples)) hits.lines.push(line);
  }

  /** Summarizes a search that has too many hits to show. */
  summarize(): string {
    const files = this.sorted();
    const each = Math.ceil(SHOWN.samples / files.length);
    const samples = files.slice(0, SHOWN.samples).flatMap(([file, { lines }]) =>
      lines
        .filter(isHit)
        .slice(0, each)
        .map((line) => `${file}:${clip(line, 160)}`),
    );
    const heading = `${this.total} matches in ${plural(files.length, "file")}: too many to show. Narrow pattern, path, glob or context.`;
    return `${heading}\n${this.counts()}\nSome of them:\n${samples.join("\n")}`;
  }

  /** Lists every file with its number of hits. A long list is grouped by folder, so that each folder is named once. */
  counts(): string {
    const files = this.sorted();
    if (files.length <= SHOWN.hits / 2) return files.map(([file, { count }]) => `${file} (${count})`).join("\n");
    const folders = new Map<string, string[]>();
    for (const [file, { count }] of files) {
      const names = folders.get(dirname(file)) ?? [];
      names.push(`${basename(file)} (${count})`);
      folders.set(dirname(file), names);
    }
    return [...folders].map(([folder, names]) => `${folder}/: ${names.join(", ")}`).join("\n");
  }

  sorted(): [string, FileHits][] {
    return [...this.#files].filter(([, { count }]) => count > 0).sort(([a], [b]) => compareText(a, b));
  }
}
