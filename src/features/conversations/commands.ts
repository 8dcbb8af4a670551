import { existsSync, writeFileSync } from "node:fs";
import type { Session } from "../../session/commands/session.ts";
import { texts as sessionTexts } from "../../session/texts.ts";
import { resolveTyped } from "../../system/platform.ts";
import { formatTime } from "../../util/format.ts";
import { shortPath } from "../../util/paths.ts";
import { UserError } from "../../util/phrase.ts";
import { withoutQuotes } from "../../util/shell-words.ts";
import { messageOf, printable } from "../../util/text.ts";
import { Chat } from "../../views/chat.ts";
import { toMarkdown } from "../../views/markdown.ts";
import { findExcerpts } from "./excerpts.ts";
import { texts } from "./texts.ts";

export async function resume(session: Session, prefix: string): Promise<void> {
  const { workspace, conversation, prompter, language } = session;
  const choices = workspace
    .list()
    .filter(({ id }) => id !== conversation.id)
    .map(({ id, title, changedAt }) => ({ label: title || id, note: `${formatTime(changedAt)}  ${id}`, value: id }));
  if (!prefix && choices.length === 0) throw new UserError(texts.noOtherConversation);
  const id = prefix || (await prompter.pick({ title: texts.resume[language], choices, filtered: true }));
  if (id) session.terminal?.switchTo({ id });
}

export async function rename({ conversation, prompter, language }: Session, argument: string): Promise<void> {
  const name = argument || (await prompter.ask({ title: texts.askName[language], initial: conversation.title }));
  if (!name) return;
  conversation.rename(name);
  prompter.flash(texts.renamed(conversation.title));
}

/** Exports the conversation, and never overwrites an existing file. */
export function exportToFile({ conversation, workspace, prompter, language }: Session, argument: string): void {
  if (!conversation.session) throw new UserError(texts.nothingToExport);
  const folder = workspace.settings.workspace;
  const stamp = formatTime(Date.now()).replace(/\D/g, "") + String(new Date().getSeconds()).padStart(2, "0");
  const path = resolveTyped(folder, withoutQuotes(argument) || `reins-${conversation.id}-${stamp}.md`);
  try {
    writeFileSync(path, printable(toMarkdown(conversation.read(), conversation.title, language)), { flag: "wx" });
  } catch (error) {
    throw new UserError(existsSync(path) ? texts.fileExists(path) : sessionTexts.cannotWrite(path, messageOf(error)));
  }
  prompter.say(sessionTexts.wrote(shortPath(path, folder)));
}

/** Searches the chat. The terminal UI scrolls to each match in turn. The other front ends list the matches. */
export async function find({ conversation, prompter, screen, language }: Session, argument: string): Promise<void> {
  if (screen) return screen.find(argument);
  const wanted = argument || (await prompter.ask({ title: texts.findWhat[language] }));
  if (!wanted) return;
  const excerpts = [...findExcerpts(conversation.read(), wanted.toLowerCase())];
  if (excerpts.length === 0) throw new UserError(texts.notFound(wanted));
  prompter.say(excerpts.join("\n"));
}

export function copyAnswer({ conversation, prompter, terminal }: Session): void {
  const replies = Chat.of(conversation.read()).items.filter((item) => item.type === "reply");
  const answer = replies.findLast(({ text }) => text.trim());
  if (answer) terminal?.copy(answer.text);
  else prompter.flash(texts.nothingToCopy);
}
