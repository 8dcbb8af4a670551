import { Agent } from "../agent/agent.ts";
import { redo, undo } from "../agent/undo.ts";
import { loadSettings } from "../settings/settings.ts";
import { oneLine } from "../views/format.ts";
import { reversalLines } from "../views/reversal.ts";
import { stored } from "../words/stored.ts";
import type { Invocation } from "./arguments.ts";
import { complain, say } from "./output.ts";

export async function undoOrRedo({ command, options, choice, language }: Invocation): Promise<number> {
  const agent = new Agent(await loadSettings(options), { warn: (phrase) => complain(phrase[language]) });
  try {
    agent.open({ id: choice.id, newest: true });
    const [reverse, headline] = command === "undo" ? [undo, stored.undone] : [redo, stored.redone];
    const reversal = await reverse(agent);
    say(
      [
        headline(oneLine(reversal.message, 60), reversal.files.length)[language],
        ...reversalLines(reversal, language),
      ].join("\n"),
    );
    return reversal.kept.length > 0 || reversal.uncovered ? 1 : 0;
  } finally {
    await agent.close();
  }
}
