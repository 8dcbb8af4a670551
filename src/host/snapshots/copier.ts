import { closeSync, constants, fstatSync, openSync, readFileSync } from "node:fs";
import { hasCode, UNREACHABLE } from "../errors.ts";
import { type Entry, isUnchanged } from "./entry.ts";
import { isGitObject } from "./folders.ts";
import { blocksFor } from "./objects.ts";
import { type SnapshotStore, statsAt } from "./store.ts";
import type { Breathe, Node } from "./tree.ts";

const SMALL_BYTES = 2 ** 20;
/** The files as they are now may take this share of the cap. The rest is for their history. */
const CURRENT_SHARE = 1 / 2;
const OPEN_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

interface Hooks {
  breathe: Breathe;
  signal: AbortSignal;
  copied(node: Node): void;
  /** Drops old history, so that `bytes` more may fit. */
  makeRoom(bytes: number): Promise<void>;
}

/** Copies files into the store, within its budget. */
export class Copier {
  /** Waiting for the background, the next one last. */
  #backlog: Node[] = [];
  /** Too large, unreadable or without room, as of that entry. */
  readonly #skipped = new Map<Node, Entry>();
  readonly #underWay = new Map<Node, Promise<void>>();
  #largest: number;

  constructor(
    private readonly store: SnapshotStore,
    private readonly hooks: Hooks,
  ) {
    this.#largest = store.largestFile;
  }

  /** Takes all the files that should have a copy. If they are too much, the largest go without. */
  plan(nodes: Node[]): void {
    const sizeOf = ({ entry }: Node): number => entry?.size ?? 0;
    const bySize = nodes.toSorted((a, b) => sizeOf(a) - sizeOf(b));
    let total = 0;
    const first = bySize.find((node) => {
      total += blocksFor(sizeOf(node));
      return total > this.store.objects.capBytes * CURRENT_SHARE;
    });
    this.#largest = Math.min(this.store.largestFile, first ? sizeOf(first) - 1 : Infinity);
    const wanted = bySize.filter((node) => !node.entry?.content && this.#fits(node)).reverse();
    // Git's objects are seldom lost, and can be much.
    this.#backlog = [
      ...wanted.filter(({ path }) => isGitObject(path)),
      ...wanted.filter(({ path }) => !isGitObject(path)),
    ];
  }

  /** Puts files at the head of the backlog. */
  hurry(nodes: Node[]): void {
    this.#backlog = this.#backlog.concat(nodes.filter(({ entry }) => entry && !entry.content));
  }

  get hasBacklog(): boolean {
    return this.#backlog.length > 0;
  }

  /** The user's files that have no copy: those that will get none, and the number that are waiting. */
  get gaps(): { skipped: string[]; waiting: number } {
    const lacks = ({ entry, path }: Node): boolean => entry !== undefined && !entry.content && !isGitObject(path);
    for (const [node, entry] of this.#skipped) if (node.entry !== entry) this.#skipped.delete(node);
    const skipped = [...this.#skipped.keys()].filter(lacks).map(({ path }) => path);
    const waiting = new Set([...this.#backlog, ...this.#underWay.keys()].filter(lacks)).size;
    return { skipped: skipped.sort(), waiting };
  }

  /** Works off the backlog while `goOn` holds. */
  async drain(goOn: () => boolean): Promise<void> {
    while (goOn()) {
      const node = this.#backlog.pop();
      if (!node) return;
      await this.copy(node);
      await this.hooks.breathe();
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
  #copySmall({ onDisk }: Node, entry: Entry): void {
    const file = openSync(onDisk, OPEN_FLAGS);
    try {
      if (!isUnchanged(entry, fstatSync(file))) return;
      const bytes = readFileSync(file);
      if (isUnchanged(entry, fstatSync(file))) entry.content = this.store.objects.put(bytes);
    } finally {
      closeSync(file);
    }
  }

  async #copyLarge({ onDisk }: Node, entry: Entry): Promise<void> {
    const isAsSeen = (): boolean => {
      const now = statsAt(onDisk);
      return now !== undefined && isUnchanged(entry, now);
    };
    const id = isAsSeen() && (await this.store.objects.putFile(onDisk, entry.size, this.hooks.signal));
    if (id && isAsSeen()) entry.content = id;
  }
}
