import { lstatSync, readdirSync, readlinkSync, type Stats } from "node:fs";
import { posix } from "node:path";
import { hasCode, tolerate, UNREACHABLE } from "../system/errors.ts";
import { isDraftName } from "../system/files/drafts.ts";
import { toRaw } from "../system/files/ignores.ts";
import type { FolderEntry } from "../system/files/paths.ts";
import { wayTo, withSlashes } from "../util/paths.ts";
import { UserError } from "../util/phrase.ts";
import type { YieldToEventLoop } from "../util/yielding.ts";
import { onDisk, parentOf, readable } from "./change.ts";
import { entryOf, hasExactInode, isFile, isFolder, isUnchanged, type ScanEntry } from "./entry.ts";
import { type GitLayout, gitLayoutOf, isGitObject, isToolFolder } from "./folders.ts";
import { listTrackedFiles } from "./git/tracked.ts";
import { texts } from "./texts.ts";

export interface Node {
  /** The path relative to the workspace, with one character for each byte. */
  path: string;
  onDisk: string | Buffer;
  /**
   * A scan replaces this object when the path changes, so a reference to the old entry still describes the old state.
   */
  entry?: ScanEntry;
  /** The path changed so recently that another change could leave its timestamps the same. */
  racy: boolean;
  children?: Map<string, Node>;
  /** The folder could not be listed, so a file that appears in it later may have been there all along. */
  sealed?: boolean;
  /** The folder has so many loose git objects that it is scanned later, so that the first command does not wait. */
  postponed?: boolean;
}

/**
 * The state of a path before it changed: its entry, undefined if it did not exist, or "unseen" if it could not be
 * listed.
 */
export type Earlier = ScanEntry | undefined | "unseen";

interface Scan {
  /**
   * If true, the scan skips files that are never backed up. Their folders' timestamps still show when files are added
   * or removed.
   */
  quick: boolean;
  isFirst: boolean;
  changed: Map<string, Earlier>;
  fresh: Node[];
  /**
   * The entries of files that left their path, by inode. With this, a file in a renamed folder need not be read again.
   */
  departed: Map<number, ScanEntry>;
  count: number;
}

const MAX_ENTRIES = 1_000_000;
/** Git normally packs its objects long before one of its 256 object folders holds this many. */
const MANY_LOOSE_OBJECTS = 64;
const TICK_MS = 50;
const NO_THROW = { throwIfNoEntry: false } as const;

/** The last scanned state of the workspace and its git folder. A scan reads only metadata, and no file contents. */
export class Tree {
  layout?: GitLayout;
  /** Files that should be copied even though they are in a generated folder. */
  readonly pinned = new Set<string>();
  readonly #base: string;
  readonly #leftOut: string;
  /** The scanned top folders: the workspace under the key "", and its git folder if that lies outside it. */
  readonly #roots = new Map<string, Node>();
  #tracked = { stamp: "", paths: new Set<string>() };
  #hasToolFolders = false;

  constructor(
    readonly workspace: string,
    reinsHome: string,
    private readonly yieldToEventLoop: YieldToEventLoop,
  ) {
    this.#base = toRaw(withSlashes(workspace));
    this.#leftOut = toRaw(wayTo(reinsHome, workspace));
    this.layout = gitLayoutOf(workspace);
    for (const path of ["", this.layout?.outside]) if (path !== undefined) this.#roots.set(path, this.#newNode(path));
  }

  /** Starts from a stored listing, which was made no earlier than `madeAt`. */
  load(entries: Map<string, ScanEntry>, madeAt = Infinity): void {
    for (const [path, entry] of entries) {
      const node = this.#nodeAt(path, true);
      if (!node) continue;
      node.entry = entry;
      node.racy = entry.ctimeMs > madeAt - TICK_MS;
      if (!isFolder(entry)) continue;
      node.racy = true;
      node.children ??= new Map();
    }
  }

  /**
   * Returns a folder's entries from the last scan. Returns undefined if that scan was incomplete, or if `now` shows a
   * later change.
   */
  listUnchanged(path: string, now: Stats): FolderEntry[] | undefined {
    const { entry, racy, sealed, children } = this.#nodeAt(path, false) ?? {};
    if (!entry || !children || racy || sealed || !isUnchanged(entry, now)) return undefined;
    if ([...children.values()].some((child) => !child.entry)) return undefined;
    return [...children].map(([name, child]) => ({
      name: readable(name),
      kind: isFolder(child.entry) ? "folder" : "file",
    }));
  }

  /** The workspace itself. */
  get root(): Node | undefined {
    return this.#roots.get("");
  }

  entryAt(path: string): ScanEntry | undefined {
    return this.#nodeAt(path, false)?.entry;
  }

  nodes(below: Iterable<Node> = this.#roots.values(), found: Node[] = []): Node[] {
    for (const node of below) {
      if (node.entry && node.path) found.push(node);
      if (node.children) this.nodes(node.children.values(), found);
    }
    return found;
  }

  /** Returns the node at a path if that file should be backed up, and otherwise an empty list. */
  wanting(path: string): Node[] {
    const node = this.#nodeAt(path, false);
    return node && this.wantsCopy(node) ? [node] : [];
  }

  /** Whether a file should be copied. Files in generated folders are not, unless git tracks them or they are pinned. */
  wantsCopy({ entry, path }: Node): boolean {
    return isFile(entry) && (!entry?.tool || this.#isKept(path));
  }

  #isKept(path: string): boolean {
    return this.#tracked.paths.has(path) || this.pinned.has(path);
  }

  /** Returns what the changed paths were before, and the nodes that need a copy. */
  async scan(quick: boolean, isFirst = false): Promise<Pick<Scan, "changed" | "fresh">> {
    const scan: Scan = { quick, isFirst, changed: new Map(), fresh: [], departed: new Map(), count: 0 };
    for (const root of this.#roots.values()) {
      const stats = tolerate(UNREACHABLE, () => lstatSync(root.onDisk, NO_THROW));
      if (stats?.isDirectory()) await this.#walk(root, stats, undefined, [], scan);
      else this.#forget(root, scan);
    }
    if (this.#roots.get("")?.sealed) throw new UserError(texts.unlistable);
    for (const { entry } of scan.fresh) {
      const old = entry && scan.departed.get(entry.ino);
      if (!entry || !old || !isUnchanged(old, entry)) continue;
      entry.content ??= old.content;
      entry.blob ??= old.blob;
    }
    scan.changed.delete("");
    scan.fresh = scan.fresh
      .concat(await this.#newlyTracked())
      .filter((node) => this.wantsCopy(node) && !node.entry?.content);
    return scan;
  }

  async #walk(
    folder: Node,
    stats: Stats,
    outerTool: string | undefined,
    siblings: string[],
    scan: Scan,
  ): Promise<void> {
    if (folder.postponed && scan.quick) return;
    const wasSealed = folder.sealed;
    let tool = outerTool ?? (isFolder(folder.entry) ? folder.entry?.tool : undefined);
    const stale = !folder.entry || folder.racy || folder.postponed || wasSealed || !isUnchanged(folder.entry, stats);
    let names: string[] | undefined;
    if (stale) {
      names = this.#list(folder);
      folder.sealed = !names;
      const isCrowded = (names?.length ?? 0) > MANY_LOOSE_OBJECTS && /\.git\/objects\/[\da-f]{2}$/.test(folder.path);
      folder.postponed = scan.isFirst && isCrowded && !folder.children?.size;
      // If a folder cannot be listed, keep its known entries instead of treating them as deleted.
      if (names && !folder.postponed) this.#setChildren(folder, names, scan);
      const isOwn = folder.path && isToolFolder(posix.basename(folder.path), siblings, names ?? []);
      tool ??= isOwn ? folder.path : undefined;
      this.#update(folder, stats, tool, scan);
    }
    this.#hasToolFolders ||= tool !== undefined;
    const skim = scan.quick && (tool !== undefined || isGitObject(folder.path));
    for (const node of folder.children?.values() ?? []) {
      if (++scan.count > MAX_ENTRIES) throw new UserError(texts.tooManyFiles(MAX_ENTRIES));
      if (scan.count % 256 === 0) await this.yieldToEventLoop();
      const hasCopy = tool !== undefined && node.entry?.content !== undefined;
      if (skim && !stale && node.entry && !node.children && !hasCopy && !this.#isKept(node.path)) continue;
      let now: Stats | undefined;
      try {
        now = lstatSync(node.onDisk, NO_THROW);
      } catch (error) {
        if (!hasCode(error, UNREACHABLE)) throw error;
        folder.sealed = true;
        continue;
      }
      if (wasSealed && now && !node.entry) this.#markUnseen(node, now, scan);
      if (now?.isDirectory()) await this.#walk(node, now, tool, names ?? [], scan);
      else if (!now) this.#forget(node, scan);
      else if (!node.entry || node.racy || !isUnchanged(node.entry, now)) this.#updateLeaf(node, now, tool, scan);
    }
  }

  #list({ path, onDisk: place }: Node): string[] | undefined {
    const names = tolerate(UNREACHABLE, () => readdirSync(place, "latin1"));
    const prefix = path && `${path}/`;
    // Skip the state of other worktrees.
    const isOthers = (name: string): boolean =>
      /\.git\/worktrees$/.test(path) && this.layout?.outside !== undefined && prefix + name !== this.layout.gitFolder;
    return names?.filter((name) => prefix + name !== this.#leftOut && !isDraftName(name) && !isOthers(name));
  }

  #setChildren(folder: Node, names: string[], scan: Scan): void {
    const known = folder.children ?? new Map<string, Node>();
    folder.children = new Map();
    for (const name of names)
      folder.children.set(name, known.get(name) ?? this.#newNode(folder.path ? `${folder.path}/${name}` : name));
    for (const [name, node] of known) if (!folder.children.has(name)) this.#forget(node, scan);
  }

  #markUnseen(node: Node, stats: Stats, { changed }: Scan): void {
    changed.set(node.path, "unseen");
    node.sealed = stats.isDirectory();
  }

  #updateLeaf(node: Node, stats: Stats, tool: string | undefined, scan: Scan): void {
    if (node.children) this.#forget(node, scan);
    const entry = this.#update(node, stats, tool, scan);
    if (stats.isSymbolicLink())
      entry.content = tolerate([...UNREACHABLE, "EINVAL"], () => readlinkSync(node.onDisk, "latin1"));
    else scan.fresh.push(node);
  }

  #update(node: Node, stats: Stats, tool: string | undefined, scan: Scan): ScanEntry {
    this.#note(node, scan);
    // Allow for file systems whose timestamps have only whole seconds.
    const tickMs = stats.ctimeMs % 1000 === 0 ? 2000 : TICK_MS;
    node.racy = Date.now() - stats.ctimeMs < tickMs;
    node.entry = entryOf(stats, tool);
    return node.entry;
  }

  #forget(node: Node, scan: Scan): void {
    for (const child of node.children?.values() ?? []) this.#forget(child, scan);
    if (node.entry) this.#note(node, scan);
    if (node.postponed) scan.changed.set(`${node.path}/*`, "unseen");
    node.postponed = false;
    node.entry = undefined;
    node.children = undefined;
    node.sealed = false;
  }

  #note({ path, entry, racy }: Node, { changed, departed }: Scan): void {
    if (!changed.has(path)) changed.set(path, entry);
    if (entry && !racy && isFile(entry) && hasExactInode(entry)) departed.set(entry.ino, entry);
  }

  /**
   * Lists the tracked files in generated folders. Git is asked only if the index has changed and such a folder exists.
   */
  async #newlyTracked(): Promise<Node[]> {
    if (!this.layout && this.#roots.get("")?.children?.has(".git")) this.layout = gitLayoutOf(this.workspace);
    const index = this.layout && this.#nodeAt(posix.join(this.layout.gitFolder, "index"), false);
    const stamp = `${index?.entry?.ino} ${index?.entry?.ctimeMs}`;
    if (!index || !this.#hasToolFolders || stamp === this.#tracked.stamp) return [];
    const paths = await listTrackedFiles(this.workspace);
    const tracked = paths.flatMap((path) => this.#nodeAt(path, false) ?? []).filter(({ entry }) => entry?.tool);
    this.#tracked = { stamp, paths: new Set(tracked.map(({ path }) => path)) };
    return tracked;
  }

  #nodeAt(path: string, make: boolean): Node | undefined {
    const root = this.#roots.get(path);
    if (root || /(^|\/)\.\.$/.test(path)) return root;
    const parent = this.#nodeAt(parentOf(path), make);
    const name = path.slice(path.lastIndexOf("/") + 1);
    if (make && parent && !parent.children?.has(name)) {
      parent.children ??= new Map();
      parent.children.set(name, this.#newNode(path));
    }
    return parent?.children?.get(name);
  }

  #newNode(path: string): Node {
    return {
      path,
      onDisk: onDisk(`${this.#base}/${path}`),
      entry: undefined,
      racy: false,
      children: undefined,
      sealed: false,
      postponed: false,
    };
  }
}
