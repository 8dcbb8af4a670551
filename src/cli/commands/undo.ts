import type { Conversation } from "../../agent/conversation.ts";
import { Workspace } from "../../agent/workspace.ts";
import { oneLine } from "../../i18n/format.ts";
import type { Language } from "../../i18n/phrase.ts";
import { stored } from "../../i18n/stored.ts";
import { loadSettings } from "../../settings/settings.ts";
import { reversalLines } from "../../views/reversal.ts";
import type { Invocation } from "../arguments.ts";
import { printError, printLine } from "../output.ts";

export async function undoOrRedo({ command, options, choice, language }: Invocation): Promise<number> {
  const workspace = new Workspace(await loadSettings(options), (phrase) => printError(phrase[language]));
  try {
    const conversation = workspace.open({ id: choice.id, newest: true });
    return await reverseTurn(conversation, command === "undo" ? "undo" : "redo", language);
  } finally {
    await workspace.close();
  }
}

/** Says what was restored, and gives the exit code. */
export async function reverseTurn(
  conversation: Conversation,
  way: "undo" | "redo",
  language: Language,
): Promise<number> {
  const headline = way === "undo" ? stored.undone : stored.redone;
  const reversal = await conversation[way]();
  printLine(headline(oneLine(reversal.message, 60), reversal.files.length)[language]);
  for (const line of reversalLines(reversal, language)) printLine(line);
  return reversal.kept.length > 0 || reversal.uncovered ? 1 : 0;
}
