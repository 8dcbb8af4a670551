import { join } from "node:path";
import type { Changes } from "../core/events/changes.ts";
import type { EventOf } from "../core/events.ts";
import { listEventsInEffect } from "../core/undone.ts";
import { type Change, hashIn, readable } from "../snapshots/change.ts";
import { MAX_KEPT_BYTES } from "../snapshots/copies/base.ts";
import { Copies } from "../snapshots/copies/copies.ts";
import type { Copy } from "../snapshots/copies/copy.ts";
import {
  type Application,
  keepAppliedContent,
  readApplications,
  writeApplications,
} from "../snapshots/copies/journal.ts";
import { type CopyChanges, findCopyChanges, type MergePlan, planMerge } from "../snapshots/copies/merge.ts";
import { texts } from "../snapshots/copies/texts.ts";
import { noteWrite } from "../snapshots/copies/written.ts";
import { summarize } from "../snapshots/describe.ts";
import { Applier } from "../snapshots/restore/apply.ts";
import type { SnapshotStore } from "../snapshots/store.ts";
import { MISSING, tolerate } from "../system/errors.ts";
import { toRaw } from "../system/files/ignores.ts";
import { storeOf } from "../system/files/paths.ts";
import { movePath } from "../util/copy-paths.ts";
import { UserError } from "../util/phrase.ts";
import type { Checkout } from "./checkout.ts";
import type { ConversationLog } from "./conversation-log.ts";
import { standingSteps } from "./recorded-steps.ts";
import { ConversationStore } from "./storage/conversation-store.ts";

/** Finds the changes in a workspace copy that were never merged back, or whose merge was undone. */
export function findUnapplied(copy: Copy, reinsHome: string, signal?: AbortSignal): Promise<CopyChanges> {
  const standing = readApplications(copy).filter((each) => each.done && stillStands(each, reinsHome));
  return findCopyChanges(copy, new Map(standing.flatMap(({ versions }) => versions)), signal);
}

/** Plans the merge of a workspace copy into another folder, without changing any file. */
export async function planApply(copy: Copy, { settings, folders }: Checkout, signal?: AbortSignal): Promise<MergePlan> {
  await folders.settled();
  const theirs = await findUnapplied(copy, settings.reinsHome, signal);
  return planMerge(theirs, { workspace: settings.workspace, top: new Copies(settings).top, store: folders.at().store });
}

/**
 * Applies a merge plan that has no conflicts, all or nothing, as step `seq` of a conversation. The step is logged
 * before any file changes. So if Reins is killed, undo reverts the finished part, and applying again completes the
 * rest.
 */
export function applyCopy(
  copy: Copy,
  plan: MergePlan,
  { checkout, conversationLog }: { checkout: Checkout; conversationLog: ConversationLog },
  seq: number,
  marks: Pick<Changes, "byCommand"> = {},
): EventOf<"changes"> {
  const folder = checkout.folders.at();
  const { workspace, store } = folder;
  const earlier = readApplications(copy);
  const cutShort = earlier.filter((each) => !each.done && each.workspace === workspace);
  const alreadyMade = cutShort
    .flatMap(({ record }) => store.findRecord(record) ?? [])
    .filter(({ path, after }) => plan.disk.at(path).state === after);
  const changes = [...alreadyMade, ...plan.changes];
  keepContents(copy, plan, store);
  // What is merged into a copy, such as a subagent's work, must also be applied when that copy is.
  if (checkout.copy)
    for (const { path } of plan.changes) noteWrite(checkout.copy.files, join(workspace, readable(path)));
  const record = store.saveRecord(changes);
  const versions = plan.theirs.changes
    .filter(({ path }) => !plan.unmerged.has(path))
    .map(({ path, after }): [string, string] => [path, after]);
  const application: Application = { workspace, conversation: conversationLog.id, seq, record, versions };
  writeApplications(copy, [...earlier, application]);
  store.steps.announce({ conversation: conversationLog.id, seq, record, exact: true });
  const summary = { ...summarize(changes, folder, true), record };
  const from = movePath(workspace, new Copies(checkout.settings).top, copy.top);
  const logged = conversationLog.log.append({ type: "changes", of: seq, ...summary, ...marks, copy: from });

  const step = { conversation: conversationLog.id, seq };
  store.steps.begin(step, { kind: "write", changes: plan.changes });
  const apply = (wanted: Change[]): ReturnType<Applier["apply"]> =>
    new Applier(toRaw(workspace), store, cutShort.length > 0).apply(wanted, 0, () => {});
  const applied = apply(plan.changes);
  const [failed] = applied.left;
  if (failed) {
    const stuck = apply(
      applied.changes.map(({ path, before, after }) => ({ path, before: after, after: before })),
    ).left;
    store.steps.end(step);
    throw new UserError(texts.applyFailed(readable(failed.path), failed.cause, stuck.length === 0));
  }
  writeApplications(copy, [...earlier.filter((each) => !cutShort.includes(each)), { ...application, done: true }]);
  for (const each of [step, ...cutShort]) store.steps.end(each);
  return logged as EventOf<"changes">;
}

/** Backs up the affected files before anything is changed, so that undo can restore every change. */
function keepContents(copy: Copy, { changes, made, theirs, disk }: MergePlan, { objects }: SnapshotStore): void {
  objects.syncUsage();
  for (const bytes of made.values()) objects.put(bytes);
  for (const { path, before, after } of changes) {
    for (const id of [before, after].flatMap((state) => hashIn(state) ?? [])) {
      if (objects.isIntact(id)) continue;
      const source = (id === hashIn(after) && theirs.sources.get(id)) || disk.placeOf(path);
      if (tolerate(MISSING, () => objects.putFileSync(source)) !== id)
        throw new UserError(texts.applyFailed(readable(path), undefined, true));
    }
  }
  objects.syncUsage();
  for (const id of theirs.sources.keys()) {
    const bytes = theirs.read(id, MAX_KEPT_BYTES);
    if (bytes) keepAppliedContent(copy, id, bytes);
  }
}

/** Whether a merge is still in effect. It is if its conversation no longer exists, because it then cannot be undone. */
function stillStands({ workspace, conversation, record }: Application, reinsHome: string): boolean {
  const conversations = new ConversationStore(storeOf(reinsHome, workspace));
  if (conversations.startingWith(conversation).length === 0) return true;
  return standingSteps(listEventsInEffect(conversations.read(conversation))).some((step) => step.record === record);
}
