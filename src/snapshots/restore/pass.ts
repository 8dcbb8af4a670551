import { hash } from "node:crypto";
import type { Left, LeftBecause } from "../../core/events/changes.ts";
import { compareText } from "../../util/text.ts";
import {
  type Change,
  hashIn,
  holdsData,
  kindOf,
  parentOf,
  type RecordedStep,
  readable,
  runsOf,
  type State,
  sizeIn,
} from "../change.ts";
import { mainFileOf } from "../databases.ts";
import { groupOf, isAmong } from "../describe.ts";
import { isInstalled } from "../folders.ts";
import { stageTheSame } from "../git/staged.ts";
import { blocksFor } from "../objects.ts";
import type { Constraints } from "./constraints.ts";
import { findRemovalConflict } from "./git-guard.ts";
import { revertByMerge } from "./merge.ts";
import { type PlannedRefs, RefPlan } from "./ref-plan.ts";
import { findFirstState, hasOnlyGrown } from "./versions.ts";
import { type Disk, type Found, matches, PlannedView } from "./view.ts";

export interface PassResult {
  /** The changes that turn the current workspace into the restored one, in order. */
  changes: Change[];
  /** The paths that will not be restored, each with the reason. */
  left: Left[];
  merged: Set<string>;
  /** The view of the workspace from which the contents in `changes` are read. */
  disk: Disk;
  /** The content of each merged file, keyed by its hash. */
  made: Map<string, Buffer>;
  /** Maps each path with a merge conflict to the content that could not be merged into it. */
  unmerged: Map<string, State>;
  /** The earlier content of each file that is left alone because someone else may have rewritten it. */
  replaced: Map<string, State>;
  /** The paths of restored files whose deleted originals a program still writes to. */
  orphaned: string[];
}

/**
 * The best ratio that common compressors reach, even on zeros. A file that grew by less cannot contain the lost data.
 */
const BEST_COMPRESSION = 1_000_000;
const UNCLEAR_AUTHOR: LeftBecause[] = ["background", "afterKill", "otherWriter"];
const EMPTY = hash("sha256", "");

/** One attempt at planning a restore. It adds what it learns to `constraints`, which the next pass then respects. */
export class Pass {
  readonly #refs: RefPlan;
  #plannedRefs?: PlannedRefs;
  readonly #unmerged = new Map<string, State>();
  readonly #replaced = new Map<string, Change[]>();
  /** The names that files would have got back, if they had been renamed back. */
  readonly #skippedNames = new Set<string>();
  /** Caches, which a tool regenerates on its next run. If they are not restored, that is not reported. */
  readonly #caches = new Set<string>();
  readonly #view: PlannedView;
  readonly #left = new Map<string, LeftBecause>();
  readonly #merged = new Set<string>();
  readonly #made = new Map<string, Buffer>();
  /** The number of bytes that later steps destroyed and that have no backup. */
  #lostForGood = 0;
  #toKeep = 0;

  constructor(
    private readonly disk: Disk,
    private readonly constraints: Constraints,
  ) {
    this.#view = new PlannedView(disk);
    this.#refs = new RefPlan(this.#view);
  }

  get plan(): PassResult {
    const toLeft = (all: Map<string, LeftBecause>, ending: string): Left[] =>
      [...all].filter(([path]) => !this.#caches.has(path)).map(([path, why]) => ({ path: path + ending, why }));
    const left = [
      ...toLeft(this.constraints.frozen, "/"),
      ...toLeft(this.#left, ""),
      ...(this.#plannedRefs?.left ?? []),
    ];
    const changes = [...this.#view.changes, ...(this.#plannedRefs?.changes ?? [])];
    const { disk } = this;
    const orphaned = changes
      .filter((change) => hashIn(change.after) && !groupOf(change))
      .map(({ path }) => path)
      .filter((path) => this.constraints.openFiles.isWrittenAfterDeletion(`${disk.root}/${path}`));
    const replaced = new Map([...this.#replaced].map(([path, all]) => [path, findFirstState(all)]));
    const contents = { made: this.#made, unmerged: this.#unmerged, replaced };
    return { changes, left, merged: this.#merged, disk, ...contents, orphaned };
  }

  takeBack(step: RecordedStep): void {
    if (step.byCommand && this.#lostForGood > 0) this.#noteLoss(step, this.#lostForGood);
    this.#noteCaches(step.changes);
    for (const run of runsOf(step.changes).reverse()) {
      if (run[0]?.ref !== undefined) for (const change of run) this.#refBack(change, step);
      else if (run[0]?.from !== undefined) this.#view.move(run.flatMap((move) => this.#moveBack(move)));
      // Parent folders come before their contents. Several changes to one path stay in newest-first order.
      else
        for (const change of run.reverse().sort((a, b) => compareText(a.path, b.path))) this.#changeBack(change, step);
    }
  }

  checkGit(): void {
    const byFolder = new Map<string, Change[]>();
    for (const change of this.#view.changes) {
      if (!change.git) continue;
      if (!byFolder.has(change.git)) byFolder.set(change.git, []);
      byFolder.get(change.git)?.push(change);
    }
    for (const [folder, changes] of byFolder) {
      const why = findRemovalConflict(folder, changes, this.#view);
      if (why) this.constraints.frozen.set(folder, why);
    }
    this.#plannedRefs = this.#refs.finish();
    for (const [folder, why] of this.#plannedRefs.objections) this.constraints.frozen.set(folder, why);
  }

  #noteCaches(changes: Change[]): void {
    const paths = new Set(changes.map(({ path }) => path));
    const has = (path: string): boolean => paths.has(path) || this.#view.at(path).state !== "";
    for (const tool of new Set(changes.map((change) => change.tool)))
      if (tool && !isInstalled(tool, has)) this.#caches.add(tool);
  }

  #refBack(change: Change, step: RecordedStep): void {
    const { frozen, losses } = this.constraints;
    const { git = "" } = change;
    if (frozen.has(git)) return;
    const why = this.#isKept(change) ? "chosen" : this.#refs.takeBack(change, losses.has(step));
    if (why) frozen.set(git, why);
  }

  #isKept(change: Change): boolean {
    const { keep, keptVersions } = this.constraints;
    if (keptVersions.has(change) || isAmong(change, keep)) return true;
    // The user chooses a file by the name that it has now, after any later renames.
    return keep.size > 0 && isAmong({ ...change, path: this.#view.originOf(change.path) }, keep);
  }

  #isInUse(path: string): boolean {
    return this.constraints.openFiles.isBeingWritten(this.#view.originOf(path), (each) => this.disk.placeOf(each));
  }

  #moveBack(move: Change): Change[] {
    const { path, from = "", after } = move;
    const now = this.#view.at(path).state;
    const atSource = this.#view.at(from).state;
    if (now === "" && atSource !== "") return [];
    // The file is already reported, under the name that a later rename gave it.
    const isReported = now === "" && this.#skippedNames.delete(path);
    this.#skippedNames.add(from);
    if (isReported) return [];
    if (this.#isKept(move) || this.#isInUse(path)) {
      this.#left.set(path, this.#isKept(move) ? "chosen" : "stillOpen");
      return [];
    }
    const sameKind = now !== "" && holdsData(now) === holdsData(after);
    if (sameKind && atSource === "" && this.#hasPlace(from)) {
      this.#skippedNames.delete(from);
      return [{ path: from, from: path, before: "", after: now }];
    }
    this.#left.set(path, "cannotMoveBack");
    return [];
  }

  #changeBack(change: Change, step: RecordedStep): void {
    const { path, before, after } = change;
    const group = groupOf(change);
    const frozen = group !== undefined && this.constraints.frozen.has(group);
    const { databases, frozenDatabases } = this.constraints;
    const database = databases.has(mainFileOf(path)) ? mainFileOf(path) : undefined;
    const known = frozenDatabases.get(database ?? "") ?? this.#left.get(path);
    const why = frozen ? "changedSince" : (known ?? this.#plan(change, step));
    if (!why) return;
    if (database) frozenDatabases.set(database, why);
    if (group === undefined) {
      if (hashIn(before) && !change.output) this.#unmerged.set(path, before);
      if (!this.#left.has(path) && (holdsData(before) || holdsData(after))) this.#left.set(database ?? path, why);
    } else if (!frozen) this.constraints.frozen.set(group, reasonForGroup(change, why));

    if (change.output && why !== "noCopy") this.#caches.add(path);
    if (this.#caches.has(group ?? path)) return;
    // A database, an open file or a file that the user keeps is not restored. It does not count as lost, because its
    // copy is in the store.
    if (hashIn(before) && (database || ["chosen", "inUse", "stillOpen"].includes(why))) return;
    // A file that was moved out of a generated folder and edited looks like a new file, but may be the only copy.
    if (change.tool && step.byCommand && holdsData(before) && after === "") this.#noteLoss(step, 1);
    // Apart from that case, a git folder or a generated folder counts as lost data only if all of it was removed.
    const destroyed = group === undefined ? holdsData(before) : path === group && after === "";
    if (!destroyed || !step.byCommand || hashIn(before) === EMPTY) return;
    if (group === undefined && this.#keepsEarlierContent(change, why)) return;
    const bytes = Math.max(1, sizeIn(before) || (this.disk.store.objects.sizeOf(hashIn(before) ?? "none") ?? 0));
    if (!hashIn(before)) this.#lostForGood += bytes;
    this.#noteLoss(step, bytes);
  }

  /**
   * Whether the user still has the earlier content of a file that is not restored, so that no other file is its only
   * copy. Either the file has only grown, or someone else wrote it while a command that does not name it ran.
   * In that case its earlier content will be saved.
   */
  #keepsEarlierContent(change: Change, why: LeftBecause): boolean {
    const { path, before, after, named } = change;
    if (!holdsData(after)) return false;
    // A busy log may never rest long enough to be copied between two steps.
    if (!hashIn(before)) return UNCLEAR_AUTHOR.includes(why) && !named && this.constraints.isLog(path);
    if (hasOnlyGrown(this.#view.originOf(path), before, this.disk)) return true;
    if (!UNCLEAR_AUTHOR.includes(why)) return false;
    const changes = this.#replaced.get(path) ?? [];
    changes.push(change);
    this.#replaced.set(path, changes);
    return !named;
  }

  /** Plans how to revert one change, or returns the reason why it cannot be reverted. */
  #plan(change: Change, step: RecordedStep): LeftBecause | undefined {
    const { path, before, after, doubt } = change;
    const now = this.#view.at(path);
    if (this.#is(now, before, change)) return undefined;
    if (this.#isKept(change)) return "chosen";
    if (this.#isInUse(path)) return this.constraints.isProgramsOwn(mainFileOf(path)) ? "inUse" : "stillOpen";
    // A database has changed since, so its sidecars no longer fit it.
    if (before === after) return "changedSince";
    if (doubt) return doubt;
    if (kindOf(before) === "other") return "noCopy";
    const isAsLeft = this.#is(now, after, change) || (kindOf(now.state) === "folder" && kindOf(after) === "folder");
    const wanted = isAsLeft ? before : this.#merge(change, now.state);
    if (wanted === undefined || (wanted !== "" && !this.#hasPlace(path))) return "changedSince";
    if (this.#mayBeOnlyCopy(change, now, wanted, step)) return "mayBeOnlyCopy";
    if (!this.#canKeep(now)) return "tooLargeToKeep";
    const id = hashIn(wanted);
    if (id && !this.#made.has(id) && !this.disk.sources.has(id)) this.disk.store.objects.verify(id);
    if (!isAsLeft && wanted !== now.state) this.#merged.add(path);
    const { git, tool, output, inPlace = step.byCommand ? undefined : true, wasListedAt: mtime } = change;
    const wasListedAt = kindOf(after) === "other" ? now.mtime : undefined;
    this.#view.change({ path, before: now.state, after: wanted, git, tool, output, inPlace, mtime, wasListedAt });
    return undefined;
  }

  /**
   * Whether a path is in the given state. The git index is compared by what is staged, because `git status` rewrites
   * its bytes.
   */
  #is(now: Found, state: State, { git, path }: Change): boolean {
    if (matches(now, state)) return true;
    if (git === undefined || !path.endsWith("/index")) return false;
    const gitFolder = readable(`${this.disk.root}/${this.#view.originOf(parentOf(path))}`);
    return stageTheSame(gitFolder, this.disk.findFile(now.state), this.disk.findFile(state));
  }

  #merge(change: Change, now: State): State | undefined {
    const read: Disk["read"] = (id, most) => this.#made.get(id) ?? this.disk.read(id, most);
    const merged = groupOf(change) === undefined ? revertByMerge(change, now, read) : undefined;
    if (merged?.bytes) this.#made.set(hashIn(merged.state) ?? "", merged.bytes);
    return merged?.state;
  }

  /**
   * Whether a file that a step created may hold the only copy of the data that the step destroyed, for example after a
   * move, `tar` or `split`.
   */
  #mayBeOnlyCopy({ git }: Change, now: Found, wanted: State, step: RecordedStep): boolean {
    const lost = this.constraints.losses.get(step);
    if (lost === undefined || !holdsData(now.state) || kindOf(now.state) === "link" || now.size === 0) return false;
    if (git) return false;
    const id = hashIn(wanted);
    const size = id && (this.#made.get(id)?.length ?? this.disk.store.objects.sizeOf(id));
    return typeof size !== "number" || (this.#lostForGood > 0 && now.size - size > lost / BEST_COMPRESSION);
  }

  /**
   * Whether the current content fits in the store. Redo must be able to restore everything that undo removes or
   * overwrites.
   */
  #canKeep({ state, size }: Found): boolean {
    const { objects } = this.disk.store;
    const id = hashIn(state);
    if (!id) return kindOf(state) !== "other";
    if (objects.sizeOf(id) !== undefined || this.#made.has(id)) return true;
    if (!objects.hasRoom(this.#toKeep + size)) return false;
    this.#toKeep += blocksFor(size);
    return true;
  }

  /** Whether the path can be created: none of its parents is a file or a symlink. */
  #hasPlace(path: string): boolean {
    const parent = parentOf(path);
    if (!parent) return true;
    const { state } = this.#view.at(parent);
    return state === "" ? this.#hasPlace(parent) : kindOf(state) === "folder";
  }

  #noteLoss(step: RecordedStep, bytes: number): void {
    const { losses } = this.constraints;
    losses.set(step, Math.max(bytes, losses.get(step) ?? 0));
  }
}

function reasonForGroup({ git }: Change, why: LeftBecause): LeftBecause {
  // Report a whole skipped folder as "stillOpen", because more is left unrestored than just the file that is in use.
  if (why === "inUse") return "stillOpen";
  if (git) return why === "changedSince" ? "gitChanged" : why;
  return why === "noCopy" ? "toolFolder" : why;
}
