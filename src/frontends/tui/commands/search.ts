import { commands as phrases } from "../../../i18n/commands.ts";
import { input } from "../../../i18n/input.ts";
import type { Ui } from "../state/ui.ts";

/** The same text again, or none, goes on to the next match. */
export async function find(ui: Ui, typed: string): Promise<void> {
  const { chatWindow } = ui;
  const wanted = typed || chatWindow.search?.text || (await ui.ask({ title: phrases.findWhat[ui.language] }));
  const text = wanted?.trim().toLowerCase();
  if (!text) return;
  if (chatWindow.search?.text !== text) chatWindow.search = { text };
  const outcome = chatWindow.findNext(ui.conversationView);
  if (outcome === "unfolded") ui.view.unfolded = true;
  if (outcome !== "absent") return;
  chatWindow.search = undefined;
  ui.flash(phrases.notFound(text));
}

export function endSearch({ chatWindow }: Ui): void {
  chatWindow.search = undefined;
  chatWindow.scroller.top = undefined;
}

/** What the user had written is not lost: Up brings it back. */
export async function searchHistory(ui: Ui): Promise<void> {
  const { draft, language } = ui;
  const choices = draft.history.entries.map((parts) => ({ label: parts.join(""), value: parts })).reverse();
  const chosen = await ui.pick({ title: input.earlier[language], choices, filtered: true });
  if (!chosen) return;
  if (draft.editor.text) draft.shelve();
  draft.set(...chosen);
}
