import { existsSync, writeFileSync } from "node:fs";
import type { ConversationChoice } from "../../../agent/workspace.ts";
import { shortPath } from "../../../core/paths.ts";
import { messageOf, printable } from "../../../core/text.ts";
import { resolveTyped } from "../../../host/platform.ts";
import { cli } from "../../../i18n/cli.ts";
import { commands as phrases } from "../../../i18n/commands.ts";
import { formatTime } from "../../../i18n/format.ts";
import { UserError } from "../../../i18n/phrase.ts";
import { screen } from "../../../i18n/screen.ts";
import { toMarkdown } from "../../../views/markdown.ts";
import type { Ui } from "../state/ui.ts";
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

export async function rename(ui: Ui, typed: string): Promise<void> {
  const { conversation, language } = ui;
  const name = typed || (await ui.ask({ title: phrases.notes.rename[language], initial: conversation.title }));
  if (!name) return;
  conversation.rename(name);
  ui.conversationView.name = conversation.title;
  ui.flash(phrases.renamed(conversation.title));
}

/** It never writes over a file. */
export function exportConversation(ui: Ui, typed: string): void {
  const { conversation, language } = ui;
  const { workspace } = ui.workspace.settings;
  if (!conversation.session) throw new UserError(phrases.nothingToExport);
  const stamp = formatTime(Date.now()).replace(/\D/g, "") + String(new Date().getSeconds()).padStart(2, "0");
  const path = resolveTyped(workspace, typed.replace(/^(["'])(.*)\1$/, "$2") || `reins-${conversation.id}-${stamp}.md`);
  try {
    writeFileSync(path, printable(toMarkdown(conversation.read(), conversation.title, language)), { flag: "wx" });
  } catch (error) {
    throw new UserError(existsSync(path) ? phrases.alreadyThere(path) : cli.cannotWrite(path, messageOf(error)));
  }
  ui.say(cli.wrote(shortPath(path, workspace)));
}
