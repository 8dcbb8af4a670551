import { hash } from "node:crypto";
import {
  lstatSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  type Stats,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../../i18n/phrase.ts";
import { stored } from "../../i18n/stored.ts";
import { attempt, makePrivateFolder, readState, writeState } from "../files.ts";
import { namesIn } from "../paths.ts";

/**
 * What is at a path, in a form that compares with `===`: `file MODE HASH`, `link TARGET`, `folder MODE`,
 * `other …` for what is not kept (too large, unreadable, a device), or "" for nothing.
 */
export type State = string;

/** Paths are raw: one character a byte, so that a name which is not UTF-8 survives. */
export interface Change {
  path: string;
  before: State;
  after: State;
}

export const LARGEST_FILE = 20 * 2 ** 20;
const KEEP = { days: 30, bytes: 2 * 2 ** 30 };
const DAY_MS = 86_400_000;

export const onDisk = (raw: string): string | Buffer => (/[\x80-\xff]/.test(raw) ? Buffer.from(raw, "latin1") : raw);
export const readable = (raw: string): string => Buffer.from(raw, "latin1").toString();
export const hashIn = (state: State): string | undefined => (state.startsWith("file ") ? state.slice(-64) : undefined);
export const statsAt = (path: string | Buffer): Stats | undefined =>
  attempt(() => lstatSync(path, { throwIfNoEntry: false }));

const checksum = (changes: unknown): string => hash("sha256", JSON.stringify(changes)).slice(0, 16);

/** File contents by hash, and records of what changed, kept outside the workspace. */
export class SnapshotStore {
  constructor(readonly folder: string) {}

  /** Keeps what is at `path`, and names it. */
  capture(path: string | Buffer, stats = statsAt(path)): State {
    if (!stats) return "";
    const mode = (stats.mode & 0o7777).toString(8);
    if (stats.isDirectory()) return `folder ${mode}`;
    if (stats.isSymbolicLink()) return `link ${attempt(() => readlinkSync(path, "latin1")) ?? ""}`;
    const bytes = stats.isFile() && stats.size <= LARGEST_FILE ? attempt(() => readFileSync(path)) : undefined;
    return bytes ? `file ${mode} ${this.#put(bytes)}` : `other ${stats.size} ${stats.mtimeMs}`;
  }

  /** Whether a state that was captured in an earlier run can still be restored. */
  holds(state: State, size: number): boolean {
    const id = hashIn(state);
    return id !== undefined && statsAt(this.#objectPath(id))?.size === size;
  }

  /** Checked against its hash: damaged bytes must never reach the workspace. */
  content(id: string): Buffer {
    const bytes = attempt(() => readFileSync(this.#objectPath(id)));
    if (bytes && hash("sha256", bytes) === id) return bytes;
    // Left in place, it would pass for a good copy the next time that this content is captured.
    if (bytes) attempt(() => rmSync(this.#objectPath(id)));
    throw new UserError(stored.snapshotDamaged(this.folder));
  }

  /** The id holds the time, for pruning, and a checksum, since a damaged path or mode would look like any other. */
  saveRecord(changes: Change[]): string {
    const id = `${Date.now()}-${checksum(changes)}`;
    writeState(this.#recordPath(id), { changes });
    return id;
  }

  record(id: string): Change[] {
    const changes = attempt(() => readState<{ changes: Change[] }>(this.#recordPath(id)).changes);
    if (!changes || !id.endsWith(checksum(changes))) throw new UserError(stored.snapshotDamaged(this.folder));
    return changes;
  }

  /** At most daily, drops the records past the age and size limits, then the contents that nothing needs. */
  async prune(current: State[], breathe: () => Promise<void> | undefined, now = Date.now()): Promise<void> {
    const marker = join(this.folder, "pruned");
    const prunedAt = statsAt(marker)?.mtimeMs;
    if (prunedAt && now - prunedAt < DAY_MS) return;
    makePrivateFolder(this.folder);
    writeFileSync(marker, "");
    if (!prunedAt) return;

    const needed = new Set(current.map(hashIn));
    let bytes = 0;
    for (const id of namesIn(join(this.folder, "records"))
      .map((name) => name.replace(".json", ""))
      .reverse()) {
      await breathe();
      if (bytes > KEEP.bytes || now - Number.parseInt(id, 10) > KEEP.days * DAY_MS)
        rmSync(this.#recordPath(id), { force: true });
      for (const object of (attempt(() => this.record(id)) ?? []).flatMap(({ before, after }) => [
        hashIn(before),
        hashIn(after),
      ])) {
        if (object && !needed.has(object)) bytes += statsAt(this.#objectPath(object))?.size ?? 0;
        needed.add(object);
      }
    }
    for (const shard of namesIn(join(this.folder, "objects"))) {
      for (const name of namesIn(join(this.folder, "objects", shard)).filter((each) => !needed.has(shard + each))) {
        await breathe();
        // A young object may belong to a step that another Reins is running now.
        const path = this.#objectPath(shard + name);
        if (now - (statsAt(path)?.mtimeMs ?? now) > DAY_MS) rmSync(path, { force: true });
      }
    }
  }

  #put(bytes: Buffer): string {
    const id = hash("sha256", bytes);
    const path = this.#objectPath(id);
    if (statsAt(path)?.size === bytes.length) {
      // Made young again, so that pruning spares it until its record is saved.
      utimesSync(path, new Date(), new Date());
      return id;
    }
    const draft = `${path}.${process.pid}`;
    makePrivateFolder(dirname(path));
    try {
      writeFileSync(draft, bytes, { mode: 0o600 });
      renameSync(draft, path);
    } catch (error) {
      rmSync(draft, { force: true });
      throw error;
    }
    return id;
  }

  #objectPath(id: string): string {
    return `${this.folder}/objects/${id.slice(0, 2)}/${id.slice(2)}`;
  }

  #recordPath(id: string): string {
    return join(this.folder, "records", `${id}.json`);
  }
}
