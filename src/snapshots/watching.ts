import { basename } from "node:path";
import { type Change, type Doubt, readable } from "./change.ts";
import { completeDatabases, mainFileOf } from "./databases.ts";
import { isGitObject } from "./folders.ts";
import type { HeldFiles } from "./held-files.ts";
import type { Mirror, Watch } from "./mirror.ts";
import { OtherWriters } from "./other-writers.ts";
import { changesOfCommand } from "./step-changes.ts";
import type { StepId } from "./step-files.ts";
import type { SnapshotStore } from "./store.ts";
import type { Node } from "./tree.ts";

/** A file's timestamp may be behind the system clock by this much. */
const TICK_MS = 50;

/** A command whose changes are being collected. */
export interface Watching extends StepId {
  mirror: Mirror;
  watch: Watch;
  held?: HeldFiles;
  /** The command line, if there is one. */
  line?: string;
  startedAt: number;
  mark: number;
}

/** Scans again, and returns the changes since the watch began. */
export async function finishWatching(watching: Watching, store: SnapshotStore, doubt?: Doubt): Promise<Change[]> {
  const { mirror, watch, startedAt } = watching;
  const { tree } = mirror;
  try {
    await mirror.scan(false);
    if (watch.size === 0) return [];
    await mirror.copy(
      [...watch.keys()].flatMap((path) => tree.wanting(path)).filter((node) => isNewContent(node, startedAt)),
    );
    const others = new OtherWriters(store, tree, watching);
    const doubtOf = (path: string): Doubt | undefined => (others.mayHaveChanged(path) ? "otherWriter" : doubt);
    const observed = { tree, objects: store.objects, changed: watch, startedAt, doubtOf };
    const changes = await changesOfCommand(observed, watching.held);
    const own = changes.flatMap((change) => others.subtract(change));
    return markNamed(await completeDatabases(own, mirror), watching.line);
  } finally {
    stopWatching(watching);
  }
}

function markNamed(changes: Change[], line = ""): Change[] {
  const words = new Set(line.split(/[\s"'`;&|<>()=,/\\?:]+/).map(mainFileOf));
  const isNamed = ({ path, git }: Change): boolean => {
    const name = basename(readable(mainFileOf(path)));
    return !git && (words.has(name) || (name.includes(" ") && line.includes(name)));
  };
  return changes.map((change) => (isNamed(change) ? { ...change, named: true } : change));
}

/** Whether the file must be copied now. Content that git has, or had before the step, can be copied later. */
function isNewContent({ path, entry }: Node, startedAt: number): boolean {
  return !entry?.blob && !(isGitObject(path) && (entry?.ctimeMs ?? 0) < startedAt - TICK_MS);
}

export function stopWatching({ mirror, watch, held }: Watching): void {
  mirror.watches.delete(watch);
  held?.release();
}
