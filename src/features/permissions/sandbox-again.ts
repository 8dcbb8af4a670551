import { type Event, unwrapEvent } from "../../core/events.ts";
import { texts as sandboxTexts } from "../../sandbox/texts.ts";
import type { Session } from "../../session/commands/session.ts";
import { t, UserError } from "../../util/phrase.ts";

const texts = {
  offer: t("Enter runs commands in the sandbox again", "按 Enter 恢复在沙箱中运行命令"),
  chosen: t("Commands run in the sandbox without asking.", "命令将在沙箱中运行，不再询问。"),
};

/**
 * Offers to turn the sandbox on again in a resumed conversation. This is not automatic, because a stored log must never
 * loosen permissions.
 */
export function offerSandboxAgain({ conversation, prompter, screen }: Session, events: readonly Event[]): void {
  const { permissions, checkout } = conversation.agent;
  const { mode } = conversation;
  if (!conversation.session || mode === "auto" || mode === "full") return;
  const last = events
    .map(unwrapEvent)
    .findLast((event) => event.type === "mode" || (event.type === "decision" && event.fromNowOn));
  if (last?.type !== "decision") return;
  const accept = async (): Promise<void> => {
    const cause = await checkout.sandbox.check();
    if (cause) throw new UserError(sandboxTexts.none(cause));
    permissions.chooseSandbox({ hosts: [], folders: [] });
    prompter.flash(texts.chosen);
  };
  const stillApplies = (): boolean => conversation.mode === mode && !conversation.sandboxChosen;
  screen?.offer({ hint: texts.offer, accept, stillApplies });
}
