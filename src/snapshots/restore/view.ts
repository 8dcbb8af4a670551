import { readFileSync } from "node:fs";
import { statsAt } from "../../system/files/paths.ts";
import {
  type Change,
  hashIn,
  kindOf,
  listedState,
  nearestIn,
  onDisk,
  parentOf,
  readable,
  type State,
} from "../change.ts";
import { createNameCheck } from "../exact-names.ts";
import { hashFile } from "../objects.ts";
import { type SnapshotStore, stateAt } from "../store.ts";

/** The state of a path, in each form that a record may use for it. */
export interface Found {
  state: State;
  /** The state by size and modification time, as a listing records a file that has no copy. */
  listed?: State;
  size: number;
  mtime?: number;
}

const NOTHING: Found = { state: "", size: 0 };

export const matches = ({ state, listed }: Found, wanted: State): boolean => state === wanted || listed === wanted;

/** A cached, read-only view of the current workspace. */
export class Disk {
  /** Hash → a file that has that content. */
  readonly sources = new Map<string, string>();
  readonly #expected = new Map<string, State[]>();
  readonly #found = new Map<string, Found>();
  readonly #isListed: (path: string) => boolean;

  constructor(
    /** The workspace's path, with one character for each byte. */
    readonly root: string,
    readonly store: SnapshotStore,
  ) {
    this.#isListed = createNameCheck(root);
  }

  /**
   * Registers the expected states. A file that is too large to copy is hashed only if one of them is a stored file of
   * the same size.
   */
  expect(changes: Change[]): this {
    for (const { path, before, after } of changes)
      this.#expected.set(path, [...(this.#expected.get(path) ?? []), before, after]);
    return this;
  }

  get workspace(): string {
    return readable(this.root);
  }

  placeOf(path: string): string | Buffer {
    return onDisk(`${this.root}/${path}`);
  }

  at(path: string): Found {
    const found = this.#found.get(path) ?? this.#look(path);
    this.#found.set(path, found);
    return found;
  }

  /** Reads content by hash, from a workspace file that is known to have it, or else from the store. */
  readonly read = (id: string, most = Infinity): Buffer | undefined => {
    const source = this.sources.get(id);
    if (source === undefined) return this.store.objects.read(id, most);
    return this.at(source).size > most ? undefined : readFileSync(this.placeOf(source));
  };

  /** A file that has this content, in the workspace or in the store. */
  findFile(state: State): string | undefined {
    const source = this.sources.get(hashIn(state) ?? "none");
    return source === undefined ? this.store.objects.findPath(hashIn(state)) : readable(`${this.root}/${source}`);
  }

  #look(path: string): Found {
    const place = this.placeOf(path);
    const stats = this.#isReachable(path) ? statsAt(place) : undefined;
    if (!stats) return NOTHING;
    const state = stateAt(place, stats, () => (this.#isWorthHashing(path, stats.size) ? hashFile(place) : undefined));
    const id = hashIn(state);
    if (id) this.sources.set(id, path);
    return {
      state,
      listed: stats.isFile() ? listedState(stats) : undefined,
      size: stats.size,
      mtime: Math.round(stats.mtimeMs),
    };
  }

  #isWorthHashing(path: string, size: number): boolean {
    if (size <= this.store.largestFile) return true;
    return (this.#expected.get(path) ?? []).some(
      (state) => this.store.objects.sizeOf(hashIn(state) ?? "none") === size,
    );
  }

  /**
   * Whether the path exists under exactly this name. Every parent must be a real folder, because a symlink could lead
   * out of the workspace.
   */
  #isReachable(path: string): boolean {
    const parent = parentOf(path);
    if (/(^|\/)\.\.$/.test(path)) return true;
    if (parent && kindOf(this.at(parent).state) !== "folder") return false;
    return this.#isListed(path);
  }
}

type Layer = { changes: Map<string, Change> } | { moves: Map<string, Change>; sources: Set<string> };

/** The workspace as it will be once the changes that are planned so far have been made. */
export class PlannedView {
  readonly #layers: Layer[] = [];

  constructor(readonly disk: Disk) {}

  /** The planned changes, in the order in which they must be applied. */
  get changes(): Change[] {
    return this.#layers.flatMap((layer) => {
      if ("moves" in layer) return [...layer.moves.values()];
      return [...layer.changes.values()].filter(({ before, after }) => before !== after);
    });
  }

  at(path: string): Found {
    const found = this.#trace(path);
    if (typeof found === "string") return this.disk.at(found);
    if (!found) return NOTHING;
    const size = this.disk.store.objects.sizeOf(hashIn(found.after) ?? "none") ?? 0;
    return { state: found.after, size };
  }

  /** The current location of the file that will be at `path` after the planned renames. */
  originOf(path: string): string {
    const found = this.#trace(path, true);
    return typeof found === "string" ? found : path;
  }

  /** The location, after the planned renames, of the file that is now at `path`. */
  destinationOf(path: string): string {
    let destination = path;
    for (const layer of this.#layers) {
      const moves = "moves" in layer ? [...layer.moves.values()] : [];
      const move = moves.find(({ from }) => `${destination}/`.startsWith(`${from}/`));
      if (move) destination = move.path + destination.slice(move.from?.length);
    }
    return destination;
  }

  change(change: Change): void {
    const top = this.#layers.at(-1);
    const layer = top && "changes" in top ? top : { changes: new Map<string, Change>() };
    if (layer !== top) this.#layers.push(layer);
    const earlier = layer.changes.get(change.path);
    const inPlace = earlier ? earlier.inPlace && change.inPlace : change.inPlace;
    layer.changes.set(change.path, {
      ...change,
      inPlace,
      ...(earlier && { before: earlier.before, wasListedAt: earlier.wasListedAt }),
    });
  }

  /** Adds renames. Their paths must not overlap. */
  move(moves: Change[]): void {
    if (moves.length === 0) return;
    const sources = new Set(moves.map(({ from = "" }) => from));
    this.#layers.push({ moves: new Map(moves.map((move) => [move.path, move])), sources });
  }

  /**
   * Returns the planned change that determines a path, or its current location on disk, or undefined if it will be
   * moved away.
   */
  #trace(wanted: string, onlyMoves = false): Change | string | undefined {
    let path = wanted;
    for (const layer of this.#layers.toReversed()) {
      if ("changes" in layer) {
        const change = layer.changes.get(path);
        if (change && !onlyMoves) return change;
        continue;
      }
      const destination = nearestIn(layer.moves, path);
      if (destination !== undefined) path = layer.moves.get(destination)?.from + path.slice(destination.length);
      else if (nearestIn(layer.sources, path) !== undefined) return undefined;
    }
    return path;
  }
}
