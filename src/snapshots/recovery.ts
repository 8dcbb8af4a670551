import { rmSync } from "node:fs";
import { join } from "node:path";
import { type Changes, isUsersFile } from "../core/events/changes.ts";
import { draftFor } from "../system/files/drafts.ts";
import { toRaw } from "../system/files/ignores.ts";
import { realPath, statsAt } from "../system/files/paths.ts";
import { createYielder } from "../util/yielding.ts";
import { type Change, type Doubt, foldersAbove, hashIn, onDisk } from "./change.ts";
import { mayBeAfterKill, summarize } from "./describe.ts";
import { readListing } from "./listing.ts";
import { changedAt } from "./other-writers.ts";
import type { RecorderOptions } from "./recorder.ts";
import { changesOfCommand } from "./step-changes.ts";
import type { OpenStep } from "./step-files.ts";
import { Tree } from "./tree.ts";
import { createNameMatcher } from "./watched-step.ts";

type StepOf<Kind> = Extract<OpenStep, { kind: Kind }>;

/**
 * Works out what a call had changed when Reins was killed, by comparing the state saved before the call with the
 * current workspace.
 */
export async function recoverChanges(
  step: StepOf<"command" | "write">,
  options: RecorderOptions,
  line?: string,
): Promise<Changes> {
  const byCommand = step.kind === "command" || undefined;
  const changes = step.kind === "command" ? await ofCommand(step, options, line) : ofWrite(step, options);
  if (!changes) return { files: [], total: 0, uncovered: true, byCommand };
  options.store.objects.syncUsage();
  const record = changes.length > 0 ? options.store.saveRecord(changes) : undefined;
  const own = changes.filter((change) => !mayBeAfterKill(change));
  const later = summarize(changes.filter(mayBeAfterKill), options).files.filter(isUsersFile);
  const afterKill = later.length > 0 ? later.map(({ path }) => path) : undefined;
  return { ...summarize(own, options, byCommand), afterKill, record, byCommand, killed: byCommand };
}

/** Removes the half-written files that a killed write has left beside its targets. */
export function removeDrafts({ changes }: StepOf<"write">, workspace: string): void {
  for (const { path } of changes) {
    const draft = onDisk(draftFor(`${toRaw(workspace)}/${path}`));
    if (statsAt(draft)) rmSync(draft);
  }
}

function ofWrite(
  { changes, aliveUntil, written = [] }: StepOf<"write">,
  { workspace, store }: RecorderOptions,
): Change[] {
  const now = changes.map((intended): Change => {
    const path = `${toRaw(workspace)}/${intended.path}`;
    const stats = statsAt(onDisk(path));
    const after = store.capture(onDisk(path));
    const late = stats?.isFile() && stats.ctimeMs > aliveUntil && !written.includes(hashIn(after) ?? "");
    return { ...intended, after, doubt: late ? "afterKill" : undefined };
  });
  return now.filter(({ before, after }) => before !== after);
}

async function ofCommand(
  step: StepOf<"command">,
  { workspace, reinsHome, store }: RecorderOptions,
  line?: string,
): Promise<Change[] | undefined> {
  const yieldToEventLoop = createYielder();
  const entries = await readListing(join(store.listingsFolder, step.listing), yieldToEventLoop, step.listingBytes);
  if (!entries) return undefined;
  const tree = new Tree(workspace, realPath(reinsHome), yieldToEventLoop);
  tree.load(entries, step.startedAt);
  const { changed, fresh } = await tree.scan();
  // A change made after Reins was killed may come from the command or from the user, so it is marked as uncertain.
  // Restoring a deleted file is safe in both cases.
  const doubtOf = (path: string): Doubt | undefined =>
    (tree.entryAt(path)?.ctimeMs ?? 0) > step.aliveUntil ? "afterKill" : undefined;
  for (const { entry, onDisk: path } of fresh.filter((node) => changed.has(node.path))) {
    if (entry) entry.content = hashIn(store.capture(path));
    await yieldToEventLoop();
  }
  const changes = await changesOfCommand({ tree, objects: store.objects, changed, startedAt: step.startedAt, doubtOf });
  const isInLine = createNameMatcher(line);
  const isNamed = (path: string): boolean =>
    [path, ...foldersAbove(path)].some((each) => !tree.entryAt(each) && isInLine(each));
  return changes.map((change): Change => {
    // A folder's timestamp changes whenever a file is added to it, so it does not show who changed the folder itself.
    if (change.after.startsWith("folder")) return { ...change, doubt: undefined };
    const isLate = change.after === "" && changedAt(tree, change.path) > step.aliveUntil && !isNamed(change.path);
    return isLate ? { ...change, removedLate: true } : change;
  });
}
