import type { Agent } from "../../session/agent.ts";
import type { Conversation } from "../../session/conversation.ts";
import { texts } from "../../session/texts.ts";
import { compose } from "../../util/phrase.ts";
import type { UndoOptions, UndoReport } from "./report.ts";
import type { Undo } from "./undo.ts";

export function takeBack(conversation: Conversation, options: UndoOptions = {}): Promise<UndoReport> {
  return conversation.exclusively(async () => (await loadUndo(conversation.agent)).run("undo", options));
}

export function putBack(conversation: Conversation, options: UndoOptions = {}): Promise<UndoReport> {
  return conversation.exclusively(async () => (await loadUndo(conversation.agent)).run("redo", options));
}

/** Recovers the steps that were interrupted when Reins was killed. That must happen before anything changes again. */
export async function recoverSteps(agent: Agent): Promise<void> {
  const { project, checkout, conversationLog, profile } = agent;
  if (profile || conversationLog.openSteps(checkout.folders).length === 0) return;
  const finished = await (await loadUndo(agent)).recover(true);
  if (!finished) return;
  const { undoLines } = await import("./report.ts");
  project.warn(compose((language) => undoLines(finished, language).join("\n")));
}

/** Does not finish the undo, because a user who then repeats it would undo one turn too many. */
export async function warnOfUnfinishedUndo(agent: Agent): Promise<void> {
  const { project, checkout, conversationLog } = agent;
  if (conversationLog.openSteps(checkout.folders).length === 0) return;
  const unfinished = await (await loadUndo(agent)).recover(false);
  if (unfinished) project.warn(texts.unfinishedUndo(unfinished.way));
}

async function loadUndo({ checkout, conversationLog, jobs }: Agent): Promise<Undo> {
  const { Undo } = await import("./undo.ts");
  return new Undo(checkout.folders, conversationLog, jobs);
}
