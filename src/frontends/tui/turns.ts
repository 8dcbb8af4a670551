import type { Receipt } from "../../core/events/receipt.ts";
import { setMode } from "../../features/permissions/mode.ts";
import type { Session } from "../../session/commands/session.ts";
import type { Finished } from "../../session/stages.ts";
import { formatTime } from "../../util/format.ts";
import { namesOf } from "../../views/card-choices.ts";
import { MODE_MEANINGS } from "../../views/texts/consent.ts";
import { texts } from "./texts.ts";

/** Extra time to wait after a usage limit resets, because the endpoint's clock may be a little behind. */
const RESET_MARGIN_MS = 5000;
/**
 * The conversations that resumed after waiting for a usage limit to reset. If the limit still applies, they wait again
 * without asking.
 */
const waiting = new WeakSet<Session>();

/** Decides what Enter on an empty input does after a turn. */
export async function offerNextStep(session: Session, finished: Finished, receipt?: Receipt): Promise<void> {
  const { reason } = finished;
  const { conversation, screen, language } = session;
  const isPlanning = (): boolean => conversation.mode === "plan";
  const resetAt = finished.reason === "error" ? finished.failure.resetAt : undefined;
  const wasWaiting = waiting.delete(session);
  if (resetAt && wasWaiting) {
    waitForReset(session, resetAt);
  } else if (resetAt) {
    screen?.offer({ hint: texts.offerWait(formatTime(resetAt)), accept: async () => waitForReset(session, resetAt) });
  } else if (reason === "limit" || reason === "error") {
    const hint = reason === "limit" ? texts.offerGoOn : texts.offerRetry;
    screen?.offer({ hint, accept: () => session.send({ text: texts.goOn[language], steering: true }) });
  } else if (reason === "done" && isPlanning()) {
    screen?.offer({ hint: texts.offerPlan, accept: () => acceptPlan(session), stillApplies: isPlanning });
  } else {
    if (receipt) (await import("../../features/receipt/verify.ts")).offerChecks(session, receipt);
    offerGrants(session);
  }
}

/** Offers access after the sandbox blocked a command and the model stopped without asking for it. */
function offerGrants(session: Session): void {
  const { conversation, screen, language } = session;
  // A stray Enter must not allow a change that undo cannot revert. That needs an approval card.
  const grants = { ...conversation.grants, withoutCopy: undefined };
  const names = namesOf(grants, language);
  if (!names) return;
  const accept = (): Promise<void> => {
    conversation.open(grants);
    return session.send({ text: texts.accessGranted(names)[language] });
  };
  screen?.offer({ hint: texts.offerAccess(names), accept });
}

async function acceptPlan(session: Session, comment = ""): Promise<void> {
  const { workspace, prompter, language } = session;
  const modes = (["ask", "review", "auto"] as const).map((mode) => ({
    label: mode,
    note: MODE_MEANINGS[mode][language],
    value: mode,
  }));
  const choices = [...modes, { label: texts.addComment[language], note: "c", key: "c", value: "comment" as const }];
  const chosen = await prompter.pick({ title: texts.carryOutIn[language], text: comment && `› ${comment}`, choices });
  if (chosen === "comment") {
    const edited = await prompter.ask({ title: texts.planComment[language], initial: comment });
    return acceptPlan(session, edited ?? comment);
  }
  if (!chosen) return;
  setMode(session, chosen);
  const text = [texts.planAccepted[language], comment].filter(Boolean).join("\n");
  await session.send({ text, attachments: await workspace.attach(comment) });
}

/**
 * Waits until the usage limit resets, then continues. Enter tries at once. Esc, a message or other work cancels the
 * wait.
 */
function waitForReset(session: Session, resetAt: number): void {
  const accept = (): Promise<void> => {
    waiting.add(session);
    return session.send({ text: texts.goOn[session.language], steering: true });
  };
  session.screen?.offer({
    hint: texts.waitingForReset(formatTime(resetAt)),
    accept,
    acceptAt: resetAt + RESET_MARGIN_MS,
  });
}
