import type { Remark } from "../../core/events/changes.ts";
import type { Conversation } from "../../session/conversation.ts";
import type { Review, Scope } from "../../views/review.ts";

/** What the conversation or its last turn has changed, or what differs from a branch. An empty branch means HEAD. */
export async function listChanges(conversation: Conversation, scope: Scope | { branch: string }): Promise<Review> {
  if (typeof scope === "object") return (await import("./git-review.ts")).reviewAgainstGit(scope.branch, conversation);
  const { reviewOf } = await import("./review.ts");
  await conversation.recovered;
  await conversation.agent.checkout.folders.settled();
  return reviewOf(scope, conversation);
}

/** Records a review comment. The model gets it with the next message, or with the next request of a running turn. */
export function commentOn(conversation: Conversation, remark: Omit<Remark, "action">): void {
  const { path, line, diff, comment } = remark;
  if (conversation.busy)
    conversation.waiting.push({ text: `${path}:${line}: ${comment}`, attachments: [{ name: path, text: diff }] });
  else conversation.agent.conversationLog.log.append({ type: "review", action: "comment", ...remark });
}
