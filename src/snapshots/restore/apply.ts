import {
  chmodSync,
  constants,
  copyFileSync,
  mkdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  utimesSync,
} from "node:fs";
import type { Left, LeftBecause } from "../../core/events/changes.ts";
import { codeOf, hasCode, tolerate, UNWRITABLE } from "../../system/errors.ts";
import { draftFor } from "../../system/files/drafts.ts";
import { statsAt } from "../../system/files/paths.ts";
import { HELD_OPEN, renameWithRetries } from "../../system/files/rename.ts";
import { overwriteInPlace, replaceFile } from "../../system/files/write-bytes.ts";
import { PLATFORM } from "../../system/platform.ts";
import { folded } from "../../util/paths.ts";
import { compareText, messageOf } from "../../util/text.ts";
import {
  type Change,
  hashIn,
  holdsData,
  kindOf,
  modeOf,
  nearestIn,
  onDisk,
  parentOf,
  readable,
  runsOf,
  type State,
} from "../change.ts";
import type { SnapshotStore } from "../store.ts";
import { moveRefs } from "./move-refs.ts";
import { Disk } from "./view.ts";

export interface Applied {
  /** The changes that were actually applied. They are needed to reverse the restore. */
  changes: Change[];
  left: Left[];
}

/** Applies planned changes. Each file is replaced atomically, and changes that are already in place are skipped. */
export class Applier {
  readonly #done: Change[] = [];
  readonly #left: Left[] = [];
  /** Some content could not be restored, so no more files may be removed: they could be its only copy. */
  #failed = false;
  /** The inode, size and time of each file that is about to be restored, to notice a save in the meantime. */
  #stamps = new Map<string, string | undefined>();

  /** `root` has one character for each byte. `resumed` means that Reins was killed during an earlier attempt. */
  constructor(
    private readonly root: string,
    private readonly store: SnapshotStore,
    private readonly resumed: boolean,
  ) {}

  /**
   * Applies the changes in batches, starting at the batch with index `first`. Calls `onRun` with the number of
   * completed batches.
   */
  apply(changes: Change[], first: number, onRun: (done: number) => void): Applied {
    for (const [index, run] of runsOf(changes).entries()) {
      if (index > first) onRun(index);
      let done = run;
      if (index >= first) done = this.#applyRun(run);
      for (const change of done) this.#done.push(change);
    }
    return { changes: this.#done, left: this.#left };
  }

  #applyRun(run: Change[]): Change[] {
    if (run[0]?.ref === undefined) return run[0]?.from === undefined ? this.#change(run) : this.#move(run);
    const { changes, left } = moveRefs(run, readable(this.root), this.resumed);
    this.#left.push(...left);
    return changes;
  }

  #move(moves: Change[]): Change[] {
    const disk = new Disk(this.root, this.store);
    const states = moves.map(({ path, from = "" }) => ({
      source: disk.at(from).state,
      destination: disk.at(path).state,
    }));
    return moves.filter((move, i) => {
      const { path, from = "" } = move;
      if (!states[i]?.source && states[i]?.destination) return true;
      if (!states[i]?.source || states[i]?.destination) return this.#leave({ ...move, path: from }, "cannotMoveBack");
      return this.#try(move, () => {
        this.#makeFolder(parentOf(path));
        renameWithRetries(this.#place(from), this.#place(path));
      });
    });
  }

  #change(run: Change[]): Change[] {
    const disk = new Disk(this.root, this.store).expect(run);
    this.#stamps = new Map(run.map(({ path }) => [path, this.#stampOf(path)]));
    for (const { path } of run) if (disk.at(path).state === "") this.#stamps.set(path, "");
    const sorted = run.toSorted((a, b) => compareText(a.path, b.path));
    if (this.resumed) for (const { path } of sorted) tolerate(UNWRITABLE, () => rmSync(this.#place(draftFor(path))));
    const made = new Set(sorted.filter(({ path, after }) => disk.at(path).state === after));
    // Check each file again, because the user may have saved a file while the undo preview was open.
    const due = sorted.filter(
      (change) => !made.has(change) && (this.#isDue(change, disk) || this.#leave(change, "changedSince")),
    );
    const inTheWay = this.#findObstacles(due);
    const removals = due.filter(({ after }) => after === "").reverse();
    const folders = due.filter(({ path }) => kindOf(disk.at(path).state) === "folder");

    // Files cannot be added to or removed from a read-only folder, so make it writable for now.
    for (const { path, before } of folders) this.#setMode(path, (modeOf(before) || 0) | 0o700);
    for (const change of removals.filter(inTheWay)) if (this.#remove(change)) made.add(change);
    for (const change of due) if (change.after !== "" && this.#try(change, () => this.#put(change))) made.add(change);
    for (const change of removals.filter((each) => !inTheWay(each))) {
      const held = this.#failed && holdsData(change.before);
      if (held ? this.#leave(change, "mayBeOnlyCopy") : this.#remove(change)) made.add(change);
    }
    for (const change of due.toReversed()) {
      const state = made.has(change) ? change.after : change.before;
      if (kindOf(state) === "folder") this.#setMode(change.path, modeOf(state));
    }
    return sorted.filter((change) => made.has(change));
  }

  /** Returns a test for the removals that must come first, because something else is about to take their place. */
  #findObstacles(due: Change[]): (removal: Change) => boolean {
    const replaced = due.filter(({ before, after }) => kindOf(before) === "folder" && holdsData(after));
    const folders = new Set(replaced.map(({ path }) => path));
    // On a disk that ignores letter case, the new name `A` is taken for as long as `a` exists.
    const taken = due.filter(({ path, before }) => before === "" && statsAt(this.#place(path)));
    const names = new Set(taken.map(({ path }) => folded(readable(path))));
    return ({ path }) => Boolean(nearestIn(folders, parentOf(path)) ?? nearestIn(names, folded(readable(path))));
  }

  #isDue({ path, before, after, inPlace }: Change, disk: Disk): boolean {
    const now = disk.at(path).state;
    if (now === before) return true;
    if (!this.resumed) return false;
    const changesKind = before !== "" && after !== "" && holdsData(before) !== holdsData(after);
    if (now === "" || kindOf(now) === "folder")
      return now === "" ? changesKind : [before, after].map(kindOf).includes("folder");
    const [old, wanted, found] = [before, after, now].map((state) => inPlace && disk.read(hashIn(state) ?? "none"));
    return Boolean(old && wanted && found?.every((byte, i) => byte === old[i] || byte === wanted[i]));
  }

  #put({ path, after, inPlace, mtime }: Change): void {
    const place = this.#place(path);
    this.#makeFolder(parentOf(path));
    const stats = statsAt(place);
    const id = hashIn(after);
    if (kindOf(after) === "folder") {
      if (stats && !stats.isDirectory()) unlinkSync(place);
      if (!stats?.isDirectory()) mkdirSync(place);
    } else if (id && inPlace && stats?.isFile() && stats.nlink > 1) {
      this.#overwrite(place, stats.mode, id, after);
    } else {
      const fill = (draft: string | Buffer): void => {
        if (id) copyFileSync(this.store.objects.pathOf(id), draft, constants.COPYFILE_FICLONE);
        else {
          unlinkSync(draft);
          symlinkSync(onDisk(after.slice("link ".length)), draft);
        }
        // A restored file gets the current time, so that `make` rebuilds it, unless it is a file that scans recognise
        // only by its time.
        const time = new Date(mtime ?? Date.now());
        if (id) utimesSync(draft, time, time);
        if (stats?.isDirectory()) rmdirSync(place);
        else this.#checkUnchanged(path);
      };
      const owner = stats ?? statsAt(this.#place(parentOf(path)));
      const attributes = id ? this.store.attributes.find(place, id) : undefined;
      const looks = { mode: id ? modeOf(after) : undefined, owner, attributes, ownerMayChange: true };
      try {
        replaceFile(place, this.#place(draftFor(path)), fill, looks);
      } catch (error) {
        // Windows cannot rename over a file that is read-only or open in another program, but may allow writing to it.
        const mayWrite = PLATFORM === "win32" && hasCode(error, HELD_OPEN) && stats?.isFile() && stats.nlink === 1;
        if (!id || !stats || !mayWrite) throw error;
        this.#overwrite(place, stats.mode, id, after);
        if (mtime !== undefined) utimesSync(place, new Date(mtime), new Date(mtime));
      }
    }
  }

  #stampOf(path: string): string | undefined {
    const stats = statsAt(this.#place(path));
    // Restoring one hard link changes the others too. That would look like a save by the user, so they are not checked.
    if (stats?.isFile() && stats.nlink > 1) return undefined;
    return stats?.isFile() ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : "";
  }

  /** During a long undo, someone may save a file after it was checked. */
  #checkUnchanged(path: string): void {
    const stamp = this.#stamps.get(path);
    if (stamp !== undefined && this.#stampOf(path) !== stamp) throw Object.assign(new Error(path), { code: "EEXIST" });
  }

  #overwrite(place: string | Buffer, mode: number, id: string, after: State): void {
    chmodSync(place, mode | 0o600);
    overwriteInPlace(place, readFileSync(this.store.objects.pathOf(id)));
    chmodSync(place, modeOf(after));
  }

  #remove(change: Change): boolean {
    const place = this.#place(change.path);
    if (holdsData(change.before))
      return this.#try(change, () => {
        this.#checkUnchanged(change.path);
        unlinkSync(place);
      });
    // A new folder that now contains the user's own files is kept.
    let emptied = false;
    this.#try(change, () => {
      emptied = tolerate(["ENOTEMPTY", "EEXIST"], () => rmdirSync(place) ?? true) ?? false;
    });
    return emptied;
  }

  /** Creates a folder and its parents. It never follows a symlink, which could lead out of the workspace. */
  #makeFolder(path: string): void {
    if (!path || path.endsWith("..")) {
      // Windows refuses to create the top folder of a disk, even with `recursive`.
      if (!statsAt(this.#place(path))) mkdirSync(this.#place(path), { recursive: true });
      return;
    }
    this.#makeFolder(parentOf(path));
    if (!statsAt(this.#place(path))?.isDirectory()) mkdirSync(this.#place(path));
  }

  #setMode(path: string, mode: number): void {
    const place = this.#place(path);
    if (statsAt(place)?.isDirectory()) this.#try({ path, before: "", after: "" }, () => chmodSync(place, mode));
  }

  #try(change: Change, work: () => void): boolean {
    try {
      work();
      return true;
    } catch (error) {
      if (!codeOf(error)) throw error;
      const blocked = hasCode(error, ["ENOTEMPTY", "EEXIST"]);
      return this.#leave(
        change,
        blocked ? "changedSince" : "failed",
        blocked ? undefined : messageOf(error).split(",")[0],
      );
    }
  }

  #leave({ path, after }: Change, why: LeftBecause, cause?: string): false {
    this.#failed ||= holdsData(after);
    this.#left.push({ path, why, cause });
    return false;
  }

  #place(path: string): string | Buffer {
    return onDisk(`${this.root}/${path}`);
  }
}
