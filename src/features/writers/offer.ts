import type { Session } from "../../session/commands/session.ts";
import { explainOtherWriter, writersTexts } from "../../views/texts/writers.ts";
import { writersOf } from "./writers.ts";

/**
 * Warns a newly opened conversation that another one writes in the same folder, and offers to work in a copy.
 * `hasBusyNeighbour` is true if another conversation is working there and may be about to write.
 */
export function offerCopy(session: Session, hasBusyNeighbour = false): void {
  const { conversation, prompter, screen } = session;
  const { checkout, conversationLog } = conversation.agent;
  if (conversation.mode === "plan") return;
  const others = writersOf(conversationLog).takeNews(checkout);
  const [first] = others;
  if (!first && !hasBusyNeighbour) return;
  prompter.say(first ? explainOtherWriter(first, others.length - 1) : writersTexts.busyNeighbour, "warning");
  screen?.offer({ hint: writersTexts.offer, accept: () => workInNewCopy(session) });
}

async function workInNewCopy(session: Session): Promise<void> {
  const { Copies } = await import("../../snapshots/copies/copies.ts");
  const name = new Copies(session.workspace.settings).findFreeName("copy");
  await session.commands.find((command) => command.name === "worktree")?.run(session, name);
}
