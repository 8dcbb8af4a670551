import { lstatSync, readdirSync, readlinkSync, type Stats } from "node:fs";
import { posix } from "node:path";
import { hasCode, tolerate, UNREACHABLE } from "../system/errors.ts";
import { statsAt } from "../system/files/paths.ts";
import { UserError } from "../util/phrase.ts";
import type { YieldToEventLoop } from "../util/yielding.ts";
import { entryOf, hasExactInode, isFile, isFolder, isUnchanged, type ScanEntry, tickOf } from "./entry.ts";
import type { FolderWatch } from "./folder-watch.ts";
import { isGitObject, isToolFolder } from "./folders.ts";
import type { Earlier, Node } from "./node.ts";
import { texts } from "./texts.ts";

export interface ScanOptions {
  /**
   * If true, the scan skips files that are never backed up. Their folders' timestamps still show when files are added
   * or removed.
   */
  quick?: boolean;
  /** If true, and the folders are being watched, the scan visits only the folders that have had an event. */
  byEvents?: boolean;
  isFirst?: boolean;
}

/** What a scan needs from the tree that it updates. */
export interface Scanned {
  roots: Node[];
  watch?: FolderWatch;
  yieldToEventLoop: YieldToEventLoop;
  createNode(path: string): Node;
  isLeftOut(folder: string, name: string): boolean;
  /** Whether a file is backed up although it is in a generated folder. */
  isKept(path: string): boolean;
  findToolAbove(path: string): string | undefined;
}

const MAX_ENTRIES = 1_000_000;
/** Git normally packs its objects long before one of its 256 object folders holds this many. */
const MANY_LOOSE_OBJECTS = 64;
const NO_THROW = { throwIfNoEntry: false } as const;

/** One walk over the folders, which brings their nodes up to date. It reads only metadata, and no file contents. */
export class Scan {
  /** What each changed path was before. A first scan leaves it empty, as there was no step before it. */
  readonly changed = new Map<string, Earlier>();
  /** The files that are new or have changed. */
  readonly fresh: Node[] = [];
  /** Whether the scan skipped the folders that had no event. */
  byEvents = false;
  hasSeenToolFolder = false;
  /** The entries of files that left their path, by inode, so that a file in a renamed folder need not be read again. */
  readonly #departed = new Map<number, ScanEntry>();
  #count = 0;
  #skipsUnchanged = false;

  constructor(
    private readonly tree: Scanned,
    private readonly options: ScanOptions,
  ) {}

  async run(): Promise<void> {
    const { watch } = this.tree;
    const dirty = await watch?.beginScan();
    this.byEvents = Boolean(this.options.byEvents && dirty);
    this.#skipsUnchanged = this.byEvents;
    await this.#walkRoots();
    if (dirty && this.byEvents) await this.#walkDirty(dirty);
    // If watching began during this scan, the folders before that point still need their watchers.
    if (!dirty && watch?.isOn) await this.#walkDirty(watch.listDirty());
    watch?.endScan();
    for (const { entry } of this.fresh) {
      const old = entry && this.#departed.get(entry.ino);
      if (!entry || !old || !isUnchanged(old, entry)) continue;
      entry.content ??= old.content;
      entry.blob ??= old.blob;
    }
    this.changed.delete("");
  }

  async #walkRoots(): Promise<void> {
    for (const root of this.tree.roots) {
      const stats = statsAt(root.onDisk);
      if (stats?.isDirectory()) await this.#walk(root, stats, undefined, []);
      else this.#forget(root);
    }
  }

  async #walkDirty(folders: Node[]): Promise<void> {
    const { watch, findToolAbove } = this.tree;
    this.#skipsUnchanged = true;
    for (const folder of folders) {
      // The walk of an outer folder may have listed this one, or found that it is gone.
      const stats = folder.entry && watch?.isDirty(folder) ? statsAt(folder.onDisk) : undefined;
      if (stats?.isDirectory()) await this.#walk(folder, stats, findToolAbove(folder.path), []);
    }
    if (watch?.isOn) return;
    // Watching has just failed, so it is no longer known which of the remaining folders had events.
    this.byEvents = false;
    this.#skipsUnchanged = false;
    await this.#walkRoots();
  }

  async #walk(folder: Node, stats: Stats, outerTool: string | undefined, siblings: string[]): Promise<void> {
    const { watch, isKept, yieldToEventLoop } = this.tree;
    const { quick } = this.options;
    if (folder.postponed && quick) return;
    const wasSealed = folder.sealed;
    const isUnsure = folder.racy || folder.postponed || wasSealed || watch?.isDirty(folder);
    const stale = !folder.entry || isUnsure || !isUnchanged(folder.entry, stats);
    if (this.#skipsUnchanged && !stale) return;
    let tool = outerTool ?? (isFolder(folder.entry) ? folder.entry?.tool : undefined);
    let names: string[] = [];
    if (stale) {
      names = this.#list(folder, stats);
      const isOwn = folder.path && isToolFolder(posix.basename(folder.path), siblings, names);
      tool ??= isOwn ? folder.path : undefined;
      this.#update(folder, stats, tool);
    }
    this.hasSeenToolFolder ||= tool !== undefined;
    const isGenerated = tool !== undefined || isGitObject(folder.path);
    const skim = quick && isGenerated && !stale;
    for (const node of folder.children?.values() ?? []) {
      if (++this.#count > MAX_ENTRIES) throw new UserError(texts.tooManyFiles(MAX_ENTRIES));
      if (this.#count % 256 === 0) await yieldToEventLoop();
      const hasCopy = tool !== undefined && node.entry?.content !== undefined;
      if (skim && node.entry && !node.children && !hasCopy && !isKept(node.path)) continue;
      let now: Stats | undefined;
      try {
        now = lstatSync(node.onDisk, NO_THROW);
      } catch (error) {
        if (!hasCode(error, UNREACHABLE)) throw error;
        folder.sealed = true;
        continue;
      }
      if (wasSealed && now && !node.entry) this.#markUnseen(node, now);
      if (now?.isDirectory()) await this.#walk(node, now, tool, names);
      else if (!now) this.#forget(node);
      else if (!node.entry || node.racy || !isUnchanged(node.entry, now)) this.#updateLeaf(node, now, tool);
      if (!isGenerated && now?.isFile()) watch?.noteFile(node, folder, now);
    }
    if (folder.sealed || folder.postponed) watch?.revisit(folder);
  }

  /** Reads a folder's names, and adds and removes its children to match. */
  #list(folder: Node, stats: Stats): string[] {
    const { watch, isLeftOut } = this.tree;
    watch?.beforeListing(folder, stats, this.#count);
    const all = tolerate(UNREACHABLE, () => readdirSync(folder.onDisk, "latin1"));
    const names = all?.filter((name) => !isLeftOut(folder.path, name)) ?? [];
    const isCrowded = names.length > MANY_LOOSE_OBJECTS && /\.git\/objects\/[\da-f]{2}$/.test(folder.path);
    folder.sealed = !all;
    folder.postponed = Boolean(this.options.isFirst) && isCrowded && !folder.children?.size;
    // If a folder cannot be listed, keep its known entries instead of treating them as deleted.
    if (all && !folder.postponed) this.#setChildren(folder, names);
    return names;
  }

  #setChildren(folder: Node, names: string[]): void {
    const known = folder.children;
    if (known?.size === names.length && names.every((name) => known.has(name))) return;
    const prefix = folder.path && `${folder.path}/`;
    folder.children = new Map();
    for (const name of names) folder.children.set(name, known?.get(name) ?? this.tree.createNode(prefix + name));
    for (const [name, node] of known ?? []) if (!folder.children.has(name)) this.#forget(node);
  }

  #markUnseen(node: Node, stats: Stats): void {
    this.changed.set(node.path, "unseen");
    node.sealed = stats.isDirectory();
  }

  #updateLeaf(node: Node, stats: Stats, tool: string | undefined): void {
    if (node.children) this.#forget(node);
    const entry = this.#update(node, stats, tool);
    if (stats.isSymbolicLink())
      entry.content = tolerate([...UNREACHABLE, "EINVAL"], () => readlinkSync(node.onDisk, "latin1"));
    else this.fresh.push(node);
  }

  #update(node: Node, stats: Stats, tool: string | undefined): ScanEntry {
    this.#note(node);
    node.racy = Date.now() - stats.ctimeMs < tickOf(stats.ctimeMs);
    node.entry = entryOf(stats, tool);
    return node.entry;
  }

  #forget(node: Node): void {
    for (const child of node.children?.values() ?? []) this.#forget(child);
    if (node.entry) this.#note(node);
    if (node.postponed) this.changed.set(`${node.path}/*`, "unseen");
    this.tree.watch?.forget(node);
    node.postponed = false;
    node.entry = undefined;
    node.children = undefined;
    node.sealed = false;
  }

  #note({ path, entry, racy }: Node): void {
    if (!this.options.isFirst && !this.changed.has(path)) this.changed.set(path, entry);
    if (entry && !racy && isFile(entry) && hasExactInode(entry)) this.#departed.set(entry.ino, entry);
  }
}
