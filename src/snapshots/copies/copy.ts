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

/** A stored format. */
export interface CopyRecord {
  originTop: string;
  /** The folder that was copied. For a copy of a copy, that is not `originTop`. */
  sourceTop: string;
  createdAt: number;
  /** It holds nobody's work, and is removed once no run uses it. */
  throwaway?: boolean;
  /** The raw paths of the folders that tools make, such as `node_modules`. They are copied after the rest. */
  toolFolders: string[];
  hasToolFolders: boolean;
  /** Those of them that a run has shown through overlays, each with the folder that it showed. They lack their files. */
  borrowed?: Record<string, string>;
  /** What `fingerprintRefs` gave at the start. */
  refs: string;
}

export const TRASH_PREFIX = "..removed-";
/** A smaller folder is copied faster than it is mounted. */
const MIN_BORROWED_ENTRIES = 500;
const NEVER = new AbortController().signal;

/** A copy of a project on the disk. It is plain files, which share nothing that can be written with the original. */
export class Copy implements CopyPlace {
  readonly originTop: string;
  readonly dataFolder: string;
  /** The overlays of `record.borrowed` are mounted in this run. */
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

  /** Whether a commit, a branch, a tag or a stash has been made in it. A merge does not bring those along. */
  get hasOwnCommits(): boolean {
    return fingerprintRefs(this.top) !== this.record.refs;
  }

  save(change: Partial<CopyRecord> = {}): void {
    writeState(recordFileOf(this.top), Object.assign(this.record, change));
  }

  /** Keeps it from being removed, until the returned function is called. */
  hold(): () => void {
    return holdCopy(this.top);
  }

  /** Removes the half-copied folders and the layers that a killed run has left. */
  removeDrafts(): Promise<unknown> {
    const drafts = namesIn(this.dataFolder).filter((name) => name.startsWith("draft-"));
    if (drafts.length === 0 || isInUse(this.top)) return Promise.resolve();
    return Promise.all(drafts.map((name) => removeTree(join(this.dataFolder, name), NEVER)));
  }

  /** An absolute link into the original would let a write out. */
  readonly retarget = (target: string): string => toCopy(movePath(target, this.record.sourceTop, this.top), this);

  /** Copies the tools' folders, unless that has been done. Gives the paths that could not be read. */
  fill(options: Omit<CloneOptions, "retarget"> = {}): Promise<string[]> {
    this.#filling ??= this.#fill(options).catch((error) => {
      this.#filling = undefined;
      throw error;
    });
    return this.#filling;
  }

  /** The raw path of each large tool folder, with the folder that holds its files. */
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

  /** Frees the room that the tools' folders take. They are copied again when the copy is next opened. */
  async shrink(): Promise<void> {
    const trash = makeTrashPath(this.top);
    this.save({ hasToolFolders: false });
    // A command may have put a link on the way, and what lies behind that is not the copy's.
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
      // A folder appears whole or not at all, so the next run can go on after a kill.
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

/** The folders are renamed away first, so that a kill leaves no half of a copy under its name. */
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
