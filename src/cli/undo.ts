import { Agent } from "../agent/agent.ts";
import { redo, undo } from "../agent/undo.ts";
import { loadSettings } from "../settings/settings.ts";
import { reversalLines } from "../views/reversal.ts";
import { oneLine } from "../words/format.ts";
import type { Language } from "../words/phrase.ts";
import { stored } from "../words/stored.ts";
import type { Invocation } from "./arguments.ts";
import { complain, say } from "./output.ts";

export async function undoOrRedo({ command, options, choice, language }: Invocation): Promise<number> {
  const agent = new Agent(await loadSettings(options), { warn: (phrase) => complain(phrase[language]) });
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
  say(headline(oneLine(reversal.message, 60), reversal.files.length)[language]);
  for (const line of reversalLines(reversal, language)) say(line);
  return reversal.kept.length > 0 || reversal.uncovered ? 1 : 0;
}
