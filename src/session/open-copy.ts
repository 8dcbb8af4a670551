import { randomUUID } from "node:crypto";
import { copyFileSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { BorrowedFolders } from "../sandbox/borrowed-folders.ts";
import { CopyView } from "../sandbox/copy-view.ts";
import { readable } from "../snapshots/change.ts";
import { Copy } from "../snapshots/copies/copy.ts";
import { canRelocate, listEnvironments, relocateEnvironments } from "../snapshots/copies/python.ts";
import { texts } from "../snapshots/copies/texts.ts";
import { resolveInCopy } from "../system/files/copy-folders.ts";
import { namesIn, statsAt } from "../system/files/paths.ts";
import { removeTree } from "../system/files/trees.ts";
import { type CopyPlace, toCopy } from "../util/copy-paths.ts";
import { isInside } from "../util/paths.ts";
import { phraseOf, UserError } from "../util/phrase.ts";
import type { Project } from "./project.ts";

const MAX_LINKS = 10;

/** A workspace copy that is in use. It cannot be removed until it is closed. */
export class OpenCopy {
  readonly files: Copy;
  readonly view: CopyView;
  readonly #release: () => void;
  readonly #tidying: Promise<unknown>;
  #filling?: Promise<void>;
  #layers?: string;

  constructor(
    place: CopyPlace,
    private readonly project: Pick<Project, "processes" | "warnOnce">,
  ) {
    const files = Copy.read(place);
    if (!files) throw new UserError(texts.noSuchCopy(place.name, []), 2);
    this.files = files;
    this.view = new CopyView(files, project.processes, () => this.fill());
    this.#tidying = files.removeDrafts();
    this.#release = files.hold();
  }

  /**
   * Shares the original's large generated folders through overlays instead of copying them. Use this only for a copy
   * that lasts for one run and that no editor opens. If overlays are unavailable, the folders are copied.
   */
  async borrow(): Promise<void> {
    const { top, dataFolder, record } = this.files;
    if (record.hasToolFolders || !(await this.view.check())) return;
    const folders = await this.files.findLargeToolFolders();
    if (folders.length === 0) return;
    const layers = join(dataFolder, `draft-${randomUUID()}`);
    const overlays = folders.map(([folder, lower], i) => ({
      lower,
      layer: join(layers, String(i)),
      target: join(top, readable(folder)),
    }));
    this.#layers = layers;
    this.files.save({ borrowed: Object.fromEntries(folders) });
    this.view.borrowed = await BorrowedFolders.mount(overlays, this.project.processes);
    this.files.isBorrowing = this.view.borrowed !== undefined;
    for (const [i, [folder]] of folders.entries()) this.files.layers.set(folder, join(layers, String(i), "upper"));
  }

  isBorrowed(path: string): boolean {
    const { top, record, isBorrowing } = this.files;
    return (
      isBorrowing && Object.keys(record.borrowed ?? {}).some((folder) => isInside(path, join(top, readable(folder))))
    );
  }

  /**
   * Copies part of an overlay-shared folder into the copy, so that a file tool can read it. Outside the overlay, such a
   * folder is empty.
   */
  bringOut(path: string, withContents: boolean, links = 0): void {
    const { borrowed } = this.view;
    if (!borrowed || !this.isBorrowed(path) || links > MAX_LINKS) return;
    this.bringOut(dirname(path), false, links);
    // Resolve links first. In a monorepo a link may lead back to the copy's own files, which must not be overwritten.
    const place = join(resolveInCopy(dirname(path), this.files), basename(path));
    if (!this.isBorrowed(place)) return;
    const target = this.#mirror(borrowed.reach(place), place, withContents);
    if (target) this.bringOut(toCopy(resolve(dirname(place), target), this.files), withContents, links + 1);
  }

  /** Copies one entry without following links. If `source` is a link, returns its target. */
  #mirror(source: string, place: string, withContents: boolean): string | undefined {
    const stats = statsAt(source);
    if (!stats?.isDirectory() || !statsAt(place)?.isDirectory()) rmSync(place, { force: true, recursive: true });
    if (stats?.isFile()) copyFileSync(source, place);
    if (stats?.isDirectory()) {
      mkdirSync(place, { recursive: true });
      for (const name of withContents ? namesIn(source) : []) this.#mirror(join(source, name), join(place, name), true);
    }
    if (!stats?.isSymbolicLink()) return undefined;
    const target = readlinkSync(source);
    symlinkSync(this.files.retarget(target), place);
    return target;
  }

  /** Starts copying the installed packages, and warns if paths will still lead to the original. */
  async prepare(): Promise<void> {
    this.fill().catch((error) => this.project.warnOnce(phraseOf(error)));
    if (!(await this.view.check())) this.project.warnOnce(texts.leadsToOriginal(this.files.originTop));
  }

  /**
   * Resolves once the copy is complete. Code that uses the copy's files must wait for this. After a failure, the next
   * call tries again.
   */
  fill(): Promise<void> {
    this.#filling ??= this.#fill().catch((error) => {
      this.#filling = undefined;
      throw error;
    });
    return this.#filling;
  }

  async #fill(): Promise<void> {
    const { files, project } = this;
    const isFresh = Object.keys(files.record.filled ?? {}).length === 0;
    const unreadable = await files.fill();
    if (unreadable[0]) project.warnOnce(texts.unreadable(unreadable.length, unreadable[0]));
    if (await this.view.check()) return;
    if (canRelocate(files)) relocateEnvironments(files);
    else for (const folder of listEnvironments(files)) project.warnOnce(texts.environmentLeadsBack(folder));
    if (isFresh) files.markFilled();
  }

  /**
   * Closes the copy after its packages have been copied, because the original's packages might change before a later
   * run.
   */
  async close(): Promise<void> {
    await Promise.allSettled([this.#filling, this.#tidying]);
    this.files.keepLayers();
    if (this.#layers) await removeTree(this.#layers, new AbortController().signal);
    this.#release();
  }
}
