import type { Finished } from "../../agent/conversation.ts";
import type { Mode, UserMessage } from "../../core/events.ts";
import { MODE_MEANINGS } from "../../i18n/consent.ts";
import { compose } from "../../i18n/phrase.ts";
import { sandbox } from "../../i18n/sandbox.ts";
import { screen } from "../../i18n/screen.ts";
import { namesOf } from "../../views/card.ts";
import type { Item } from "../conversation-view.ts";
import type { Ui } from "../ui.ts";

/** `full` has to be asked for by name. */
export const SAFE_MODES: Mode[] = ["plan", "review", "ask", "auto"];

/** Starts a turn, or joins the one under way. */
export async function send(ui: Ui, message: UserMessage): Promise<void> {
  const { conversation, conversationView, language } = ui;
  const whole = { ...message, attachments: [...ui.shared.splice(0), ...(message.attachments ?? [])] };
  if (conversationView.activity) {
    conversation.waiting.push(whole);
    return;
  }
  const turn = await ui.during(screen.working, () => conversation.send(whole));
  if (turn.reason === "limit" || turn.reason === "error") {
    const hint = turn.reason === "limit" ? screen.offerGoOn : screen.offerRetry;
    ui.offer = { hint, accept: () => send(ui, { text: screen.goOn[language], steering: true }) };
  } else if (turn.reason === "done" && conversation.mode === "plan") {
    ui.offer = { hint: screen.offerPlan, accept: () => acceptPlan(ui) };
  } else offerOpenings(ui);
  await deliverWaiting(ui, turn);
}

/** A message that came too late for its turn starts the next. After a setback it goes back to the input instead. */
export async function deliverWaiting(ui: Ui, { reason }: Pick<Finished, "reason">): Promise<void> {
  const { conversation, composer } = ui;
  const next = reason === "done" ? conversation.waiting.shift() : undefined;
  if (next) return send(ui, next);
  const unsent = conversation.waiting.splice(0).map(({ text }) => text);
  if (unsent.length > 0) composer.set([...unsent, composer.editor.value].filter(Boolean).join("\n"));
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

async function acceptPlan(ui: Ui): Promise<void> {
  const { language } = ui;
  const choices = (["ask", "review", "auto"] as const).map((mode) => ({
    label: mode,
    note: MODE_MEANINGS[mode][language],
    value: mode,
  }));
  const mode = await ui.pick({ title: screen.carryOutIn[language], choices });
  if (!mode) return;
  setMode(ui, mode);
  await send(ui, { text: screen.planAccepted[language] });
}

export function setMode(ui: Ui, mode: Mode): void {
  ui.conversation.setMode(mode);
  if (ui.offer?.hint === screen.offerPlan) ui.offer = undefined;
  ui.flash(compose((language) => `${mode}: ${MODE_MEANINGS[mode][language]}`));
}

export async function runUserCommand(ui: Ui, line: string): Promise<void> {
  const { conversation, conversationView } = ui;
  const show = (tail: string): void => void conversationView.outputs.set("", tail);
  const { status = "ok" } = await ui.during(screen.running, async () => {
    const { items } = conversationView.chat;
    const index = items.push({ type: "command", line }) - 1;
    const { outcome, attachment } = await conversation.runUserCommand(line, show);
    items[index] = { type: "command", line, result: { status: "ok", ...outcome } } satisfies Item;
    conversationView.outputs.delete("");
    ui.shared.push(attachment);
    return outcome;
  });
  ui.flash(screen.outputShared);
  await deliverWaiting(ui, { reason: status === "cancelled" ? "interrupted" : "done" });
}
