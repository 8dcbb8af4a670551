import { basename } from "node:path";
import { type Change, type Doubt, hashIn, readable } from "./change.ts";
import { completeDatabases, isPlainFileChange, mainFileOf } from "./databases.ts";
import { isFile, TICK_MS } from "./entry.ts";
import { isGitObject } from "./folders.ts";
import type { Mirror } from "./mirror.ts";
import type { Node } from "./node.ts";
import { OtherWriters } from "./other-writers.ts";
import { changesOfCommand } from "./step-changes.ts";
import type { Step } from "./step-files.ts";
import type { SnapshotStore } from "./store.ts";
import type { Watch } from "./watches.ts";

/** Matches `mv` with a path that may lie outside the workspace. */
const MOVES_FROM_ELSEWHERE = /\bmv\b[^;&|\n]*\s["']?([/~$]|\.\.|[A-Za-z]:)/;

/** A command whose changes are being collected. */
export class WatchedStep {
  readonly #watch: Watch;

  /** `mark` is the position in the list of ended steps from before the command's first scan. */
  constructor(
    readonly step: Step & { line?: string },
    readonly mirror: Mirror,
    private readonly store: SnapshotStore,
    private readonly mark: number,
  ) {
    this.#watch = { changed: new Map(), startedAt: mirror.scannedAt };
    mirror.watches.running.add(this.#watch);
  }

  get startedAt(): number {
    return this.#watch.startedAt;
  }

  /** Whether a later scan may still find changes of this command, or has found some. */
  get mayHaveMore(): boolean {
    return this.mirror.watches.unverified.has(this.#watch) || this.#watch.changed.size > 0;
  }

  /** Scans again, and returns the changes since the watch began. */
  async finish(doubt?: Doubt): Promise<Change[]> {
    const { mirror } = this;
    try {
      this.#watch.endedAt = Date.now() + 1;
      // A background command ran for a long time, so its last scan does not rely on events.
      await mirror.scan({ byEvents: doubt !== "background" });
      if (mirror.lastScanUsedEvents) mirror.watches.unverified.add(this.#watch);
      return await this.takeChanges(doubt);
    } finally {
      this.stop();
      this.#watch.changed.clear();
    }
  }

  stop(): void {
    this.mirror.watches.running.delete(this.#watch);
  }

  /** Returns the changes that scans have found since the last call. */
  async takeChanges(doubt?: Doubt): Promise<Change[]> {
    const { mirror, store, startedAt, mark, step } = this;
    const { tree } = mirror;
    const { changed } = this.#watch;
    if (changed.size === 0) return [];
    if (!mirror.watches.running.has(this.#watch)) this.#watch.changed = new Map();
    const written = [...changed.keys()].flatMap((path) => tree.wanting(path));
    await mirror.copy(written.filter((node) => isNewContent(node, startedAt)));
    const others = new OtherWriters(store, tree, { conversation: step.conversation, seq: step.seq, startedAt, mark });
    const doubtOf = (path: string): Doubt | undefined => (others.mayHaveChanged(path) ? "otherWriter" : doubt);
    const changes = await changesOfCommand({ tree, objects: store.objects, changed, startedAt, doubtOf }, mirror.held);
    const own = changes.flatMap((change) => others.subtract(change));
    const marked = MOVES_FROM_ELSEWHERE.test(step.line ?? "") ? this.#markMovedIn(own) : own;
    return markNamed(await completeDatabases(marked, mirror), step.line);
  }

  /**
   * A file that was moved in from another disk is a new file to the system, but keeps its modification time. So do
   * unpacked files, which is why the command line has to show a move too.
   */
  #markMovedIn(changes: Change[]): Change[] {
    const earlier = new Set(changes.map(({ before }) => hashIn(before)));
    return changes.map((change) => {
      const entry = isPlainFileChange(change) ? this.mirror.tree.entryAt(change.path) : undefined;
      const isOld = entry !== undefined && isFile(entry) && entry.mtimeMs < this.startedAt - TICK_MS;
      const wasHere = hashIn(change.after) !== undefined && earlier.has(hashIn(change.after));
      return isOld && !wasHere ? { ...change, doubt: change.doubt ?? "movedIn" } : change;
    });
  }
}

/** Returns a function that says whether a command line contains the last part of a path. */
export function createNameMatcher(line = ""): (path: string) => boolean {
  const words = new Set(line.split(/[\s"'`;&|<>()=,/\\?:]+/).map(mainFileOf));
  return (path) => {
    const name = basename(readable(mainFileOf(path)));
    return words.has(name) || (name.includes(" ") && line.includes(name));
  };
}

function markNamed(changes: Change[], line?: string): Change[] {
  const isNamed = createNameMatcher(line);
  return changes.map((change) => (!change.git && isNamed(change.path) ? { ...change, named: true } : change));
}

/** Whether the file must be copied now. Content that git has, or had before the step, can be copied later. */
function isNewContent({ path, entry }: Node, startedAt: number): boolean {
  return !entry?.blob && !(isGitObject(path) && (entry?.ctimeMs ?? 0) < startedAt - TICK_MS);
}
