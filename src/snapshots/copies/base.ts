import { hash } from "node:crypto";
import { closeSync, openSync, readFileSync, readSync, type Stats, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readState, writeState } from "../../system/files/files.ts";
import { toRaw } from "../../system/files/ignores.ts";
import { statsAt } from "../../system/files/paths.ts";
import { UserError } from "../../util/phrase.ts";
import { createYielder } from "../../util/yielding.ts";
import { fileState, hashIn, kindOf, listedState, parentOf, type State } from "../change.ts";
import { createNameCheck } from "../exact-names.ts";
import { hashFile } from "../objects.ts";
import { stateAt } from "../store.ts";
import { texts } from "./texts.ts";
import { placeIn, type Walked, walkTree } from "./walk.ts";

/** A file larger than this is never merged, so only its size and time are stored. */
export const MAX_KEPT_BYTES = 2 * 2 ** 20;
/** A file written within this time before the copy was made could change again without getting a new timestamp. */
const CLOCK_TICK_MS = { fine: 20, coarse: 2000 };

/** A file's state, the time of its last change, and the position of its content in the combined content file. */
type Entry = [state: State, changedAt: number, offset?: number, size?: number];

interface KnownFolders {
  /** Folders that look generated, but that git tracks, so they count as the user's own. */
  ownFolders: string[];
  toolFolders: string[];
}

interface Index extends KnownFolders {
  takenAt: number;
  entries: [path: string, entry: Entry][];
}

/**
 * The user's own files as they were when a copy was made: the common ancestor of a merge. All contents are stored in
 * one file, because writing many small ones would double the time that a copy takes.
 */
export class Base {
  /** The generated folders that `findChanged` did not look into. */
  readonly skipped = new Set<string>();
  readonly #entries: Map<string, Entry>;
  readonly #byHash = new Map<string | undefined, Entry>();

  private constructor(
    private readonly top: string,
    private readonly folder: string,
    private readonly index: Index,
  ) {
    this.#entries = new Map(index.entries);
    for (const folder of index.toolFolders) this.skipped.add(folder);
  }

  static async take(top: string, folder: string, known: KnownFolders, signal?: AbortSignal): Promise<void> {
    const yieldToEventLoop = createYielder(signal);
    const root = toRaw(top);
    const index: Index = { takenAt: Date.now(), ...known, entries: [] };
    const pack = openSync(join(folder, "base.pack"), "w", 0o600);
    let offset = 0;
    try {
      for (const { path } of await listOwnFiles(root, known, signal)) {
        await yieldToEventLoop();
        const place = placeIn(root, path);
        const stats = statsAt(place);
        if (!stats) continue;
        if (!stats.isFile() || stats.size > MAX_KEPT_BYTES) {
          index.entries.push([path, [stateAt(place, stats, () => undefined), stats.ctimeMs]]);
          continue;
        }
        const bytes = readFileSync(place);
        writeFileSync(pack, bytes);
        index.entries.push([path, [fileState(stats.mode, hash("sha256", bytes)), stats.ctimeMs, offset, bytes.length]]);
        offset += bytes.length;
      }
    } finally {
      closeSync(pack);
    }
    writeState(join(folder, "base.json"), index);
  }

  static open(top: string, folder: string): Base {
    const { takenAt = 0, ownFolders = [], toolFolders = [], entries } = readState<Index>(join(folder, "base.json"));
    if (!entries) throw new UserError(texts.damaged(top));
    return new Base(top, folder, { takenAt, ownFolders, toolFolders, entries });
  }

  stateOf(path: string): State {
    const entry = this.#entries.get(path);
    if (entry) this.#byHash.set(hashIn(entry[0]), entry);
    return entry?.[0] ?? "";
  }

  /** Reads a file's content by its id. Returns undefined if the content is not stored, or is damaged. */
  read(id: string): Buffer | undefined {
    const [, , offset, size = 0] = this.#byHash.get(id) ?? [];
    if (offset === undefined) return undefined;
    const bytes = Buffer.alloc(size);
    const pack = openSync(join(this.folder, "base.pack"), "r");
    try {
      readSync(pack, bytes, 0, size, offset);
    } finally {
      closeSync(pack);
    }
    return hash("sha256", bytes) === id ? bytes : undefined;
  }

  /** Maps each path that has changed in the copy since it was made to its current state. Skips generated folders. */
  async findChanged(signal?: AbortSignal): Promise<Map<string, State>> {
    const yieldToEventLoop = createYielder(signal);
    const root = toRaw(this.top);
    const changed = new Map<string, State>();
    const present = await listOwnFiles(root, this.index, signal, this.skipped);
    // Also check the known paths that the walk did not reach. Their folder may have been skipped because it now looks
    // generated.
    const reached = new Set(present.map(({ path }) => path));
    const folders = new Set(["", ...present.filter(({ kind }) => kind === "folder").map(({ path }) => path)]);
    const isListed = createNameCheck(root);
    for (const path of new Set([...reached, ...this.#entries.keys()])) {
      await yieldToEventLoop();
      const place = placeIn(root, path);
      const hasPlace = reached.has(path) || (folders.has(parentOf(path)) && isListed(path));
      const stats = hasPlace ? statsAt(place) : undefined;
      if (stats?.isDirectory()) folders.add(path);
      const entry = this.#entries.get(path);
      if (stats && entry && this.#isUntouched(entry, stats)) continue;
      const state = stateAt(place, stats, () => hashFile(place));
      if (state !== (entry?.[0] ?? "")) changed.set(path, state);
    }
    return changed;
  }

  #isUntouched([state, changedAt, , size]: Entry, stats: Stats): boolean {
    if (kindOf(state) === "other") return listedState(stats) === state;
    const tickMs = changedAt % 1000 === 0 ? CLOCK_TICK_MS.coarse : CLOCK_TICK_MS.fine;
    return stats.ctimeMs === changedAt && stats.size === size && changedAt < this.index.takenAt - tickMs;
  }
}

function listOwnFiles(
  root: string,
  { ownFolders, toolFolders }: KnownFolders,
  signal?: AbortSignal,
  skipped?: Set<string>,
): Promise<Walked[]> {
  const tools = new Set(toolFolders);
  const isOwn = ({ path, isTool }: Walked): boolean =>
    !/(^|\/)\.git$/.test(path) &&
    !tools.has(path) &&
    (!isTool || ownFolders.some((own) => `${path}/`.startsWith(`${own}/`)));
  const wants = (entry: Walked): boolean => {
    if (isOwn(entry)) return true;
    if (entry.isTool) skipped?.add(entry.path);
    return false;
  };
  return walkTree(root, wants, signal);
}
