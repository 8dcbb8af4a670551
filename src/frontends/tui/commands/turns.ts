import type { Finished } from "../../../agent/conversation.ts";
import type { Mode, UserMessage } from "../../../core/events.ts";
import { MODE_MEANINGS } from "../../../i18n/consent.ts";
import { compose } from "../../../i18n/phrase.ts";
import { sandbox } from "../../../i18n/sandbox.ts";
import { screen } from "../../../i18n/screen.ts";
import { namesOf } from "../../../views/card.ts";
import type { Typed } from "../input/draft.ts";
import type { Ui } from "../state/ui.ts";

/** `full` has to be asked for by name. */
export const SAFE_MODES: Mode[] = ["plan", "review", "ask", "auto"];

/** Starts a turn, or joins the one under way. */
export async function send(ui: Ui, message: UserMessage, typed?: Typed): Promise<void> {
  const { conversation, conversationView, language } = ui;
  const shared = ui.shared.splice(0);
  const whole = { ...message, attachments: [...shared, ...(message.attachments ?? [])] };
  if (conversationView.activity) {
    ui.origins.set(whole, { parts: typed?.parts ?? [message.text], shared });
    conversation.waiting.push(whole);
    return;
  }
  const turn = await ui.during(screen.working, () => conversation.send(whole));
  if (turn.reason === "error" && turn.failure.kind === "hookRefused") {
    ui.shared.unshift(...shared);
    ui.draft.giveBack(typed?.parts ?? [message.text]);
  } else if (turn.reason === "limit" || turn.reason === "error") {
    const hint = turn.reason === "limit" ? screen.offerGoOn : screen.offerRetry;
    ui.offer = { hint, accept: () => send(ui, { text: screen.goOn[language], steering: true }) };
  } else if (turn.reason === "done" && conversation.mode === "plan") {
    ui.offer = { hint: screen.offerPlan, accept: () => acceptPlan(ui) };
  } else offerOpenings(ui);
  await deliverWaiting(ui, turn);
}

export async function reviewChanges(ui: Ui, branch: string): Promise<void> {
  await deliverWaiting(ui, await ui.during(screen.working, () => ui.conversation.reviewChanges(branch, ui.language)));
}

/** A message that came too late for its turn starts the next. After a setback it goes back to the input instead. */
export async function deliverWaiting(ui: Ui, { reason }: Pick<Finished, "reason">): Promise<void> {
  const next = reason === "done" ? ui.conversation.waiting.shift() : undefined;
  if (next) return send(ui, next);
  while (takeBack(ui));
}

/** Puts the newest waiting message back in the input. False if there is none. */
export function takeBack(ui: Ui): boolean {
  const message = ui.conversation.waiting.pop();
  if (!message) return false;
  const { parts = [message.text], shared = [] } = ui.origins.get(message) ?? {};
  ui.shared.unshift(...shared);
  ui.draft.giveBack(parts);
  return true;
}

/** For when the model has stopped at a wall of the sandbox without asking to pass it. */
function offerOpenings(ui: Ui): void {
  const { openings } = ui.conversation;
  const names = namesOf(openings);
  if (!names) return;
  const accept = (): Promise<void> => {
    ui.conversation.open(openings);
    return send(ui, { text: sandbox.opened(names)[ui.language] });
  };
  ui.offer = { hint: sandbox.offer(names), accept };
}

async function acceptPlan(ui: Ui, comment = ""): Promise<void> {
  const { language } = ui;
  const modes = (["ask", "review", "auto"] as const).map((mode) => ({
    label: mode,
    note: MODE_MEANINGS[mode][language],
    value: mode,
  }));
  const choices = [...modes, { label: screen.addComment[language], note: "c", key: "c", value: "comment" as const }];
  const chosen = await ui.pick({ title: screen.carryOutIn[language], text: comment && `› ${comment}`, choices });
  if (chosen === "comment")
    return acceptPlan(ui, (await ui.ask({ title: screen.planComment[language], initial: comment })) ?? comment);
  if (!chosen) return;
  setMode(ui, chosen);
  const text = [screen.planAccepted[language], comment].filter(Boolean).join("\n");
  await send(ui, { text, attachments: await ui.workspace.attach(comment) });
}

export function setMode(ui: Ui, mode: Mode): void {
  ui.conversation.setMode(mode);
  if (ui.offer?.hint === screen.offerPlan) ui.offer = undefined;
  ui.flash(compose((language) => `${mode}: ${MODE_MEANINGS[mode][language]}`));
}
