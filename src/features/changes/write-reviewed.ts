import { join } from "node:path";
import type { Remark } from "../../core/events/changes.ts";
import { startsTurn } from "../../core/events.ts";
import type { Outcome } from "../../core/tool.ts";
import { listEventsInEffect } from "../../core/undone.ts";
import type { Agent } from "../../session/agent.ts";
import type { Folder } from "../../session/folders.ts";
import type { State } from "../../snapshots/change.ts";
import { readable } from "../../snapshots/change.ts";
import { Applier } from "../../snapshots/restore/apply.ts";
import { Disk } from "../../snapshots/restore/view.ts";
import { toRaw } from "../../system/files/ignores.ts";
import { compose, UserError } from "../../util/phrase.ts";
import { texts } from "./texts.ts";

/** Writes the file as a normal step: it is recorded for undo, and the model is told about it. */
export async function writeReviewedFile(
  raw: string,
  [before, after]: [State, State],
  remark: Remark,
  { workspace, store }: Folder,
  { checkout, conversationLog, steps }: Agent,
  signal: AbortSignal,
): Promise<void> {
  const { log } = conversationLog;
  const path = join(workspace, readable(raw));
  const write = async (): Promise<Outcome> => {
    const change = { path: raw, before, after, inPlace: true } as const;
    const [left] = new Applier(toRaw(workspace), store, false).apply([change], 0, () => {}).left;
    if (!left) return { text: "" };
    log.append({ type: "review", ...remark, action: remark.action === "revert" ? "restore" : "revert" });
    throw new UserError(left.cause ? compose(() => `${remark.path}: ${left.cause}`) : texts.changedMeanwhile);
  };
  await checkout.folders.settled();
  if (new Disk(toRaw(workspace), store).at(raw).state !== before) throw new UserError(texts.changedMeanwhile);
  if (!listEventsInEffect(conversationLog.read()).some(startsTurn)) {
    // Start storing the conversation, so that the revert can be undone. The reverted lines may be the user's only copy.
    conversationLog.begin(checkout.settings.workspace, "/diff");
    conversationLog.addMessage({ text: "/diff", brief: "Reins has already shown the user the review below." });
    log.append({ type: "ended", reason: "done" });
  }
  // Log the event before changing the file. Otherwise a running turn could take the sequence number that this step is
  // recorded under.
  const { seq } = log.append({ type: "review", ...remark });
  await steps.record({ effect: { kind: "write", path, named: path }, seq, signal }, write);
  await checkout.folders.settled();
}
