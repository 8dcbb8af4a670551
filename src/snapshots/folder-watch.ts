import { type FSWatcher, readFileSync, type Stats, statfsSync, watch } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { hasCode, UNREACHABLE } from "../system/errors.ts";
import { toRaw } from "../system/files/ignores.ts";
import { statsAt } from "../system/files/paths.ts";
import { PLATFORM } from "../system/platform.ts";
import { onDisk } from "./change.ts";
import { isSameInode, isUnchanged } from "./entry.ts";
import type { Node } from "./node.ts";

export interface WatchLimits {
  /** A tree with fewer entries than this is scanned in under a millisecond, so it is not watched. */
  minEntries: number;
  /** After this many events between two scans, the watchers are closed, and the next scan lists every folder. */
  maxEvents: number;
}

const DEFAULT_LIMITS: WatchLimits = { minEntries: 200, maxEvents: 4096 };
/** The fraction of the kernel's inotify limits that Reins uses. The user's editor needs watches too. */
const KERNEL_SHARE = 1 / 4;
/**
 * The file system ids of ext4, XFS, Btrfs, F2FS, ZFS, tmpfs and overlayfs. A network or shared disk does not report
 * other machines' writes.
 */
const LOCAL_FILE_SYSTEMS = [0xef53, 0x58465342, 0x9123683e, 0xf2f52010, 0x2fc12fc1, 0x01021994, 0x794c7630];
const PAGE_BYTES = 4096;
const LARGE_FILE_BYTES = 2 ** 20;

export const isWatchable = (folder: string | Buffer): boolean => LOCAL_FILE_SYSTEMS.includes(statfsSync(folder).type);

const readKernelLimit = (name: string): number =>
  Number(readFileSync(`/proc/sys/fs/inotify/${name}`, "utf8")) * KERNEL_SHARE;

/**
 * A write through a hard link in another folder, or through `mmap`, causes no event. Programs usually map large files,
 * and databases, which are made of whole pages.
 */
const mayChangeSilently = ({ nlink, size }: Stats): boolean =>
  nlink > 1 || size >= LARGE_FILE_BYTES || (size > 0 && size % PAGE_BYTES === 0);

/**
 * Tells a scan which folders may have changed, so that it can skip the others. It works on Linux, which queues a
 * change's event before the write returns. Other systems report changes later, so every scan there visits all folders.
 */
export class FolderWatch {
  /** All that are in use, since a workspace and its copies share one limit. */
  static readonly #all = new Set<FolderWatch>();
  /** "waiting" means that the tree is too small so far. "off" is final. */
  #state: "waiting" | "on" | "off" = PLATFORM === "linux" ? "waiting" : "off";
  readonly #limits: WatchLimits;
  #maxWatchers = 0;
  readonly #watchers = new Map<Node, FSWatcher>();
  readonly #localDevices = new Set<number>();
  /** The folders that have had an event since they were listed, or that have no watcher. */
  readonly #dirty = new Set<Node>();
  /** The files that are checked in every scan, each with its folder. */
  readonly #polled = new Map<Node, Node>();
  /** The events since the latest scan began, and those between the start of that scan and the one before it. */
  #events = { count: 0, paths: new Set<string>() };
  #earlierEvents = this.#events;
  /** Counts the times that a name may have been added or removed. */
  #nameChanges = 0;
  /** The paths that were added or removed since the latest scan began. One that is a folder has no watcher yet. */
  readonly #newNames = new Set<string>();
  #isScanning = false;

  constructor(limits: Partial<WatchLimits> = {}) {
    this.#limits = { ...DEFAULT_LIMITS, ...limits };
  }

  get isOn(): boolean {
    return this.#state === "on";
  }

  /** Call this when a scan begins. Returns the folders that may have changed, outer ones first, if that is known. */
  async beginScan(): Promise<Node[] | undefined> {
    if (this.isOn) await deliverEvents();
    this.#isScanning = true;
    this.#earlierEvents = this.#events;
    this.#events = { count: 0, paths: new Set() };
    this.#newNames.clear();
    this.#poll();
    return this.isOn ? this.listDirty() : undefined;
  }

  endScan(): void {
    this.#isScanning = false;
  }

  /** Returns a number that stays the same for as long as no path is added, removed or renamed, if that is known. */
  async stampNames(): Promise<number | undefined> {
    if (this.isOn) await deliverEvents();
    for (const path of this.#newNames) if (!statsAt(onDisk(path))?.isDirectory()) this.#newNames.delete(path);
    const isAllWatched = this.#newNames.size === 0 && [...this.#dirty].every((folder) => this.#watchers.has(folder));
    return this.isOn && !this.#isScanning && isAllWatched ? this.#nameChanges : undefined;
  }

  listDirty(): Node[] {
    return [...this.#dirty].sort((a, b) => a.path.length - b.path.length);
  }

  isDirty(folder: Node): boolean {
    return this.isOn && this.#dirty.has(folder);
  }

  /**
   * Call this just before a folder is listed. It replaces the watcher, because the path may now lead to another folder.
   * `entries` is how many entries the scan has seen so far.
   */
  beforeListing(folder: Node, stats: Stats, entries: number): void {
    if (this.#state === "off") return;
    const old = this.#watchers.get(folder);
    if (!old || !folder.entry || !isSameInode(folder.entry, stats)) this.#nameChanges++;
    this.#watchers.delete(folder);
    this.#dirty.add(folder);
    try {
      if (this.#state === "waiting" && entries >= this.#limits.minEntries) this.#turnOn();
      if (this.isOn) this.#watch(folder, stats);
    } catch (error) {
      // Any other error means that the user has no inotify watches left. Scanning still gives the right answer.
      if (!this.isOn || !hasCode(error, UNREACHABLE)) this.close();
    }
    // Close it last. If the folder is still the same, both share one kernel watch, so no event is lost.
    old?.close();
  }

  /** Makes the next scan visit a folder that this scan could not read completely. */
  revisit(folder: Node): void {
    if (this.#state !== "off") this.#dirty.add(folder);
  }

  /** Call this for each of the user's files that a scan sees. */
  noteFile(file: Node, folder: Node, stats: Stats): void {
    if (this.#state !== "off" && mayChangeSilently(stats)) this.#polled.set(file, folder);
  }

  forget(node: Node): void {
    this.#watchers.get(node)?.close();
    this.#watchers.delete(node);
    this.#dirty.delete(node);
    this.#polled.delete(node);
  }

  /** Of the paths that the latest scan found changed, returns those for which there was no event. */
  async findSilent(paths: string[]): Promise<string[]> {
    const isUnnamed = (path: string): boolean => !this.#earlierEvents.paths.has(path) && !this.#events.paths.has(path);
    if (!this.isOn || !paths.some(isUnnamed)) return [];
    await deliverEvents();
    const hasOverflowed = Math.max(this.#earlierEvents.count, this.#events.count) >= this.#limits.maxEvents;
    return hasOverflowed ? [] : paths.filter(isUnnamed);
  }

  close(): void {
    this.#state = "off";
    FolderWatch.#all.delete(this);
    this.#closeWatchers();
    this.#dirty.clear();
    this.#polled.clear();
  }

  #turnOn(): void {
    this.#maxWatchers = readKernelLimit("max_user_watches");
    // Node does not report an overflow of the kernel's queue, so give up well before the queue can be full.
    this.#limits.maxEvents = Math.min(this.#limits.maxEvents, readKernelLimit("max_queued_events"));
    this.#state = "on";
    FolderWatch.#all.add(this);
  }

  #watch(folder: Node, { dev }: Stats): void {
    const isLocal = this.#localDevices.has(dev) || isWatchable(folder.onDisk);
    const inUse = [...FolderWatch.#all].reduce((sum, each) => sum + each.#watchers.size, 0);
    if (!isLocal || inUse >= this.#maxWatchers) {
      this.close();
      return;
    }
    this.#localDevices.add(dev);
    const options = { persistent: false, encoding: "latin1" } as const;
    const watcher = watch(folder.onDisk, options, (event, name) => this.#onEvent(folder, event, name ?? ""));
    watcher.on("error", () => this.close());
    this.#watchers.set(folder, watcher);
    this.#dirty.delete(folder);
  }

  #onEvent(folder: Node, event: string, name: string): void {
    this.#dirty.add(folder);
    if (event === "rename") {
      this.#nameChanges++;
      this.#newNames.add(`${toRaw(folder.onDisk)}/${name}`);
    }
    this.#events.paths.add(folder.path ? `${folder.path}/${name}` : name);
    this.#events.count++;
    if (this.#events.count >= this.#limits.maxEvents) this.#closeWatchers();
  }

  #closeWatchers(): void {
    for (const [folder, watcher] of this.#watchers) {
      watcher.close();
      this.#dirty.add(folder);
    }
    this.#watchers.clear();
  }

  #poll(): void {
    for (const [file, folder] of this.#polled) {
      const now = statsAt(file.onDisk);
      if (now && file.entry && !file.racy && isUnchanged(file.entry, now)) continue;
      this.#polled.delete(file);
      this.#dirty.add(folder);
      this.#earlierEvents.paths.add(file.path);
    }
  }
}

/** Two turns of the event loop include one whole poll, which delivers every event that the kernel has queued. */
async function deliverEvents(): Promise<void> {
  await setImmediate();
  await setImmediate();
}
