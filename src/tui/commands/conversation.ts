import type { ConversationChoice } from "../../agent/workspace.ts";
import { commands as phrases } from "../../i18n/commands.ts";
import { formatTime } from "../../i18n/format.ts";
import { UserError } from "../../i18n/phrase.ts";
import { screen } from "../../i18n/screen.ts";
import type { Ui } from "../ui.ts";
import { deliverWaiting } from "./turns.ts";
import { offerWorkflow } from "./workflow.ts";

function openConversation(ui: Ui, choice: ConversationChoice): void {
  ui.switchTo(choice);
  offerWorkflow(ui);
}

export const startAfresh = (ui: Ui): void => openConversation(ui, {});

export async function resume(ui: Ui, prefix: string): Promise<void> {
  const choices = ui.workspace
    .list()
    .filter(({ id }) => id !== ui.conversation.id)
    .map(({ id, title, changedAt }) => ({ label: title || id, note: `${formatTime(changedAt)}  ${id}`, value: id }));
  if (!prefix && choices.length === 0) throw new UserError(phrases.noOtherConversation);
  const id = prefix || (await ui.pick({ title: phrases.resume[ui.language], choices, filtered: true }));
  if (id) openConversation(ui, { id });
}

export async function compact(ui: Ui, focus: string): Promise<void> {
  const { conversation } = ui;
  const interrupted = (error: unknown): undefined => {
    if (!(error instanceof Error && error.name === "AbortError")) throw error;
  };
  const compacted = await ui
    .during(screen.compacting, () => conversation.compact(focus || undefined))
    .catch(interrupted);
  if (compacted === "tooShort") ui.say(phrases.nothingToCompact);
  await deliverWaiting(ui, { reason: compacted === undefined ? "interrupted" : "done" });
}
