import type { Stats } from "node:fs";
import { posix } from "node:path";
import { isDraftName } from "../system/files/drafts.ts";
import { toRaw } from "../system/files/ignores.ts";
import type { FolderEntry } from "../system/files/paths.ts";
import { wayTo, withSlashes } from "../util/paths.ts";
import { UserError } from "../util/phrase.ts";
import type { YieldToEventLoop } from "../util/yielding.ts";
import { parentOf, readable } from "./change.ts";
import { isFile, isFolder, isUnchanged, type ScanEntry, TICK_MS } from "./entry.ts";
import type { FolderWatch } from "./folder-watch.ts";
import { type GitLayout, gitLayoutOf } from "./folders.ts";
import { listTrackedFiles } from "./git/tracked.ts";
import { Node } from "./node.ts";
import { Scan, type Scanned, type ScanOptions } from "./scan.ts";
import { texts } from "./texts.ts";

/** The last scanned state of the workspace and its git folder. */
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
    private readonly watch?: FolderWatch,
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
  async scan(options: ScanOptions = {}): Promise<Pick<Scan, "changed" | "fresh" | "byEvents">> {
    const tree: Scanned = {
      roots: [...this.#roots.values()],
      watch: this.watch,
      yieldToEventLoop: this.yieldToEventLoop,
      createNode: (path) => this.#newNode(path),
      isLeftOut: (folder, name) => this.#isLeftOut(folder, name),
      isKept: (path) => this.#isKept(path),
      findToolAbove: (path) => this.#findToolAbove(path),
    };
    const scan = new Scan(tree, options);
    await scan.run();
    if (this.root?.sealed) throw new UserError(texts.unlistable);
    this.#hasToolFolders ||= scan.hasSeenToolFolder;
    const candidates = scan.fresh.concat(await this.#newlyTracked());
    const fresh = candidates.filter((node) => this.wantsCopy(node) && !node.entry?.content);
    return { changed: scan.changed, fresh, byEvents: scan.byEvents };
  }

  /** Reins's own folder, half-written files and the state of other worktrees are not scanned. */
  #isLeftOut(folder: string, name: string): boolean {
    if (isDraftName(name)) return true;
    if (folder.endsWith(".git/worktrees") && this.layout?.outside !== undefined)
      return `${folder}/${name}` !== this.layout.gitFolder;
    return this.#leftOut.endsWith(name) && posix.join(folder, name) === this.#leftOut;
  }

  #findToolAbove(path: string): string | undefined {
    if (this.#roots.has(path)) return undefined;
    const parent = parentOf(path);
    return this.#findToolAbove(parent) ?? this.entryAt(parent)?.tool;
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
    const outside = this.layout?.outside;
    const top = outside !== undefined && `${path}/`.startsWith(`${outside}/`) ? outside : "";
    let node = this.#roots.get(top);
    if (path === top) return node;
    let end = top ? top.length : -1;
    for (const name of path.slice(end + 1).split("/")) {
      if (!node || name === "..") return undefined;
      end += name.length + 1;
      if (make && !node.children?.has(name)) {
        node.children ??= new Map();
        node.children.set(name, this.#newNode(path.slice(0, end)));
      }
      node = node.children?.get(name);
    }
    return node;
  }

  #newNode(path: string): Node {
    return new Node(path, this.#base);
  }
}
