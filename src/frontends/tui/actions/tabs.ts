import { joined } from "../../../util/format.ts";
import { type Language, type Phrase, UserError } from "../../../util/phrase.ts";
import type { ScreenContext } from "../context.ts";
import { describeState, titleOf } from "../draw/tab-strip.ts";
import type { Tab } from "../state/tab.ts";
import { tabTexts } from "../tab-texts.ts";
import { texts } from "../texts.ts";

export function showNextTab({ host, tab, display }: ScreenContext): void {
  const { tabs } = host;
  if (tabs.length === 1) display.flash(tabTexts.onlyOne);
  else host.show(tabs[(tabs.indexOf(tab) + 1) % tabs.length] as Tab);
}

export function showTabAt({ host }: ScreenContext, index: number): void {
  const tab = host.tabs[index];
  if (tab) host.show(tab);
}

export async function pickTab(context: ScreenContext): Promise<void> {
  const { host, tab, prompter, language } = context;
  const open = host.tabs.map((each, i) => ({ ...describeTab(each, i, language), key: String(i + 1), value: each }));
  const chosen = await prompter.pick<Tab | "another">({
    title: tabTexts.pickTitle[language],
    choices: [...open, { label: tabTexts.openAnother[language], note: "n", key: "n", value: "another" }],
    selected: host.tabs.indexOf(tab),
  });
  if (chosen === "another") host.openBeside(context);
  else if (chosen) host.show(chosen);
}

export async function closeTab(context: ScreenContext): Promise<void> {
  const { host, tab, display, conversation } = context;
  if (host.tabs.length === 1) throw new UserError(tabTexts.lastOne);
  const question = { title: tabTexts.closeQuestion, no: tabTexts.keepOpen, yes: tabTexts.stopAndClose, tabs: [tab] };
  if (tab.hasUnfinishedWork && !(await confirm(context, question))) return;
  // Check again, because the other tabs may have been closed while the question was open.
  if (host.tabs.length === 1) throw new UserError(tabTexts.lastOne);
  const closing = host.close(context);
  if (conversation.saved) display.flash(tabTexts.closed);
  await closing;
}

/**
 * Exits, and asks first if another conversation has unfinished work. The user can already see the state of the current
 * one.
 */
export async function leave(context: ScreenContext): Promise<void> {
  const { host, tab } = context;
  const tabs = host.tabs.filter((other) => other !== tab && other.hasUnfinishedWork);
  const question = { title: tabTexts.leaveQuestion(tabs.length), no: tabTexts.stay, yes: tabTexts.stopAndLeave, tabs };
  if (tabs.length === 0 || (await confirm(context, question))) host.leave();
}

function confirm(
  { host, prompter, language }: ScreenContext,
  { title, no, yes, tabs }: Record<"title" | "no" | "yes", Phrase> & { tabs: Tab[] },
): Promise<boolean | undefined> {
  const described = tabs.map((tab) => describeTab(tab, host.tabs.indexOf(tab), language));
  return prompter.pick({
    title: title[language],
    text: described.map(({ label, note }) => joined([label, note])).join("\n"),
    choices: [
      { label: no[language], note: "n", key: "n", value: false },
      { label: yes[language], note: "y", key: "y", value: true },
    ],
  });
}

function describeTab(tab: Tab, index: number, language: Language): { label: string; note: string } {
  const jobs = tab.conversation.jobs.runningCount;
  const notes = [jobs > 0 && texts.jobs(jobs)[language], tab.hasDraft && tabTexts.unsent[language]];
  return { label: `${index + 1} ${titleOf(tab)}`.trim(), note: joined([describeState(tab, language), ...notes]) };
}
