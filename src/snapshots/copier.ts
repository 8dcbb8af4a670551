import { closeSync, constants, fstatSync, openSync, readFileSync } from "node:fs";
import { DISK_FULL, hasCode, UNREACHABLE } from "../system/errors.ts";
import { statsAt } from "../system/files/paths.ts";
import { createBackgroundYielder, type YieldToEventLoop } from "../util/yielding.ts";
import { entryOf, isSameInode, isUnchanged, type ScanEntry } from "./entry.ts";
import { isGitObject } from "./folders.ts";
import type { Node } from "./node.ts";
import { blocksFor } from "./objects.ts";
import type { SnapshotStore } from "./store.ts";

const SMALL_BYTES = 2 ** 20;
/** The fraction of the store's size limit that the current files may use. The rest is for older versions. */
const CURRENT_SHARE = 1 / 2;
export const OPEN_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

interface Hooks {
  yieldToEventLoop: YieldToEventLoop;
  signal: AbortSignal;
  copied(node: Node): void;
  /** Whether a step is running. Its changes must not be copied as if they were the state before it. */
  isWatched(): boolean;
  /** Deletes old snapshots to make room for `bytes` more bytes. */
  makeRoom(bytes: number): Promise<void>;
}

const sizeOf = ({ entry }: Node): number => entry?.size ?? 0;
const lacksCopy = ({ entry }: Node): boolean => entry !== undefined && !entry.content;

function kindOf({ entry, path }: Node): "urgent" | "objects" | "inGit" {
  if (entry?.blob) return "inGit";
  return isGitObject(path) ? "objects" : "urgent";
}

/**
 * Copies files into the store, within its size limit. Files with no other copy go first, and files that git can restore
 * go last.
 */
export class Copier {
  /** The next file to copy is at the end of each queue. A command waits only for the `urgent` queue. */
  readonly #queues = { urgent: [] as Node[], objects: [] as Node[], inGit: [] as Node[] };
  /** Files that need a copy and that git could not restore. Files that have since been copied are removed lazily. */
  readonly #exposed = { urgent: new Set<Node>(), objects: new Set<Node>() };
  /** Files that were too large or unreadable, or did not fit. The value is the version that was skipped. */
  readonly #skipped = new Map<Node, ScanEntry>();
  readonly #underWay = new Map<Node, Promise<void>>();
  #largest: number;

  constructor(
    private readonly store: SnapshotStore,
    private readonly hooks: Hooks,
  ) {
    this.#largest = store.largestFile;
  }

  /**
   * Queues all files that need a copy. If they do not all fit, it skips those that git has first, and then the largest.
   */
  plan(nodes: Node[]): void {
    const kinds = { urgent: [] as Node[], objects: [] as Node[], inGit: [] as Node[] };
    for (const node of nodes) kinds[kindOf(node)].push(node);
    let room = this.store.objects.capBytes * CURRENT_SHARE;
    for (const kind of ["urgent", "objects", "inGit"] as const) {
      if (kind !== "inGit") kinds[kind].sort((a, b) => sizeOf(a) - sizeOf(b));
      for (const node of kinds[kind]) {
        const size = sizeOf(node);
        const fits = size <= this.store.largestFile && blocksFor(size) <= room;
        if (fits) room -= blocksFor(size);
        else if (kind === "urgent") this.#largest = Math.min(this.#largest, Math.max(size - 1, SMALL_BYTES));
        if (!node.entry || node.entry.content) continue;
        if (kind !== "inGit") this.#exposed[kind].add(node);
        if (fits) this.#queues[kind].push(node);
        else if (kind !== "inGit") this.#skipped.set(node, node.entry);
      }
      this.#queues[kind].reverse();
    }
  }

  /** Queues files that are new or have changed. */
  add(nodes: Node[]): void {
    for (const node of nodes.filter(lacksCopy)) {
      const kind = kindOf(node);
      if (kind !== "inGit") this.#exposed[kind].add(node);
      this.#queues[kind].push(node);
    }
  }

  /** Lists the files that have no backup yet: the user's files ("urgent") or git's objects. */
  listExposed(kind: "urgent" | "objects"): Node[] {
    const nodes = this.#exposed[kind];
    for (const node of nodes) if (!lacksCopy(node)) nodes.delete(node);
    return [...nodes];
  }

  /** Whether the current version of the file will not be copied. */
  isSkipped(node: Node): boolean {
    return !this.#fits(node);
  }

  /** Copies queued files for as long as `goOn` returns true. Files that are not urgent also wait for `isIdle`. */
  async drain(goOn: () => boolean, isIdle: () => boolean): Promise<void> {
    const { urgent, objects, inGit } = this.#queues;
    const yieldInBackground = createBackgroundYielder(this.hooks.signal);
    while (goOn()) {
      const node = urgent.pop() ?? (isIdle() ? (objects.pop() ?? inGit.pop()) : undefined);
      if (!node) return;
      await this.copy(node);
      await (urgent.length > 0 ? this.hooks.yieldToEventLoop() : yieldInBackground());
    }
  }

  /** Resolves when the copies that are in progress have finished. */
  async idle(): Promise<void> {
    await Promise.allSettled(this.#underWay.values());
  }

  async copy(node: Node): Promise<void> {
    while (this.#underWay.has(node)) await this.#underWay.get(node);
    const { entry } = node;
    if (!entry || entry.content || !this.#fits(node)) return;
    const { objects } = this.store;
    try {
      if (!objects.hasRoom(entry.size)) {
        await this.hooks.makeRoom(entry.size);
        // Check again, because another caller may have copied the file while both waited for free space.
        if (entry.content || this.#underWay.has(node)) return await this.#underWay.get(node);
      }
      if (!objects.hasRoom(entry.size)) this.#skipped.set(node, entry);
      else if (entry.size <= SMALL_BYTES) this.#copySmall(node, entry);
      else {
        const work = this.#copyLarge(node, entry).finally(() => this.#underWay.delete(node));
        this.#underWay.set(
          node,
          work.catch(() => undefined),
        );
        await work;
      }
    } catch (error) {
      if (!hasCode(error, [...UNREACHABLE, "EISDIR", "ENXIO", "EAGAIN", ...DISK_FULL])) throw error;
      this.#skipped.set(node, entry);
    }
    if (entry.content) this.hooks.copied(node);
  }

  #fits(node: Node): boolean {
    if (node.entry && node.entry.size > this.#largest) this.#skipped.set(node, node.entry);
    return this.#skipped.get(node) !== node.entry;
  }

  /**
   * Copies a small file. As in `#copyLarge`, the copy is kept only if the file has not changed since it was scanned.
   */
  #copySmall(node: Node, entry: ScanEntry): void {
    const file = openSync(node.onDisk, OPEN_FLAGS);
    try {
      const stats = fstatSync(file);
      if (!isUnchanged(entry, stats)) {
        // An active log file changes between every scan and its copy, so its current content is used.
        if (this.hooks.isWatched() || !isSameInode(entry, stats) || stats.size > SMALL_BYTES) return;
        Object.assign(entry, entryOf(stats, entry.tool));
        node.racy = true;
      }
      const bytes = readFileSync(file);
      if (!isUnchanged(entry, fstatSync(file))) return;
      entry.content = this.store.objects.put(bytes);
      this.store.attributes.save(node.onDisk, entry.content, file);
    } finally {
      closeSync(file);
    }
  }

  async #copyLarge({ onDisk }: Node, entry: ScanEntry): Promise<void> {
    const isAsSeen = (): boolean => {
      const now = statsAt(onDisk);
      return now !== undefined && isUnchanged(entry, now);
    };
    const id = isAsSeen() && (await this.store.objects.putFile(onDisk, entry.size, this.hooks.signal));
    if (!id || !isAsSeen()) return;
    entry.content = id;
    this.store.attributes.save(onDisk, id);
  }
}
