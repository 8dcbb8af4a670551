import { homedir } from "node:os";
import { join } from "node:path";
import { namesIn, realPath } from "../system/files/paths.ts";
import { isInside } from "../util/paths.ts";
import { UserError } from "../util/phrase.ts";
import { createYielder } from "../util/yielding.ts";
import { readable } from "./change.ts";
import { Copier } from "./copier.ts";
import { FolderWatch } from "./folder-watch.ts";
import { listCleanFiles } from "./git/tracked.ts";
import { LAST_LISTING, Listing, readListing } from "./listing.ts";
import { isPruningDue, prune } from "./prune.ts";
import { type SnapshotStore, statsAt } from "./store.ts";
import { texts } from "./texts.ts";
import { type Earlier, type Node, Tree } from "./tree.ts";

const FLUSH_MS = 100;
/** With a smaller git index (about 500 files), copying all files is as fast as asking git which ones it has. */
const LARGE_INDEX_BYTES = 40_000;
/** A git blob larger than this is not read back from git, because it would be read in one piece. */
const MAX_BLOB_BYTES = 128 * 2 ** 20;
/** A file's timestamp may be behind the system clock by this much. */
const TICK_MS = 50;

/** Maps each path that changes after the watch starts to its original state. */
export type Watch = Map<string, Earlier>;

/** Keeps a listing and a copy of the workspace up to date. One scan runs at a time. */
export class Mirror {
  readonly tree: Tree;
  readonly listing: Listing;
  readonly watches = new Set<Watch>();
  /** The records of the running turns. Pruning never deletes them. */
  readonly recentRecords = new Set<string>();
  /** When the last scan began. */
  scannedAt = 0;
  scanEndedAt = 0;
  #folderWatch?: FolderWatch;
  readonly #copier: Copier;
  readonly #closing = new AbortController();
  readonly #yieldToEventLoop = createYielder(this.#closing.signal);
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
    this.tree = new Tree(workspace, realPath(reinsHome), this.#yieldToEventLoop);
    this.listing = new Listing(store.listingsFolder, this.tree, createYielder());
    this.#copier = new Copier(store, {
      yieldToEventLoop: this.#yieldToEventLoop,
      signal: this.#closing.signal,
      copied: (node) => this.#onCopied(node),
      isWatched: () => this.watches.size > 0,
      makeRoom: (bytes) => this.makeRoom(bytes),
    });
  }

  /** The files that have no copy and that git could not restore. */
  get exposedFiles(): Node[] {
    return this.#copier.listExposed("urgent");
  }

  get exposedGitObjects(): Node[] {
    return this.#copier.listExposed("objects");
  }

  isSkipped(node: Node): boolean {
    return this.#copier.isSkipped(node);
  }

  /** Brings the tree up to date, and queues the files that need a copy. */
  scan(quick: boolean): Promise<void> {
    this.#scans++;
    const scan = this.#queue.then(() => this.#scan(quick)).finally(() => this.#resume());
    this.#queue = Promise.allSettled([scan]);
    return scan;
  }

  /** Starts watching the folders for changes, so that `isKnownUnchanged` can avoid later scans. */
  watchFolders(): void {
    this.#folderWatch ??= new FolderWatch(this.tree);
  }

  /** Whether the user's files are known to be as the last scan saw them. */
  async isKnownUnchanged(): Promise<boolean> {
    await this.#queue;
    return (await this.#folderWatch?.isUnchanged()) ?? false;
  }

  async copy(nodes: Node[], signal?: AbortSignal): Promise<void> {
    for (const node of nodes) {
      if (signal?.aborted) return;
      await this.#copier.copy(node);
      await this.#yieldToEventLoop();
    }
  }

  /** Pauses background copying during `work`, which the user is waiting for. */
  async inForeground<Value>(work: () => Promise<Value>): Promise<Value> {
    this.#scans++;
    try {
      return await work();
    } finally {
      this.#resume();
    }
  }

  /** Prunes at most once per step, because a second time would free nothing more. */
  makeRoom(bytes: number): Promise<void> {
    this.#pruning ??= this.#prune(bytes);
    return this.#pruning;
  }

  abandon(): void {
    this.#folderWatch?.close();
    this.#closing.abort();
  }

  /** Saves the file listing for the next run of Reins. */
  async close(): Promise<void> {
    this.abandon();
    await this.#queue;
    await this.#background;
    await this.#copier.idle();
    if (!this.#started || !(this.#unsaved || this.listing.name)) return;
    this.store.objects.syncUsage();
    await this.listing.renew();
    this.listing.keep();
  }

  async #scan(quick: boolean): Promise<void> {
    await this.#pruning;
    this.#pruning = undefined;
    const isFirst = !this.#started;
    if (isFirst && isInside(realPath(homedir()), this.workspace)) throw new UserError(texts.isHome);
    const askedGitAt = Date.now();
    const blobs = isFirst ? this.#listCleanFiles() : undefined;
    if (isFirst) await this.#load();
    this.#folderWatch?.beforeScan();
    this.scannedAt = Date.now();
    const { changed, fresh } = await this.tree.scan(quick && !isFirst, isFirst);
    this.scanEndedAt = Date.now();
    for (const [path, earlier] of changed) {
      this.listing.touch(path);
      for (const watch of this.watches) if (!watch.has(path)) watch.set(path, earlier);
    }
    if (!isFirst) return this.#copier.add(fresh);
    const wanted = this.tree.nodes().filter((node) => this.tree.wantsCopy(node));
    const clean = await blobs;
    for (const { entry, path } of wanted) {
      // Trust git's answer only for a file that last changed before git was asked.
      const isKnown = entry && entry.ctimeMs < askedGitAt - TICK_MS && entry.size <= MAX_BLOB_BYTES;
      if (entry) entry.blob = isKnown ? clean?.get(path) : undefined;
    }
    this.#started = true;
    this.#copier.plan(wanted);
    if (isPruningDue(this.store)) await this.#prune(0);
    this.scanEndedAt = Date.now();
  }

  #listCleanFiles(): Promise<Map<string, string>> | undefined {
    const { layout } = this.tree;
    if (!layout) return undefined;
    const gitFolder = join(this.workspace, readable(layout.gitFolder));
    const indexes = namesIn(gitFolder).filter((name) => /^(index|sharedindex\.\w+)$/.test(name));
    const isLarge = indexes.some((name) => (statsAt(join(gitFolder, name))?.size ?? 0) >= LARGE_INDEX_BYTES);
    return isLarge ? listCleanFiles(this.workspace, this.#closing.signal) : undefined;
  }

  async #load(): Promise<void> {
    const { objects, listingsFolder } = this.store;
    objects.syncUsage();
    const last = objects.isCounted && (await readListing(join(listingsFolder, LAST_LISTING), this.#yieldToEventLoop));
    if (last) this.tree.load(last);
  }

  /** Resumes background copying. It pauses again for every scan, because the user is waiting for the scan. */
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
    // A copy that is made while a command runs must be in the listing, in case Reins is killed.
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
      this.#yieldToEventLoop,
    );
  }
}
