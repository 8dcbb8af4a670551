import { closeSync, constants, fstatSync, openSync, readFileSync } from "node:fs";
import { hasCode, UNREACHABLE } from "../system/errors.ts";
import type { YieldToEventLoop } from "../util/yielding.ts";
import { entryOf, isSameInode, isUnchanged, type ScanEntry } from "./entry.ts";
import { isGitObject } from "./folders.ts";
import { blocksFor } from "./objects.ts";
import { type SnapshotStore, statsAt } from "./store.ts";
import type { Node } from "./tree.ts";

const SMALL_BYTES = 2 ** 20;
/** The files as they are now may take this share of the cap. The rest is for their history. */
const CURRENT_SHARE = 1 / 2;
export const OPEN_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

interface Hooks {
  yieldToEventLoop: YieldToEventLoop;
  signal: AbortSignal;
  copied(node: Node): void;
  /** Whether a step is under way, whose changes must not be taken for the state before it. */
  isWatched(): boolean;
  /** Drops old history, so that `bytes` more may fit. */
  makeRoom(bytes: number): Promise<void>;
}

const sizeOf = ({ entry }: Node): number => entry?.size ?? 0;
const lacksCopy = ({ entry }: Node): boolean => entry !== undefined && !entry.content;

function kindOf({ entry, path }: Node): "urgent" | "objects" | "inGit" {
  if (entry?.blob) return "inGit";
  return isGitObject(path) ? "objects" : "urgent";
}

/** Copies files into the store, within its budget: first what only this disk holds, and last what git can restore. */
export class Copier {
  /** Each queue has its next file last. A command waits for `urgent` only. */
  readonly #queues = { urgent: [] as Node[], objects: [] as Node[], inGit: [] as Node[] };
  /** Files that should have a copy, and that git could not restore. Those that have got one are dropped lazily. */
  readonly #exposed = { urgent: new Set<Node>(), objects: new Set<Node>() };
  /** Too large, unreadable or without room, as of that entry. */
  readonly #skipped = new Map<Node, ScanEntry>();
  readonly #underWay = new Map<Node, Promise<void>>();
  #largest: number;

  constructor(
    private readonly store: SnapshotStore,
    private readonly hooks: Hooks,
  ) {
    this.#largest = store.largestFile;
  }

  /** Takes all the files that should have a copy. If they are too much, those in git and then the largest go without. */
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

  /** Takes files that are new or have changed. */
  add(nodes: Node[]): void {
    for (const node of nodes.filter(lacksCopy)) {
      const kind = kindOf(node);
      if (kind !== "inGit") this.#exposed[kind].add(node);
      this.#queues[kind].push(node);
    }
  }

  /** The files whose content would be gone if they were destroyed now: the user's own, or git's objects. */
  listExposed(kind: "urgent" | "objects"): Node[] {
    const nodes = this.#exposed[kind];
    for (const node of nodes) if (!lacksCopy(node)) nodes.delete(node);
    return [...nodes];
  }

  /** Whether the file will get no copy as it is now. */
  isSkipped(node: Node): boolean {
    return !this.#fits(node);
  }

  /** Works off the queues while `goOn` holds. */
  async drain(goOn: () => boolean): Promise<void> {
    const { urgent, objects, inGit } = this.#queues;
    while (goOn()) {
      const node = urgent.pop() ?? objects.pop() ?? inGit.pop();
      if (!node) return;
      await this.copy(node);
      await this.hooks.yieldToEventLoop();
    }
  }

  /** Settles once the files that are being copied have been. */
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
        // Another caller may have been waiting for the same room.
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
      if (!hasCode(error, [...UNREACHABLE, "EISDIR", "ENXIO", "EAGAIN", "ENOSPC", "EDQUOT"])) throw error;
      this.#skipped.set(node, entry);
    }
    if (entry.content) this.hooks.copied(node);
  }

  #fits(node: Node): boolean {
    if (node.entry && node.entry.size > this.#largest) this.#skipped.set(node, node.entry);
    return this.#skipped.get(node) !== node.entry;
  }

  /** A file that has changed since the scan is not what the entry describes, here and below. */
  #copySmall(node: Node, entry: ScanEntry): void {
    const file = openSync(node.onDisk, OPEN_FLAGS);
    try {
      const stats = fstatSync(file);
      if (!isUnchanged(entry, stats)) {
        // A busy log changes between any scan and its copy, so it is taken as it is now.
        if (this.hooks.isWatched() || !isSameInode(entry, stats) || stats.size > SMALL_BYTES) return;
        Object.assign(entry, entryOf(stats, entry.tool));
        node.racy = true;
      }
      const bytes = readFileSync(file);
      if (isUnchanged(entry, fstatSync(file))) entry.content = this.store.objects.put(bytes);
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
    if (id && isAsSeen()) entry.content = id;
  }
}
