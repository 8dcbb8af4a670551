import { Agent } from "../../agent/agent.ts";
import { redo, undo } from "../../agent/undo.ts";
import { oneLine } from "../../i18n/format.ts";
import type { Language } from "../../i18n/phrase.ts";
import { stored } from "../../i18n/stored.ts";
import { loadSettings } from "../../settings/settings.ts";
import { reversalLines } from "../../views/reversal.ts";
import type { Invocation } from "../arguments.ts";
import { printError, printLine } from "../output.ts";

export async function undoOrRedo({ command, options, choice, language }: Invocation): Promise<number> {
  const agent = new Agent(await loadSettings(options), { warn: (phrase) => printError(phrase[language]) });
  try {
    agent.open({ id: choice.id, newest: true });
    return await reverseTurn(agent, command === "undo" ? "undo" : "redo", language);
  } finally {
    await agent.close();
  }
}

/** Says what was restored, and gives the exit code. */
export async function reverseTurn(agent: Agent, way: "undo" | "redo", language: Language): Promise<number> {
  const [reverse, headline] = way === "undo" ? [undo, stored.undone] : [redo, stored.redone];
  const reversal = await reverse(agent);
  printLine(headline(oneLine(reversal.message, 60), reversal.files.length)[language]);
  for (const line of reversalLines(reversal, language)) printLine(line);
  return reversal.kept.length > 0 || reversal.uncovered ? 1 : 0;
}
