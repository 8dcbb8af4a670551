import { homedir } from "node:os";
import { join } from "node:path";
import { namesIn, realPath } from "../system/files/paths.ts";
import { isInside } from "../util/paths.ts";
import { UserError } from "../util/phrase.ts";
import { createYielder } from "../util/yielding.ts";
import { readable } from "./change.ts";
import { Copier } from "./copier.ts";
import { isFile, isSameInode, TICK_MS } from "./entry.ts";
import { FolderWatch, type WatchLimits } from "./folder-watch.ts";
import { isGitObject } from "./folders.ts";
import { listCleanFiles } from "./git/tracked.ts";
import { HeldFiles } from "./held-files.ts";
import { LAST_LISTING, Listing, readListing } from "./listing.ts";
import type { Earlier, Node } from "./node.ts";
import { isPruningDue, prune } from "./prune.ts";
import type { ScanOptions } from "./scan.ts";
import { type SnapshotStore, statsAt } from "./store.ts";
import { texts } from "./texts.ts";
import type {} from "./tree.ts";
import { Tree } from "./tree.ts";
import { Watches } from "./watches.ts";

const FLUSH_MS = 100;
const CHEAP_SCAN_MS = 10;
const PAUSE_MS = 50;
/** With a smaller git index (about 500 files), copying all files is as fast as asking git which ones it has. */
const LARGE_INDEX_BYTES = 40_000;
/** A git blob larger than this is not read back from git, because it would be read in one piece. */
const MAX_BLOB_BYTES = 128 * 2 ** 20;

/** Background work waits until no scan has run for this long, so that it does not slow a quick run of steps. */
const IDLE_MS = 60;

export interface MirrorOptions {
  workspace: string;
  reinsHome: string;
  store: SnapshotStore;
  /** `cheapScanMs`: if a scan of all folders takes at most this long, it is preferred after a pause, as it is exact. */
  watchLimits?: Partial<WatchLimits & { cheapScanMs: number }>;
}

interface Hooks {
  onFailure(error: unknown): void;
  onIdle(): void;
}

/** Keeps a listing and a copy of the workspace up to date. One scan runs at a time. */
export class Mirror {
  readonly tree: Tree;
  readonly listing: Listing;
  readonly watches = new Watches();
  readonly held = new HeldFiles();
  /** The records of the running turns. Pruning never deletes them. */
  readonly recentRecords = new Set<string>();
  /** When the last scan began. */
  scannedAt = 0;
  scanEndedAt = 0;
  lastScanUsedEvents = false;
  /** If true, the next scan visits all folders, because the user may have changed a file without causing an event. */
  isWholeScanDue = false;
  #wholeScanMs = Infinity;
  readonly #folderWatch: FolderWatch;
  #idleTimer?: NodeJS.Timeout;
  #isIdle = false;
  #holdsGitObjects = false;
  private readonly workspace: string;
  private readonly store: SnapshotStore;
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
    private readonly options: MirrorOptions,
    private readonly hooks: Hooks,
  ) {
    const { workspace, reinsHome, store, watchLimits } = options;
    this.workspace = workspace;
    this.store = store;
    this.#folderWatch = new FolderWatch(watchLimits);
    this.tree = new Tree(workspace, realPath(reinsHome), this.#yieldToEventLoop, this.#folderWatch);
    this.listing = new Listing(store.listingsFolder, this.tree, createYielder());
    this.#copier = new Copier(store, {
      yieldToEventLoop: this.#yieldToEventLoop,
      signal: this.#closing.signal,
      copied: (node) => this.#onCopied(node),
      isWatched: () => this.watches.running.size > 0,
      makeRoom: (bytes) => this.makeRoom(bytes),
    });
  }

  /** The files that have no copy and that git could not restore. */
  get exposedFiles(): Node[] {
    return this.#copier.listExposed("urgent");
  }

  listExposedGitObjects(): Node[] {
    return this.#copier.listExposed("objects");
  }

  isSkipped(node: Node): boolean {
    return this.#copier.isSkipped(node);
  }

  /** Brings the tree up to date, and queues the files that need a copy. */
  scan(options: ScanOptions = {}): Promise<void> {
    this.#scans++;
    const scan = this.#queue.then(() => this.#scan(options)).finally(() => this.#resume());
    this.#queue = Promise.allSettled([scan]);
    return scan;
  }

  async stampNames(): Promise<number | undefined> {
    return this.isWholeScanDue ? undefined : this.#folderWatch.stampNames();
  }

  /** Asks for a scan of all folders, which runs in the background unless a command needs it sooner. */
  scheduleWholeScan(): void {
    this.isWholeScanDue = this.#folderWatch.isOn;
    this.#awaitIdle();
  }

  /** Keeps the files that have no copy open. They stay open for the next command, until no step has run for a moment. */
  holdExposedFiles(): void {
    const files = this.exposedFiles;
    if (files.length === 0 && this.#holdsGitObjects) return;
    this.held.hold([...files, ...this.listExposedGitObjects().reverse()], this.watches.running.size > 0);
    this.#holdsGitObjects = true;
  }

  releaseHeldFiles(): void {
    if (this.watches.running.size > 0) return;
    this.held.release();
    this.#holdsGitObjects = false;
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
    clearTimeout(this.#idleTimer);
    this.held.release();
    this.#folderWatch.close();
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

  async #scan(options: ScanOptions): Promise<void> {
    await this.#pruning;
    this.#pruning = undefined;
    const isFirst = !this.#started;
    if (isFirst && isInside(realPath(homedir()), this.workspace)) throw new UserError(texts.isHome);
    const askedGitAt = Date.now();
    const blobs = isFirst ? this.#listCleanFiles() : undefined;
    if (isFirst) await this.#load();
    const fresh = await this.#scanTree(isFirst ? { isFirst } : options);
    this.#holdsGitObjects &&= !fresh.some(({ path }) => isGitObject(path));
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

  /** Scans, gives the changes to the steps' watches, and returns the files that need a copy. */
  async #scanTree(options: ScanOptions): Promise<Node[]> {
    const { cheapScanMs = CHEAP_SCAN_MS } = this.options.watchLimits ?? {};
    const isWholeCheap = this.#wholeScanMs < cheapScanMs && Date.now() - this.scanEndedAt > PAUSE_MS;
    const wantsEvents = options.byEvents && !this.isWholeScanDue && !isWholeCheap;
    this.isWholeScanDue = false;
    this.scannedAt = Date.now();
    const { changed, fresh, byEvents } = await this.tree.scan({ ...options, byEvents: wantsEvents });
    this.scanEndedAt = Date.now();
    if (!byEvents) this.#wholeScanMs = this.scanEndedAt - this.scannedAt;
    this.lastScanUsedEvents = Boolean(byEvents);
    const inPlace = options.isFirst ? [] : [...changed].filter((change) => this.#isWrittenInPlace(...change));
    const silent = new Set(await this.#folderWatch.findSilent(inPlace.map(([path]) => path)));
    for (const [path, earlier] of changed) {
      this.listing.touch(path);
      this.watches.add(path, earlier, silent.has(path) ? this.tree.entryAt(path)?.ctimeMs : undefined);
    }
    if (!byEvents) this.watches.unverified.clear();
    return fresh;
  }

  #isWrittenInPlace(path: string, earlier: Earlier): boolean {
    const now = this.tree.entryAt(path);
    return now !== undefined && typeof earlier === "object" && isFile(now) && isSameInode(earlier, now);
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
    this.#awaitIdle();
    this.#copyInBackground();
  }

  #awaitIdle(): void {
    this.#isIdle = false;
    clearTimeout(this.#idleTimer);
    if (!this.#closing.signal.aborted) this.#idleTimer = setTimeout(() => this.#onIdle(), IDLE_MS).unref();
  }

  #onIdle(): void {
    if (this.#scans > 0) return;
    this.#isIdle = true;
    this.releaseHeldFiles();
    this.hooks.onIdle();
    this.#copyInBackground();
  }

  #copyInBackground(): void {
    const goOn = (): boolean => this.#scans === 0;
    const earlier = this.#background;
    this.#background = (async () => {
      await earlier;
      await this.#copier.drain(goOn, () => this.#isIdle);
    })().catch((error) => {
      if (!this.#closing.signal.aborted) this.hooks.onFailure(error);
    });
  }

  #onCopied({ path }: Node): void {
    this.#unsaved = true;
    this.listing.touch(path);
    // A copy that is made while a command runs must be in the listing, in case Reins is killed.
    if (this.watches.running.size === 0 || performance.now() - this.#flushedAt < FLUSH_MS) return;
    this.#flushedAt = performance.now();
    this.listing.flush();
  }

  #prune(wanted: number): Promise<void> {
    const entries = [...this.tree.nodes().map(({ entry }) => entry), ...this.watches.listEarlier()];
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
