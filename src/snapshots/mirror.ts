import { homedir } from "node:os";
import { join } from "node:path";
import { realPath } from "../system/files/paths.ts";
import { isInside } from "../util/paths.ts";
import { UserError } from "../util/phrase.ts";
import { createYielder } from "../util/yielding.ts";
import { askGit, assignBlobs, lackManyCopies } from "./clean-files.ts";
import { Copier } from "./copier.ts";
import { isFile, isSameInode, isUnchanged } from "./entry.ts";
import { FolderWatch, type WatchLimits } from "./folder-watch.ts";
import { isGitObject } from "./folders.ts";
import { HeldFiles } from "./held-files.ts";
import { LAST_LISTING, Listing, readListing } from "./listing.ts";
import type { Earlier, Node } from "./node.ts";
import { isPruningDue, prune } from "./prune.ts";
import type { ScanOptions } from "./scan.ts";
import type { SnapshotStore } from "./store.ts";
import { texts } from "./texts.ts";
import { Tree } from "./tree.ts";
import { Watches } from "./watches.ts";

const FLUSH_MS = 100;
/** A scan of all folders that takes less than this is not felt. */
const CHEAP_SCAN_MS = 10;
/** After a pause this long, a scan visits all folders, because some writes cause no event. */
const PAUSE_MS = { ifCheap: 50, otherwise: 30_000 };

/** Background work waits until no scan has run for this long, so that it does not slow a quick run of steps. */
const IDLE_MS = 60;

export interface MirrorOptions {
  workspace: string;
  reinsHome: string;
  store: SnapshotStore;
  /** The caller looks at the files once and records no step, so nothing is watched, copied or stored. */
  onlyLists?: boolean;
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
    if (!this.#started) return this.#scanFirst();
    const fresh = await this.#scanTree(options);
    this.#holdsGitObjects &&= !fresh.some(({ path }) => isGitObject(path));
    this.#copier.add(fresh);
  }

  async #scanFirst(): Promise<void> {
    const { tree } = this;
    const { signal } = this.#closing;
    if (isInside(realPath(homedir()), this.workspace)) throw new UserError(texts.isHome);
    const hasListing = await this.#load();
    if (this.options.onlyLists) {
      this.#folderWatch.close();
      await this.#scanTree({ isFirst: true });
      return;
    }
    // Without a listing, no file has a copy, so git can work while the folders are scanned.
    const early = hasListing ? undefined : askGit(tree, signal);
    await this.#scanTree({ isFirst: true });
    const wanted = tree.nodes().filter((node) => tree.wantsCopy(node));
    await assignBlobs(wanted, hasListing && lackManyCopies(wanted) ? askGit(tree, signal) : early);
    this.#started = true;
    this.#copier.plan(wanted);
    if (isPruningDue(this.store)) await this.#prune(0);
  }

  /** Scans, gives the changes to the steps' watches, and returns the files that need a copy. */
  async #scanTree(options: ScanOptions): Promise<Node[]> {
    const { cheapScanMs = CHEAP_SCAN_MS } = this.options.watchLimits ?? {};
    const pauseMs = this.#wholeScanMs < cheapScanMs ? PAUSE_MS.ifCheap : PAUSE_MS.otherwise;
    const wantsEvents = options.byEvents && !this.isWholeScanDue && Date.now() - this.scanEndedAt < pauseMs;
    this.isWholeScanDue = false;
    this.scannedAt = Date.now();
    const { changed, fresh, byEvents } = await this.tree.scan({ ...options, byEvents: wantsEvents });
    this.scanEndedAt = Date.now();
    if (!byEvents) this.#wholeScanMs = this.scanEndedAt - this.scannedAt;
    this.lastScanUsedEvents = Boolean(byEvents);
    const inPlace = [...changed].filter((change) => this.#isWrittenInPlace(...change));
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
    if (now === undefined || typeof earlier !== "object") return false;
    // A scan also reports a file that it merely looked at again, because the file was very new.
    return isFile(now) && isSameInode(earlier, now) && !isUnchanged(earlier, now);
  }

  /** Starts from the previous run's listing. Returns false if there is none. */
  async #load(): Promise<boolean> {
    const { objects, listingsFolder } = this.store;
    objects.syncUsage();
    const last = objects.isCounted && (await readListing(join(listingsFolder, LAST_LISTING), this.#yieldToEventLoop));
    if (last) this.tree.load(last);
    return Boolean(last);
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
