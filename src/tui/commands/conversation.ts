import type { ConversationChoice } from "../../agent/workspace.ts";
import { commands as phrases } from "../../i18n/commands.ts";
import { formatTime, oneLine } from "../../i18n/format.ts";
import { type Phrase, UserError } from "../../i18n/phrase.ts";
import { screen } from "../../i18n/screen.ts";
import { stored } from "../../i18n/stored.ts";
import { CHANGES, trace } from "../../i18n/trace.ts";
import { type Reversal, reversalLines } from "../../views/reversal.ts";
import type { Ui } from "../ui.ts";
import { deliverWaiting } from "./turns.ts";
import { offerWorkflow } from "./workflow.ts";

const MOST_NAMED = 15;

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

export async function undoTurn(ui: Ui, from?: number): Promise<void> {
  const reversal = await ui.during(screen.working, () => ui.conversation.undo(from));
  report(ui, reversal, stored.undone);
  ui.composer.giveBack(reversal.message);
}

export async function redoTurn(ui: Ui): Promise<void> {
  report(ui, await ui.during(screen.working, () => ui.conversation.redo()), stored.redone);
}

export async function rewind(ui: Ui): Promise<void> {
  const { conversation, language } = ui;
  const choices = conversation.turns().map(({ text, at, seq }) => ({
    label: oneLine(text),
    note: formatTime(at),
    value: seq,
  }));
  if (choices.length === 0) throw new UserError(stored.nothingToUndo);
  const from = await ui.pick({
    title: phrases.rewindTo[language],
    choices,
    selected: choices.length - 1,
    filtered: true,
  });
  if (from === undefined) return;
  const preview = conversation.previewUndo(from);
  const turns = choices.filter(({ value }) => value >= from).length;
  const agreed = await ui.pick({
    title: phrases.rewindQuestion(turns, preview.files.length)[language],
    text: [`› ${oneLine(preview.message)}`, ...reversalLines(preview, language)].join("\n"),
    choices: [
      { label: phrases.rewind[language], value: true },
      { label: phrases.cancel[language], value: false },
    ],
  });
  if (agreed) await undoTurn(ui, from);
}

export async function showDiff(ui: Ui): Promise<void> {
  const { language } = ui;
  const { files, diff } = ui.conversation.diff();
  if (files.length === 0) return ui.flash(phrases.noChanges);
  await ui.page(phrases.allChanges[language], [
    {
      title: trace.filesChanged(files.length)[language],
      text: files.map(({ change, path }) => `${CHANGES[change]} ${path}`).join("\n"),
      isDiff: false,
    },
    { title: "", text: diff, isDiff: true },
  ]);
}

function report(ui: Ui, reversal: Reversal, headline: (message: string, files: number) => Phrase): void {
  const { message, files, kept, headMoved, uncovered } = reversal;
  const lines = [
    headline(oneLine(message, 40), files.length)[ui.language],
    ...reversalLines(reversal, ui.language, MOST_NAMED),
  ];
  ui.say(lines.join("\n"), kept.length > 0 || headMoved || uncovered ? "warning" : "plain");
}
