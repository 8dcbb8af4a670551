import { existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Left } from "../../core/events/changes.ts";
import { DISK_FULL, hasCode } from "../../system/errors.ts";
import { copiesFolderOf, dataFolderOf } from "../../system/files/copy-folders.ts";
import { makePrivateFolder } from "../../system/files/files.ts";
import { inheritedIgnores, toRaw } from "../../system/files/ignores.ts";
import { isHomeOrAbove, namesIn } from "../../system/files/paths.ts";
import { findRepository } from "../../system/git/repository.ts";
import { type CopyPlace, movePath } from "../../util/copy-paths.ts";
import { wayTo } from "../../util/paths.ts";
import { UserError } from "../../util/phrase.ts";
import { messageOf } from "../../util/text.ts";
import { readable } from "../change.ts";
import { isInstalled } from "../folders.ts";
import { Base } from "./base.ts";
import { type CloneOptions, cloneEntries } from "./clone.ts";
import { Copy } from "./copy.ts";
import { detachRepository, findTrackedFolders, fingerprintRefs, forgetWorkTree, isLeftOutOfGit } from "./git.ts";
import { holdCopy, isInUse, removeIfUnused, withCopiesLocked } from "./lock.ts";
import { type Past, takeBackIn } from "./take-back.ts";
import { texts } from "./texts.ts";
import { emptyTrash } from "./trash.ts";
import { type Walked, walkTree } from "./walk.ts";

export interface CreateOptions extends Omit<CloneOptions, "retarget"> {
  /** The copy is only for running checks: it cannot be applied, is not listed, and is removed after a kill. */
  throwaway?: boolean;
  /** Steps to revert in the copy, so that it matches the workspace as it was before them. */
  past?: Past;
}

export interface Created {
  copy: Copy;
  /** The copy is marked as in use until this is called. */
  release(): void;
  unreadable: string[];
  /** The paths that could not be restored to the earlier state given in `past`. */
  left: Left[];
}

const NAME = /^[\p{L}\p{N}][\p{L}\p{N}._-]{0,59}$/u;

/** The workspace copies of one project. */
export class Copies {
  /** The folder that is copied: the whole repository, so that git and the packages of a monorepo work. */
  readonly top: string;
  readonly #originTop: string;
  readonly #folder: string;

  constructor(private readonly settings: { workspace: string; reinsHome: string; copy?: CopyPlace }) {
    const { workspace, reinsHome, copy } = settings;
    const root = findRepository(workspace)?.root;
    const isPartOfRoot = root !== undefined && !isHomeOrAbove(root) && inheritedIgnores(workspace) !== undefined;
    this.top = copy?.top ?? (isPartOfRoot ? root : workspace);
    this.#originTop = copy?.originTop ?? this.top;
    this.#folder = copiesFolderOf(reinsHome, this.#originTop);
  }

  /** Lists the copies, oldest first. */
  list(): Copy[] {
    const names = namesIn(this.#folder).filter((name) => NAME.test(name));
    const copies = names.flatMap((name) => this.find(name) ?? []).filter(({ record }) => !record.throwaway);
    return copies.sort((a, b) => a.record.createdAt - b.record.createdAt);
  }

  find(name: string): Copy | undefined {
    return Copy.read({ name, top: this.#topOf(name) });
  }

  /** Returns the copy with this name. If there is none, throws an error that lists the existing names. */
  get(name: string): Copy {
    const copy = NAME.test(name.normalize()) ? this.find(name) : undefined;
    if (copy) return copy;
    const names = this.list().map((each) => each.name);
    throw new UserError(texts.noSuchCopy(name, names), 2);
  }

  /**
   * Returns the first unused name of the form `prefix-N`. Pass it to `create` before any `await`, or it may be taken.
   */
  findFreeName(prefix: string): string {
    for (let n = 1; ; n++) {
      const top = this.#topOf(`${prefix}-${n}`);
      if (!existsSync(top) && !existsSync(dataFolderOf(top))) return `${prefix}-${n}`;
    }
  }

  /** Copies the user's own files. `copy.fill` then copies the installed packages, and can run in the background. */
  async create(name: string, options: CreateOptions = {}): Promise<Created> {
    if (isHomeOrAbove(this.top)) throw new UserError(texts.tooWide(this.top), 2);
    const top = this.#topOf(name);
    makePrivateFolder(this.#folder);
    if (existsSync(dataFolderOf(top))) await removeIfUnused(top, () => !this.find(name));
    const release = withCopiesLocked(top, () => {
      // Refuse if the folder exists. Files without a copy record may be somebody's work, so they are never deleted.
      if (existsSync(top) || existsSync(dataFolderOf(top))) throw new UserError(texts.nameTaken(name, top));
      mkdirSync(dataFolderOf(top), { mode: 0o700 });
      return holdCopy(top);
    });
    try {
      await this.#sweep();
      return { ...(await this.#build(name, top, options)), release };
    } catch (error) {
      release();
      await removeIfUnused(top);
      throw hasCode(error, DISK_FULL) ? new UserError(texts.noRoom(this.#folder, messageOf(error))) : error;
    }
  }

  async #build(name: string, top: string, options: CreateOptions): Promise<Omit<Created, "release">> {
    const { signal, past, throwaway } = options;
    const { entries, toolFolders, ownFolders } = await this.#listSource(signal);
    const record = { originTop: this.#originTop, sourceTop: this.top, createdAt: Date.now(), throwaway, toolFolders };
    const copy = new Copy(name, top, { ...record, hasToolFolders: false, refs: "" });
    const cloning = { ...options, retarget: copy.retarget };
    const unreadable = (await cloneEntries(entries, toRaw(this.top), toRaw(top), cloning)).map(readable);
    for (const { path, kind } of entries.filter((entry) => /(^|\/)\.git$/.test(entry.path))) {
      if (kind === "folder") forgetWorkTree(join(top, readable(path)));
      else await detachRepository(dirname(readable(path)), this.top, top, cloning);
    }
    let left: Left[] = [];
    if (past) {
      // Mark the copy as throwaway until it is complete, so that it is cleaned up if Reins is killed.
      copy.record.throwaway = true;
      const hasInstalled = past.steps.some(({ changes }) =>
        changes.some(
          ({ tool }) => tool && isInstalled(tool, (path) => existsSync(join(this.settings.workspace, readable(path)))),
        ),
      );
      if (hasInstalled) unreadable.push(...(await copy.fill(options)));
      left = takeBackIn(movePath(this.settings.workspace, this.top, top), top, past).left;
    }
    if (!throwaway) await Base.take(top, copy.dataFolder, { ownFolders, toolFolders }, signal);
    copy.save({ throwaway, refs: throwaway ? "" : fingerprintRefs(top) });
    return { copy, unreadable, left };
  }

  async #listSource(signal?: AbortSignal): Promise<{ entries: Walked[]; toolFolders: string[]; ownFolders: string[] }> {
    const root = toRaw(this.top);
    const reinsHome = toRaw(wayTo(this.settings.reinsHome, this.top));
    const candidates: Walked[] = [];
    // Use the recorded list of generated folders, because one that is shared through an overlay looks empty and cannot
    // be detected.
    const known = new Set(this.settings.copy && Copy.read(this.settings.copy)?.record.toolFolders);
    const wants = (entry: Walked): boolean => {
      const isTool =
        (entry.isTool || (entry.kind === "folder" && known.has(entry.path))) && !/(^|\/)\.git\//.test(entry.path);
      if (isTool) candidates.push(entry);
      return !isTool && entry.path !== reinsHome && !isLeftOutOfGit(entry.path);
    };
    let entries = await walkTree(root, wants, signal);
    const paths = candidates.map(({ path }) => path);
    const ownFolders = findTrackedFolders(paths, this.top);
    for (const folder of candidates.filter(({ path }) => ownFolders.includes(path))) {
      const inner = await walkTree(`${root}/${folder.path}`, () => true, signal);
      entries = entries.concat(
        folder,
        inner.map((entry) => ({ ...entry, path: `${folder.path}/${entry.path}` })),
      );
    }
    return { entries, ownFolders, toolFolders: paths.filter((path) => !ownFolders.includes(path)) };
  }

  /** Removes the copies that a killed Reins left behind: half-made, half-removed and throwaway copies. */
  async #sweep(): Promise<void> {
    await emptyTrash(this.#folder);
    for (const entry of namesIn(this.#folder)) {
      const name = entry.slice(1);
      if (!entry.startsWith(".") || !NAME.test(name) || isInUse(this.#topOf(name))) continue;
      const isAbandoned = (): boolean => {
        const copy = this.find(name);
        return existsSync(join(this.#folder, entry)) && (!copy || copy.record.throwaway === true);
      };
      if (!(await removeIfUnused(this.#topOf(name), isAbandoned))) await this.find(name)?.removeDrafts();
    }
  }

  #topOf(name: string): string {
    if (!NAME.test(name.normalize())) throw new UserError(texts.badName(name), 2);
    return join(this.#folder, name.normalize());
  }
}
