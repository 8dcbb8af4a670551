import { homedir } from "node:os";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { isInside } from "../../core/paths.ts";
import { UserError } from "../../i18n/phrase.ts";
import { undo } from "../../i18n/undo.ts";
import { realPath } from "../paths.ts";
import { Copier } from "./copier.ts";
import { isFile } from "./entry.ts";
import { LAST_LISTING, Listing, readListing } from "./listing.ts";
import { isPruningDue, prune } from "./prune.ts";
import type { SnapshotStore } from "./store.ts";
import { type Breathe, type Earlier, type Node, Tree } from "./tree.ts";

const SLICE_MS = 2;
const FLUSH_MS = 100;

/** Lets keys, frames and requests through during long work, and ends that work once `signal` aborts. */
export function breather(signal?: AbortSignal): Breathe {
  let sliceEnd = 0;
  return () => {
    signal?.throwIfAborted();
    if (performance.now() < sliceEnd) return undefined;
    return setImmediate().then(() => {
      sliceEnd = performance.now() + SLICE_MS;
    });
  };
}

/** Collects, for each path that changes from now on, what it was at first. */
export type Watch = Map<string, Earlier>;

/** Keeps a listing and a copy of the workspace up to date. One scan runs at a time. */
export class Mirror {
  readonly tree: Tree;
  readonly listing: Listing;
  readonly watches = new Set<Watch>();
  /** The records of the turns under way, which no pruning takes. */
  readonly recentRecords = new Set<string>();
  /** When the last scan began. */
  scannedAt = 0;
  scanEndedAt = 0;
  readonly #copier: Copier;
  readonly #closing = new AbortController();
  readonly #breathe = breather(this.#closing.signal);
  #queue: Promise<unknown> = Promise.resolve();
  #scans = 0;
  #background?: Promise<void>;
  #pruning?: Promise<void>;
  #started = false;
  #unsaved = false;
  #flushedAt = 0;

  constructor(
    private readonly workspace: string,
    reinsHome: string,
    private readonly store: SnapshotStore,
    private readonly onFailure: (error: unknown) => void,
  ) {
    this.tree = new Tree(workspace, realPath(reinsHome), this.#breathe);
    this.listing = new Listing(store.listingsFolder, this.tree, breather());
    this.#copier = new Copier(store, {
      breathe: this.#breathe,
      signal: this.#closing.signal,
      copied: (node) => this.#onCopied(node),
      makeRoom: (bytes) => this.makeRoom(bytes),
    });
  }

  get gaps(): Copier["gaps"] {
    return this.#copier.gaps;
  }

  /** Brings the tree up to date, and returns the files that need a copy. They are also put ahead of the backlog. */
  scan(quick: boolean): Promise<Node[]> {
    this.#scans++;
    const scan = this.#queue.then(() => this.#scan(quick)).finally(() => this.#resume());
    this.#queue = Promise.allSettled([scan]);
    return scan;
  }

  async copy(nodes: Node[]): Promise<void> {
    for (const node of nodes) {
      await this.#copier.copy(node);
      await this.#breathe();
    }
  }

  /** Copies the files among `paths` now, and what the folders among them hold next. */
  async favour(paths: string[]): Promise<void> {
    if (!this.#copier.hasBacklog && this.gaps.waiting === 0) return;
    for (const path of paths) {
      const nodes = this.tree.nodesUnder(path).filter((node) => this.tree.wantsCopy(node));
      if (isFile(this.tree.entryAt(path))) await this.copy(nodes);
      else this.#copier.hurry(nodes);
    }
  }

  /** Settles when all has been copied for now. */
  async caughtUp(): Promise<void> {
    await this.#background;
    await this.#copier.idle();
  }

  /** Prunes once a step at most: a second time would free nothing more. */
  makeRoom(bytes: number): Promise<void> {
    this.#pruning ??= this.#prune(bytes);
    return this.#pruning;
  }

  abandon(): void {
    this.#closing.abort();
  }

  /** Leaves the listing for the next run. */
  async close(): Promise<void> {
    this.#closing.abort();
    await this.#queue;
    await this.caughtUp();
    if (!this.#started || !(this.#unsaved || this.listing.name)) return;
    this.store.objects.syncUsage();
    await this.listing.renew();
    this.listing.keep();
  }

  async #scan(quick: boolean): Promise<Node[]> {
    await this.#pruning;
    this.#pruning = undefined;
    const isFirst = !this.#started;
    if (isFirst) await this.#load();
    this.scannedAt = Date.now();
    const { changed, fresh } = await this.tree.scan(quick && !isFirst);
    this.scanEndedAt = Date.now();
    for (const [path, earlier] of changed) {
      this.listing.touch(path);
      for (const watch of this.watches) if (!watch.has(path)) watch.set(path, earlier);
    }
    if (!isFirst) {
      this.#copier.hurry(fresh);
      return fresh;
    }
    this.#started = true;
    this.#copier.plan(this.tree.nodes().filter((node) => this.tree.wantsCopy(node)));
    if (isPruningDue(this.store)) await this.#prune(0);
    return [];
  }

  async #load(): Promise<void> {
    if (isInside(realPath(homedir()), this.workspace)) throw new UserError(undo.isHome);
    const { objects, listingsFolder } = this.store;
    objects.syncUsage();
    const last = objects.isCounted && (await readListing(join(listingsFolder, LAST_LISTING), this.#breathe));
    if (last) this.tree.load(last);
  }

  /** Copying in the background gives way to a scan, which somebody is waiting for. */
  #resume(): void {
    this.#scans--;
    const goOn = (): boolean => this.#scans === 0;
    const earlier = this.#background;
    this.#background = (async () => {
      await earlier;
      await this.#copier.drain(goOn);
    })().catch((error) => {
      if (!this.#closing.signal.aborted) this.onFailure(error);
    });
  }

  #onCopied({ path }: Node): void {
    this.#unsaved = true;
    this.listing.touch(path);
    // A copy that is made while a command runs must be known after a kill.
    if (this.watches.size === 0 || performance.now() - this.#flushedAt < FLUSH_MS) return;
    this.#flushedAt = performance.now();
    this.listing.flush();
  }

  #prune(wanted: number): Promise<void> {
    const watched = [...this.watches].flatMap((watch) => [...watch.values()]);
    const entries = [...this.tree.nodes().map(({ entry }) => entry), ...watched];
    const hashes = entries.map((entry) => (entry === "unseen" ? undefined : entry?.content));
    this.#unsaved = true;
    return prune(
      this.store,
      { hashes, records: this.recentRecords, listing: this.listing.name },
      wanted,
      this.#breathe,
    );
  }
}
