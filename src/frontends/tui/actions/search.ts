import { texts } from "../../../features/conversations/texts.ts";
import { input } from "../../../i18n/input.ts";
import type { ScreenContext } from "../context.ts";

/** The same text again, or none, goes on to the next match. */
export async function find({ tab, display, prompter, language }: ScreenContext, typed: string): Promise<void> {
  const { chatWindow } = tab;
  const wanted = typed || chatWindow.search?.text || (await prompter.ask({ title: texts.findWhat[language] }));
  const text = wanted?.trim().toLowerCase();
  if (!text) return;
  if (chatWindow.search?.text !== text) chatWindow.search = { text };
  const outcome = chatWindow.findNext(tab.view);
  if (outcome === "unfolded") display.layout.unfolded = true;
  if (outcome !== "absent") return;
  chatWindow.search = undefined;
  prompter.flash(texts.notFound(text));
}

/** What the user had written is not lost: Up brings it back. */
export async function searchHistory({ tab: { draft }, prompter, language }: ScreenContext): Promise<void> {
  const choices = draft.history.entries.map((parts) => ({ label: parts.join(""), value: parts })).reverse();
  const chosen = await prompter.pick({ title: input.earlier[language], choices, filtered: true });
  if (!chosen) return;
  if (draft.editor.text) draft.shelve();
  draft.set(...chosen);
}
