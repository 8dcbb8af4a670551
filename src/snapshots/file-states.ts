import { createHash, hash } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MISSING, tolerate, UNREACHABLE } from "../system/errors.ts";
import { makePrivateFolder } from "../system/files/files.ts";
import { namesIn, statsAt } from "../system/files/paths.ts";
import { tryJson } from "../util/text.ts";
import { isFile, isFolder, type ScanEntry } from "./entry.ts";
import type { Node } from "./node.ts";
import type { SnapshotStore } from "./store.ts";
import type { Tree } from "./tree.ts";

/**
 * One file in a stored state. `content` is the start of its hash, or a link's target. `blob` is the start of its git
 * blob id.
 */
type Row = [size: number, ctimeMs: number, isExecutable: 0 | 1, content: string, blob: string];
type Rows = Map<string, Row>;

/** A stored state of a folder's files. It lists only its differences from a base state, which lists every file. */
interface Stored {
  base?: string;
  rows: [path: string, row: Row | null][];
}

const HASH_LENGTH = 20;
const MAX_STORED_BYTES = 64 * 2 ** 20;
const MAX_REHASHED_BYTES = 16 * 2 ** 20;

/** The user's files and folders as last scanned, without git's folders and generated folders. */
export function listOwnNodes(tree: Tree): Node[] {
  const found: Node[] = [];
  const visit = (folder: Node | undefined): void => {
    for (const [name, node] of folder?.children ?? []) {
      if (!node.entry || node.entry.tool !== undefined || name === ".git") continue;
      found.push(node);
      if (node.children) visit(node);
    }
  };
  visit(tree.root);
  return found;
}

/**
 * Assigns an id to each state of a folder's files. It can later tell which files differ from that state, even after a
 * restart.
 */
export class FileStates {
  readonly #folder: string;
  readonly #lists = new Map<string, Rows>();
  #base?: { id: string; rows: Rows };

  constructor(store: SnapshotStore) {
    this.#folder = join(store.folder, "states");
  }

  /** Returns the id of the files' state as `tree` last scanned them, without reading any file. */
  identify(tree: Tree): string {
    const files = listOwnNodes(tree).filter(({ entry }) => !isFolder(entry));
    this.#base ??= this.#saveBase(files);
    const { id, rows: base } = this.#base;
    const rows: Stored["rows"] = [];
    let kept = 0;
    for (const { path, entry } of files) {
      const old = base.get(path);
      if (old) kept++;
      if (entry && !(old && isUntouched(old, entry))) rows.push([path, rowOf(entry)]);
    }
    if (kept < base.size) for (const path of listMissing(base, files)) rows.push([path, null]);
    return this.#save({ base: id, rows });
  }

  /**
   * Lists the paths that differ between the state `id` and `tree`. Returns undefined if that state is no longer stored.
   */
  listChanged(id: string, tree: Tree): string[] | undefined {
    const stored = this.#read(id);
    const base = stored?.base === undefined ? undefined : this.#readList(stored.base);
    if (!stored || !base) return undefined;
    const differences = new Map(stored.rows);
    const files = listOwnNodes(tree).filter(({ entry }) => !isFolder(entry));
    const changed: string[] = [];
    let kept = 0;
    for (const node of files) {
      const old = differences.has(node.path) ? differences.get(node.path) : base.get(node.path);
      if (old) kept++;
      if (!old || !hasSameContent(old, node)) changed.push(node.path);
    }
    const count = stored.rows.reduce(
      (sum, [path, row]) => sum + Number(row !== null) - Number(base.has(path)),
      base.size,
    );
    if (kept === count) return changed;
    const missing = new Set([...listMissing(base, files), ...listMissing(differences, files)]);
    return [...changed, ...[...missing].filter((path) => differences.get(path) !== null)];
  }

  /** Returns those of `paths` that were files in the state `id`. */
  listHeld(id: string, paths: string[]): Set<string> {
    const stored = this.#read(id);
    const base = this.#readList(stored?.base ?? "");
    const differences = new Map(stored?.rows);
    return new Set(paths.filter((path) => (differences.has(path) ? differences.get(path) : base?.has(path))));
  }

  #saveBase(files: Node[]): { id: string; rows: Rows } {
    const rows = files.map(({ path, entry }): [string, Row] => [path, rowOf(entry as ScanEntry)]);
    this.#prune();
    const base = { id: this.#save({ rows }), rows: new Map(rows) };
    this.#lists.set(base.id, base.rows);
    return base;
  }

  #save(stored: Stored): string {
    const text = JSON.stringify(stored);
    const id = hash("sha256", text).slice(0, HASH_LENGTH);
    makePrivateFolder(this.#folder);
    writeFileSync(join(this.#folder, id), text, { mode: 0o600 });
    return id;
  }

  #read(id: string): Stored | undefined {
    if (!/^[\da-f]+$/.test(id)) return undefined;
    return tryJson(tolerate(MISSING, () => readFileSync(join(this.#folder, id), "utf8")) ?? "") as Stored | undefined;
  }

  #readList(id: string): Rows | undefined {
    const rows = this.#lists.has(id) ? undefined : this.#read(id)?.rows;
    if (rows) this.#lists.set(id, new Map(rows as [string, Row][]));
    return this.#lists.get(id);
  }

  /** Deletes all but the newest stored states. */
  #prune(): void {
    const files = namesIn(this.#folder).map((name) => ({ name, stats: statsAt(join(this.#folder, name)) }));
    let bytes = 0;
    for (const { name, stats } of files.sort((a, b) => (b.stats?.mtimeMs ?? 0) - (a.stats?.mtimeMs ?? 0))) {
      bytes += Math.max(stats?.size ?? 0, 2 ** 15);
      if (bytes > MAX_STORED_BYTES) rmSync(join(this.#folder, name), { force: true });
    }
  }
}

function listMissing(rows: ReadonlyMap<string, unknown>, files: Node[]): string[] {
  const present = new Set(files.map(({ path }) => path));
  return [...rows.keys()].filter((path) => !present.has(path));
}

const contentOf = (entry: ScanEntry): string =>
  (isFile(entry) ? entry.content?.slice(0, HASH_LENGTH) : entry.content) ?? "";

const executableBit = ({ mode }: ScanEntry): 0 | 1 => (mode & 0o100 ? 1 : 0);

function rowOf(entry: ScanEntry): Row {
  const blob = entry.content ? "" : (entry.blob?.slice(0, HASH_LENGTH) ?? "");
  return [entry.size, entry.ctimeMs, executableBit(entry), contentOf(entry), blob];
}

/**
 * Whether a file is unchanged. Two quick writes can leave the same timestamp, so the content is compared too if it is
 * known.
 */
const isUntouched = ([size, ctimeMs, , content]: Row, entry: ScanEntry): boolean =>
  size === entry.size && ctimeMs === entry.ctimeMs && (!content || (entry.content?.startsWith(content) ?? true));

/**
 * Whether a file has the stored content. A file that was changed and then restored, as by an undo, counts as unchanged.
 */
function hasSameContent(row: Row, { entry, onDisk }: Node): boolean {
  if (!entry) return false;
  if (isUntouched(row, entry)) return true;
  const [size, , isExecutable, content, blob] = row;
  if (size !== entry.size || isExecutable !== executableBit(entry)) return false;
  if (content && entry.content) return content === contentOf(entry);
  if (!isFile(entry) || size > MAX_REHASHED_BYTES || !(content || blob)) return false;
  const bytes = tolerate(UNREACHABLE, () => readFileSync(onDisk));
  if (!bytes) return false;
  const digest = content ? createHash("sha256") : createHash("sha1").update(`blob ${size}\0`);
  return digest
    .update(bytes)
    .digest("hex")
    .startsWith(content || blob);
}
