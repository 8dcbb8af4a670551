import type { Conversation, Finished } from "../../agent/conversation.ts";
import type { Workspace } from "../../agent/workspace.ts";
import type { UserMessage } from "../../core/events.ts";
import type { Language } from "../../i18n/phrase.ts";

/** With more words than a branch's name, `/review` is a message. */
export const branchToReview = (text: string, workspace: Workspace): string | undefined =>
  workspace.skillCalledBy(text) ? undefined : /^\/review(\s+\S+|)\s*$/i.exec(text)?.[1]?.trim();

/** Runs the turn that a typed message asks for. */
export function sendTyped(
  message: UserMessage,
  { workspace, conversation, language }: { workspace: Workspace; conversation: Conversation; language: Language },
  typed = message.text,
): Promise<Finished> {
  const branch = typed === message.text ? branchToReview(typed, workspace) : undefined;
  return branch === undefined ? conversation.send(message, { typed }) : conversation.reviewChanges(branch, language);
}
