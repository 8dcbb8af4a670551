import { randomBytes } from "node:crypto";
import { appendFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { MISSING, tolerate } from "../system/errors.ts";
import { makePrivateFolder } from "../system/files/files.ts";
import { renameWithRetries } from "../system/files/rename.ts";
import { isObject, tryJson } from "../util/text.ts";
import type { YieldToEventLoop } from "../util/yielding.ts";
import { isUnchanged, type ScanEntry } from "./entry.ts";
import type { Tree } from "./tree.ts";

/** A row with only a path means that the path was deleted. */
type Row = [
  path: string,
  mode?: number,
  size?: number,
  mtimeMs?: number,
  ctimeMs?: number,
  birthtimeMs?: number,
  ino?: number,
  nlink?: number,
  content?: string | null,
  tool?: string | null,
  blob?: string | null,
];

/** The listing from the previous run. It saves the next run from copying every file again. */
export const LAST_LISTING = "last.jsonl";
const ROWS_A_LINE = 1000;

function rowOf(path: string, entry?: ScanEntry): Row {
  if (!entry) return [path];
  const { mode, size, mtimeMs, ctimeMs, birthtimeMs, ino, nlink, content, tool, blob } = entry;
  return [path, mode, size, mtimeMs, ctimeMs, birthtimeMs, ino, nlink, content, tool, content ? null : blob];
}

function entryIn(row: Row): ScanEntry | undefined {
  const [, mode, size = 0, mtimeMs = 0, ctimeMs = 0, birthtimeMs = 0, ino = 0, nlink = 0, content, tool, blob] = row;
  if (mode === undefined) return undefined;
  return {
    mode,
    size,
    mtimeMs,
    ctimeMs,
    birthtimeMs,
    ino,
    nlink,
    content: content ?? undefined,
    tool: tool ?? undefined,
    blob: blob ?? undefined,
  };
}

/**
 * Reads the file list as it was when the listing was `bytes` bytes long. Backups of those files that were made later
 * are filled in.
 */
export async function readListing(
  path: string,
  yieldToEventLoop: YieldToEventLoop,
  bytes = Infinity,
): Promise<Map<string, ScanEntry> | undefined> {
  const file = tolerate(MISSING, () => readFileSync(path));
  if (!file) return undefined;
  const entries = new Map<string, ScanEntry>();
  for (let start = 0; start < file.length; ) {
    const end = file.indexOf("\n", start) + 1 || file.length;
    const line = tryJson(file.toString("utf8", start, end));
    for (const row of isObject(line) && line.version === 1 ? (line.rows as Row[]) : []) {
      const entry = entryIn(row);
      const known = entries.get(row[0]);
      if (start >= bytes) {
        if (entry && known && isUnchanged(known, entry)) known.content ??= entry.content;
      } else if (entry) entries.set(row[0], entry);
      else entries.delete(row[0]);
    }
    start = end;
    await yieldToEventLoop();
  }
  return entries;
}

/**
 * Stores the tree in an append-only file. If Reins is killed, this is the only record of the state before a command.
 */
export class Listing {
  name = "";
  bytes = 0;
  readonly #dirty = new Set<string>();
  #rows = { whole: 0, appended: 0 };

  constructor(
    private readonly folder: string,
    private readonly tree: Tree,
    private readonly yieldToEventLoop: YieldToEventLoop,
  ) {}

  touch(path: string): void {
    if (this.name) this.#dirty.add(path);
  }

  /**
   * Rewrites the listing if there is none, or if most of its rows are outdated. No step of this process may be running.
   */
  async renew(): Promise<void> {
    const path = join(this.folder, this.name);
    if (this.name && existsSync(path) && this.#rows.appended < 2 * this.#rows.whole + 10_000) return;
    if (this.name) rmSync(path, { force: true });
    makePrivateFolder(this.folder);
    this.name = `${randomBytes(6).toString("hex")}.jsonl`;
    this.bytes = 0;
    this.#dirty.clear();
    const nodes = this.tree.nodes();
    try {
      this.#append([]);
      for (let start = 0; start < nodes.length; start += ROWS_A_LINE) {
        this.#append(nodes.slice(start, start + ROWS_A_LINE).map((node) => rowOf(node.path, node.entry)));
        await this.yieldToEventLoop();
      }
    } catch (error) {
      this.#discard();
      throw error;
    }
    this.#rows = { whole: nodes.length, appended: 0 };
  }

  flush(): void {
    const rows = [...this.#dirty].map((path) => rowOf(path, this.tree.entryAt(path)));
    this.#dirty.clear();
    this.#rows.appended += rows.length;
    try {
      for (let start = 0; start < rows.length; start += ROWS_A_LINE)
        this.#append(rows.slice(start, start + ROWS_A_LINE));
    } catch (error) {
      this.#discard();
      throw error;
    }
  }

  /** Saves the listing for the next run. */
  keep(): void {
    this.flush();
    renameWithRetries(join(this.folder, this.name), join(this.folder, LAST_LISTING));
  }

  #append(rows: Row[]): void {
    const line = Buffer.from(`${JSON.stringify({ version: 1, rows })}\n`);
    appendFileSync(join(this.folder, this.name), line, { mode: 0o600 });
    this.bytes += line.length;
  }

  /** Deletes the listing. With rows missing, it would show changes that never happened. */
  #discard(): void {
    tolerate(MISSING, () => rmSync(join(this.folder, this.name)));
    this.name = "";
  }
}
