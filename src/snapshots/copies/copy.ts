import { randomUUID } from "node:crypto";
import { closeSync, existsSync, openSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { tolerate, UNWRITABLE } from "../../system/errors.ts";
import { dataFolderOf, recordFileOf } from "../../system/files/copy-folders.ts";
import { readState, writeState } from "../../system/files/files.ts";
import { toRaw } from "../../system/files/ignores.ts";
import { NO_LOCKS, tryLock, waitForSharedLock } from "../../system/files/locks.ts";
import { namesIn } from "../../system/files/paths.ts";
import { removeTree } from "../../system/files/trees.ts";
import { type CopyPlace, movePath, toCopy } from "../../util/copy-paths.ts";
import { UserError } from "../../util/phrase.ts";
import { readable } from "../change.ts";
import { statsAt } from "../store.ts";
import { type CloneOptions, cloneEntries } from "./clone.ts";
import { fingerprintRefs } from "./git.ts";
import { texts } from "./texts.ts";
import { placeIn, walkTree } from "./walk.ts";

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
  /** The result of `fingerprintRefs` when the copy was made, for detecting new commits. */
  refs: string;
}

export const TRASH_PREFIX = "..removed-";
/** A folder with fewer entries than this is copied, because that is faster than mounting an overlay. */
const MIN_BORROWED_ENTRIES = 500;
const NEVER = new AbortController().signal;

/** A copy of a project on disk. It consists of ordinary files, so writing to it never changes the original. */
export class Copy implements CopyPlace {
  readonly originTop: string;
  readonly dataFolder: string;
  /** True if this process has mounted the overlays that share the original's generated folders. */
  isBorrowing = false;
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
      let count = 0;
      await walkTree(source, () => ++count < MIN_BORROWED_ENTRIES);
      if (count >= MIN_BORROWED_ENTRIES) large.push([folder, readable(source)]);
    }
    return large;
  }

  #findSource(folder: string): string {
    const { sourceTop } = this.record;
    const lender =
      sourceTop === this.originTop ? undefined : readState<CopyRecord>(recordFileOf(sourceTop)).borrowed?.[folder];
    return lender ? toRaw(lender) : `${toRaw(existsSync(sourceTop) ? sourceTop : this.originTop)}/${folder}`;
  }

  /** Deletes the generated folders to free disk space. They are copied again when the copy is next opened. */
  async shrink(): Promise<void> {
    const trash = makeTrashPath(this.top);
    this.save({ hasToolFolders: false });
    // Skip a folder whose path goes through a link, because a command may have pointed that link outside the copy.
    const folders = this.record.toolFolders.filter((folder) => this.#hasPlaceFor(folder));
    for (const [i, folder] of folders.entries()) {
      tolerate(UNWRITABLE, () => renameSync(placeIn(toRaw(this.top), folder), `${trash}-${i}`));
      await removeTree(`${trash}-${i}`, NEVER);
    }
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

const openLock = (top: string): number => openSync(join(dataFolderOf(top), "lock"), "a+");
const makeTrashPath = (top: string): string => join(dirname(top), TRASH_PREFIX + randomUUID());

export function holdCopy(top: string): () => void {
  let lock: number | undefined = openLock(top);
  tolerate(NO_LOCKS, () => waitForSharedLock(lock as number));
  return () => {
    if (lock !== undefined) closeSync(lock);
    lock = undefined;
  };
}

export function isInUse(top: string): boolean {
  const lock = tolerate(UNWRITABLE, () => openLock(top));
  if (lock === undefined) return false;
  const isFree = tolerate(NO_LOCKS, () => tryLock(lock)) ?? true;
  closeSync(lock);
  return !isFree;
}

/**
 * Removes a copy that is not in use. Its folders are renamed first, so that a killed Reins leaves no half-deleted copy.
 */
export async function removeIfUnused(top: string): Promise<boolean> {
  if (isInUse(top)) return false;
  const trash = [top, dataFolderOf(top)].filter(existsSync).map((folder) => {
    const path = makeTrashPath(top);
    renameSync(folder, path);
    return path;
  });
  for (const path of trash) await removeTree(path, NEVER);
  return true;
}
