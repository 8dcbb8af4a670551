import { lstatSync, readdirSync, type Stats } from "node:fs";
import { join } from "node:path";
import { attempt, readState, writeState } from "../files.ts";
import { type IgnoreFile, ignoreFile, inheritedIgnores, isIgnored, readIgnoreText, toRaw } from "../ignores.ts";
import { type Change, LARGEST_FILE, onDisk, type SnapshotStore, type State, statsAt } from "./store.ts";

interface Node {
  /** Raw and absolute. */
  path: string;
  onDisk: string | Buffer;
  state: State;
  /** While these stay the same, so does the content. A time of 0 means "look again". */
  ctime: number;
  size: number;
  /** Tells apart twins from the same instant, when one folder is moved into the place of another. */
  inode: number;
  /** It could not be listed, so what turns up in it later may have been there all along. */
  sealed?: boolean;
  children?: Map<string, Node>;
  ignores?: { text: string; file: IgnoreFile };
}

interface Scan {
  /** A command's changes are judged by the ignore rules from before it, or newly visible files would seem its work. */
  rereadIgnores: boolean;
  stale: [Node, Stats][];
  changes: Change[];
  /** The inodes that changed paths had before, by which a renamed file is known. */
  released: Set<number>;
  entries: number;
  bytes: number;
}

type Remembered = [path: string, ctime: number, inode: number, state: State];

const LIMITS = { entries: 100_000, bytes: 2 ** 30 };
const ALWAYS_LEFT_OUT = new Set([".git", "node_modules"]);
const UNSEEN: State = "other unseen";
const TICK_MS = 50;
const NO_THROW = { throwIfNoEntry: false } as const;

const newNode = (path: string, sealed = false): Node => ({
  path,
  onDisk: onDisk(path),
  state: sealed ? UNSEEN : "",
  ctime: 0,
  size: 0,
  inode: 0,
  sealed,
});

/** The workspace as last seen. A scan looks at every entry's times, and reads only what differs. */
export class Tree {
  readonly #root: Node;
  readonly #inherited: IgnoreFile[];
  readonly #leftOut: string;
  #remembered = new Map<string, Remembered>();
  #scannedAt = 0;

  constructor(
    workspace: string,
    reinsHome: string,
    private readonly store: SnapshotStore,
    private readonly breathe: () => Promise<void> | undefined,
  ) {
    this.#root = newNode(toRaw(workspace));
    this.#leftOut = toRaw(reinsHome);
    this.#inherited = inheritedIgnores(workspace) ?? [];
  }

  /** The first scan; resolves to every file's state. An index from the last run spares it reading what has not changed. */
  async warm(): Promise<State[]> {
    const index = join(this.store.folder, "index.json");
    this.#remembered =
      attempt(() => new Map(readState<{ files: Remembered[] }>(index).files?.map((file) => [file[0], file]))) ??
      new Map();
    await this.scan(true);
    const nodes = descendants(this.#root).filter(({ children }) => !children);
    const unchanged = nodes.every(({ path, ctime }) => this.#remembered.get(path)?.[1] === ctime);
    this.#remembered = new Map();
    if (!unchanged)
      writeState(index, { files: nodes.map(({ path, ctime, inode, state }) => [path, ctime, inode, state]) });
    return nodes.map(({ state }) => state);
  }

  /** What changed since the last scan. Throws, before copying anything, if the workspace is past the limits. */
  async scan(rereadIgnores: boolean): Promise<Change[]> {
    const scan: Scan = { rereadIgnores, stale: [], changes: [], released: new Set(), entries: 0, bytes: 0 };
    const lastScanAt = this.#scannedAt;
    this.#scannedAt = Date.now();
    await this.#walk(this.#root, statsAt(this.#root.onDisk), this.#inherited, false, scan);
    if (this.#root.sealed) throw new Error("EACCES");
    for (const [node] of scan.stale) scan.released.add(node.inode);
    for (const [node, stats] of scan.stale) {
      // It was moved in from where no snapshot reaches, so removing it would destroy the only copy.
      const older = stats.birthtimeMs > 0 && stats.birthtimeMs < lastScanAt - TICK_MS;
      if (!node.state && older && stats.nlink === 1 && !scan.released.has(stats.ino)) node.state = UNSEEN;
      const [, ctime, inode, state = ""] = this.#remembered.get(node.path) ?? [];
      const known = ctime === stats.ctimeMs && inode === stats.ino && this.store.holds(state, stats.size);
      this.#update(node, known ? state : this.store.capture(node.onDisk, stats), scan);
      markSeen(node, stats);
      await this.breathe();
    }
    return scan.changes;
  }

  async #walk(
    folder: Node,
    stats: Stats | undefined,
    outer: IgnoreFile[],
    rulesChanged: boolean,
    scan: Scan,
  ): Promise<void> {
    let relist = rulesChanged;
    const touched = !folder.children || !stats || differs(folder, stats);
    if (!folder.children || (scan.rereadIgnores && (touched || folder.ignores || folder.children.has(".gitignore")))) {
      const path = onDisk(`${folder.path}/.gitignore`);
      const text = statsAt(path)?.isFile() ? readIgnoreText(path) : "";
      relist ||= text !== (folder.ignores?.text ?? "");
      if (relist) folder.ignores = text ? { text, file: ignoreFile(folder.path, text) } : undefined;
    }
    const rules = folder.ignores ? [...outer, folder.ignores.file] : outer;
    if (touched || relist) this.#list(folder, rules, scan);
    if (stats) markSeen(folder, stats);

    for (const node of folder.children?.values() ?? []) {
      let now: Stats | undefined;
      try {
        now = lstatSync(node.onDisk, NO_THROW);
      } catch {
        if (!node.state) Object.assign(node, newNode(node.path, true));
        continue;
      }
      if (now?.isDirectory()) {
        if (!node.children) scan.released.add(node.inode);
        if (!node.children || differs(node, now)) this.#update(node, this.store.capture(node.onDisk, now), scan);
        await this.#walk(node, now, rules, relist, scan);
      } else {
        if (node.children || !now) this.#remove(node, scan, now !== undefined);
        if (now && differs(node, now)) scan.stale.push([node, now]);
        if (now && now.size <= LARGEST_FILE) scan.bytes += now.size;
      }
      if (++scan.entries > LIMITS.entries || scan.bytes > LIMITS.bytes)
        throw new RangeError("> 100,000 files, or > 1 GB");
      if (scan.entries % 256 === 0) await this.breathe();
    }
  }

  #list(folder: Node, rules: IgnoreFile[], scan: Scan): void {
    const known = folder.children ?? new Map<string, Node>();
    const names = attempt(() => readdirSync(folder.onDisk, "latin1"));
    // A folder that cannot be listed has not lost its files.
    if (!names && statsAt(folder.onDisk)) {
      folder.sealed = true;
      return;
    }
    const { sealed } = folder;
    folder.sealed = false;
    folder.children = new Map();
    for (const name of names ?? []) {
      const path = `${folder.path}/${name}`;
      if (ALWAYS_LEFT_OUT.has(name) || path === this.#leftOut) continue;
      if (rules.length > 0 && isIgnored(path, statsAt(onDisk(path))?.isDirectory() ?? false, rules)) continue;
      folder.children.set(name, known.get(name) ?? newNode(path, sealed));
    }
    for (const [name, node] of known) if (!folder.children.has(name)) this.#remove(node, scan, false);
  }

  /** `replaced` leaves the node itself to be recorded as whatever took its place. */
  #remove(node: Node, scan: Scan, replaced: boolean): void {
    for (const gone of [...(replaced ? [] : [node]), ...descendants(node)]) {
      scan.released.add(gone.inode);
      this.#update(gone, "", scan);
    }
    Object.assign(node, { children: undefined, ignores: undefined, sealed: false, ctime: 0 });
  }

  #update(node: Node, after: State, { changes }: Scan): void {
    if (after !== node.state)
      changes.push({ path: node.path.slice(this.#root.path.length + 1), before: node.state, after });
    node.state = after;
  }
}

const differs = ({ ctime, size, inode }: Node, stats: Stats): boolean =>
  ctime !== stats.ctimeMs || size !== stats.size || inode !== stats.ino;

/** A second change within one tick of the file system's clock would leave the same time, so a fresh time proves nothing. */
function markSeen(node: Node, { ctimeMs, size, ino }: Stats): void {
  const tickMs = ctimeMs % 1000 === 0 ? 2000 : TICK_MS;
  node.ctime = Date.now() - ctimeMs > tickMs ? ctimeMs : 0;
  node.size = size;
  node.inode = ino;
}

const descendants = ({ children }: Node): Node[] =>
  [...(children?.values() ?? [])].flatMap((child) => [child, ...descendants(child)]);
