import { findPathGuard } from "../../policy/paths.ts";
import type { Invocation } from "../../session/commands/cli-command.ts";
import { printError, printLine } from "../../session/commands/output.ts";
import type { Session } from "../../session/commands/session.ts";
import { readStored } from "../../session/commands/stored.ts";
import { Folders } from "../../session/folders.ts";
import type { Phrase } from "../../util/phrase.ts";
import { formatFullReceipt } from "../../views/receipt.ts";
import { receiptToMarkdown } from "../../views/receipt-markdown.ts";
import { readReceipt } from "./api.ts";
import { computeReceipt } from "./receipt.ts";

export async function showReceipt({ conversation, prompter, workspace, language }: Session): Promise<void> {
  await conversation.recovered;
  const receipt = await readReceipt(conversation.agent, "all");
  prompter.say(workspace.mask(formatFullReceipt(receipt, language)), "plain");
}

/** Prints a stored conversation's receipt. It takes no lock, so the conversation may be open elsewhere. */
export async function printReceipt(invocation: Invocation): Promise<number> {
  const { language, flags } = invocation;
  const warn = (phrase: Phrase): void => printError(phrase[language]);
  const { settings, events } = await readStored(invocation);
  const isPrivate = (path: string): boolean => findPathGuard(path, settings) !== undefined;
  const folders = new Folders(settings, { isPrivate, warn, onlyLists: true });
  try {
    const receipt = await computeReceipt(events, folders, "all");
    printLine(flags.has("json") ? JSON.stringify(receipt) : receiptToMarkdown(receipt, language));
    return 0;
  } finally {
    await folders.close();
  }
}
