import { hash, randomUUID } from "node:crypto";
import { existsSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { tolerate, UNWRITABLE } from "../../system/errors.ts";
import { dataFolderOf, recordFileOf } from "../../system/files/copy-folders.ts";
import { readState, writeState } from "../../system/files/files.ts";
import { toRaw } from "../../system/files/ignores.ts";
import { namesIn, statsAt } from "../../system/files/paths.ts";
import { removeTree } from "../../system/files/trees.ts";
import { type CopyPlace, movePath, toCopy } from "../../util/copy-paths.ts";
import { UserError } from "../../util/phrase.ts";
import { createYielder } from "../../util/yielding.ts";
import { readable, type State } from "../change.ts";
import { type CloneOptions, cloneEntries } from "./clone.ts";
import { fingerprintRefs } from "./git.ts";
import { holdsChanges, isInnerCache, replayLayer } from "./layers.ts";
import { holdCopy, isInUse, removeIfUnused } from "./lock.ts";
import { texts } from "./texts.ts";
import { emptyTrash, moveToTrash } from "./trash.ts";
import { hasEntries, placeIn, walkTree } from "./walk.ts";
import { readWritten } from "./written.ts";

/** The description of a workspace copy. It is stored on disk, so changes need a migration. */
export interface CopyRecord {
  originTop: string;
  /** The folder that was copied. For a copy of a copy, that is not `originTop`. */
  sourceTop: string;
  createdAt: number;
  /** The copy holds nobody's work, and is removed once no Reins process uses it. */
  throwaway?: boolean;
  /** The paths of generated folders, such as `node_modules`. They are copied after the other files. */
  toolFolders: string[];
  hasToolFolders: boolean;
  /**
   * Maps each generated folder that was shared through an overlay to its source folder. Such folders have no files of
   * their own.
   */
  borrowed?: Record<string, string>;
  /** When each generated folder was copied, and how many entries it had besides caches, for detecting changes. */
  filled?: Record<string, { at: number; count: number }>;
  /** The result of `fingerprintRefs` when the copy was made, for detecting new commits. */
  refs: string;
}

/** A folder with fewer entries than this is copied, because that is faster than mounting an overlay. */
const MIN_BORROWED_ENTRIES = 500;
const NEVER = new AbortController().signal;

/** A copy of a project on disk. It consists of ordinary files, so writing to it never changes the original. */
export class Copy implements CopyPlace {
  readonly originTop: string;
  readonly dataFolder: string;
  /** True if this process has mounted the overlays that share the original's generated folders. */
  isBorrowing = false;
  /** Maps each generated folder that this process shares through an overlay to the layer that takes its writes. */
  readonly layers = new Map<string, string>();
  #filling?: Promise<string[]>;

  constructor(
    readonly name: string,
    readonly top: string,
    readonly record: CopyRecord,
  ) {
    this.originTop = record.originTop;
    this.dataFolder = dataFolderOf(top);
  }

  static read({ name, top }: Pick<CopyPlace, "name" | "top">): Copy | undefined {
    const record = readState<CopyRecord>(recordFileOf(top));
    return record.originTop === undefined || !existsSync(top) ? undefined : new Copy(name, top, record as CopyRecord);
  }

  /**
   * Whether a commit, a branch, a tag or a stash has been made in the copy. Merging the copy does not transfer them.
   */
  get hasOwnCommits(): boolean {
    return fingerprintRefs(this.top) !== this.record.refs;
  }

  save(change: Partial<CopyRecord> = {}): void {
    writeState(recordFileOf(this.top), Object.assign(this.record, change));
  }

  /** Protects the copy from being removed, until the returned function is called. */
  hold(): () => void {
    return holdCopy(this.top);
  }

  /** Removes the half-copied folders and the overlay layers that a killed Reins left behind. */
  removeDrafts(): Promise<unknown> {
    const drafts = namesIn(this.dataFolder).filter((name) => name.startsWith("draft-"));
    if (drafts.length === 0 || isInUse(this.top)) return Promise.resolve();
    return Promise.all(drafts.map((name) => removeTree(join(this.dataFolder, name), NEVER)));
  }

  /** Redirects an absolute link into the copy. A link to the original would let a write escape the copy. */
  readonly retarget = (target: string): string => toCopy(movePath(target, this.record.sourceTop, this.top), this);

  /** Copies the generated folders, unless they have already been copied. Returns the paths that could not be read. */
  fill(options: Omit<CloneOptions, "retarget"> = {}): Promise<string[]> {
    this.#filling ??= this.#fill(options).catch((error) => {
      this.#filling = undefined;
      throw error;
    });
    return this.#filling;
  }

  /** Lists each large generated folder, together with the folder that holds its files. */
  async findLargeToolFolders(): Promise<[string, string][]> {
    const large: [string, string][] = [];
    for (const folder of this.record.toolFolders.filter((each) => this.#hasPlaceFor(each))) {
      const source = this.#findSource(folder);
      if (await hasEntries(source, MIN_BORROWED_ENTRIES)) large.push([folder, readable(source)]);
    }
    return large;
  }

  #findSource(folder: string): string {
    const { sourceTop } = this.record;
    const lender =
      sourceTop === this.originTop ? undefined : readState<CopyRecord>(recordFileOf(sourceTop)).borrowed?.[folder];
    return lender ? toRaw(lender) : `${toRaw(existsSync(sourceTop) ? sourceTop : this.originTop)}/${folder}`;
  }

  /** Whether anything but a cache has changed in a generated folder since it was copied, or the folder is new. The paths in `written` are merged, so they do not count. */
  async hasChangedIn(folder: string, written = new Map<string, State>(), signal?: AbortSignal): Promise<boolean> {
    if (holdsChanges(this.layers.get(folder) ?? this.#keptLayerOf(folder))) return true;
    const { filled, borrowed, toolFolders, createdAt } = this.record;
    if (borrowed?.[folder] || !this.#hasPlaceFor(folder)) return false;
    const root = `${toRaw(this.top)}/${folder}`;
    const all = await walkTree(root, ({ path }) => !isInnerCache(path), signal);
    const entries = all.filter(({ path }) => !written.has(`${folder}/${path}`));
    const addedCount = all.filter(({ path }) => written.get(`${folder}/${path}`) === "").length;
    const copied = filled?.[folder];
    if (copied && copied.count !== all.length - addedCount) return true;
    if (!copied && !toolFolders.includes(folder)) return entries.length > 0;
    const yieldToEventLoop = createYielder(signal);
    for (const { path } of entries.filter(({ kind }) => kind !== "folder")) {
      await yieldToEventLoop();
      if ((statsAt(placeIn(root, path))?.ctimeMs ?? 0) > (copied?.at ?? createdAt)) return true;
    }
    return false;
  }

  /** Counts the generated folders as unchanged up to now. Call it after Reins itself has adjusted them. */
  markFilled(): void {
    for (const copied of Object.values(this.record.filled ?? {})) copied.at = Date.now() + 1;
    this.save();
  }

  /** Keeps what commands wrote to shared folders. It is put back when the folders are next copied. */
  keepLayers(): void {
    for (const [folder, layer] of this.layers) if (holdsChanges(layer)) renameSync(layer, this.#keptLayerOf(folder));
    this.layers.clear();
  }

  #keptLayerOf(folder: string): string {
    return join(this.dataFolder, `layer-${hash("sha256", folder).slice(0, 12)}`);
  }

  /** Deletes the unchanged generated folders to free disk space. They are copied again when the copy is next opened. */
  async shrink(): Promise<void> {
    this.save({ hasToolFolders: false });
    // Skip a folder whose path goes through a link, because a command may have pointed that link outside the copy.
    const folders = this.record.toolFolders.filter((folder) => this.#hasPlaceFor(folder));
    const written = readWritten(this);
    for (const folder of folders) {
      if (written.has(folder)) continue;
      if (!this.record.borrowed?.[folder] && (await this.hasChangedIn(folder))) continue;
      delete this.record.filled?.[folder];
      this.save();
      tolerate(UNWRITABLE, () => moveToTrash(placeIn(toRaw(this.top), folder), dirname(this.top)));
    }
    await emptyTrash(dirname(this.top));
    this.save({ borrowed: undefined });
  }

  async remove(): Promise<void> {
    if (!(await removeIfUnused(this.top))) throw new UserError(texts.inUse(this.name));
  }

  async #fill(options: Omit<CloneOptions, "retarget">): Promise<string[]> {
    const { hasToolFolders, toolFolders, borrowed } = this.record;
    const unreadable: string[] = [];
    if (hasToolFolders) return unreadable;
    if (borrowed && !this.isBorrowing) await this.shrink();
    for (const folder of toolFolders) {
      const source = this.#findSource(folder);
      const destination = placeIn(toRaw(this.top), folder);
      if (statsAt(destination) || !statsAt(placeIn(source, "")) || !this.#hasPlaceFor(folder)) continue;
      // Copy into a temporary folder and then rename it, so that a killed Reins never leaves a half-copied folder.
      const draft = join(this.dataFolder, `draft-${randomUUID()}`);
      try {
        const entries = await walkTree(source, () => true, options.signal);
        const missed = await cloneEntries(entries, source, toRaw(draft), { ...options, retarget: this.retarget });
        unreadable.push(...missed.map((path) => readable(`${folder}/${path}`)));
        const copied = { at: Date.now() + 1, count: entries.filter(({ path }) => !isInnerCache(path)).length };
        if (existsSync(this.#keptLayerOf(folder))) replayLayer(this.#keptLayerOf(folder), draft);
        this.save({ filled: { ...this.record.filled, [folder]: copied } });
        tolerate(["ENOTEMPTY", "EEXIST"], () => renameSync(draft, destination));
      } finally {
        await removeTree(draft, NEVER);
      }
    }
    this.save({ hasToolFolders: !this.isBorrowing });
    return unreadable;
  }

  #hasPlaceFor(path: string): boolean {
    const parent = dirname(path);
    if (parent === ".") return true;
    return Boolean(statsAt(placeIn(toRaw(this.top), parent))?.isDirectory()) && this.#hasPlaceFor(parent);
  }
}
