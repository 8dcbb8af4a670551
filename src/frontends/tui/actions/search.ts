import { texts as conversationsTexts } from "../../../features/conversations/texts.ts";
import type { ScreenContext } from "../context.ts";
import { texts } from "../texts.ts";

/** Searching for the same text again, or for an empty text, moves to the next match. */
export async function find({ tab, display, prompter, language }: ScreenContext, typed: string): Promise<void> {
  const { chatWindow } = tab;
  const wanted =
    typed || chatWindow.search?.text || (await prompter.ask({ title: conversationsTexts.findWhat[language] }));
  const text = wanted?.trim().toLowerCase();
  if (!text) return;
  if (chatWindow.search?.text !== text) chatWindow.search = { text };
  const outcome = chatWindow.findNext(tab.view);
  if (outcome === "unfolded") display.layout.unfolded = true;
  if (outcome !== "absent") return;
  chatWindow.search = undefined;
  prompter.flash(conversationsTexts.notFound(text));
}

/** Searches earlier messages. The current draft is not lost: the Up key brings it back. */
export async function searchHistory({ tab: { draft }, prompter, language }: ScreenContext): Promise<void> {
  const choices = draft.history.entries.map((parts) => ({ label: parts.join(""), value: parts })).reverse();
  const chosen = await prompter.pick({ title: texts.historyTitle[language], choices, filtered: true });
  if (!chosen) return;
  if (draft.editor.text) draft.shelve();
  draft.set(...chosen);
}
