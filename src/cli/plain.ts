import type { Agent } from "../agent/agent.ts";
import { attachmentsIn } from "../agent/attachments.ts";
import type { Settings } from "../settings/settings.ts";
import { cli } from "../words/cli.ts";
import { type Phrase, phraseOf } from "../words/phrase.ts";
import type { Invocation } from "./arguments.ts";
import { conclude, withAgent } from "./headless.ts";
import { readLines } from "./lines.ts";
import { complain, say } from "./output.ts";
import { reverseTurn } from "./undo.ts";

/** One line is one message, and an approval is answered by the next line. The exit code is the last turn's. */
export function plain(invocation: Invocation, settings: Settings): Promise<number> {
  const { language } = invocation;
  const lines = readLines(settings.workspace, language);
  const warn = (phrase: Phrase): void => complain(phrase[language]);

  const converse = async (agent: Agent): Promise<number> => {
    say(cli.plainWelcome(agent.requireModels().main.name, settings.workspace)[language]);
    agent.events.listen((event) => {
      if (event.type === "reply" && event.text.trim()) say(event.text.trim());
      if (event.type === "result" && event.diff) say(event.diff.trimEnd());
    });
    let exitCode = 0;
    for (let text = invocation.text || (await lines.next()); text !== undefined; text = await lines.next()) {
      const command = /^\/([a-z]+)$/.exec(text)?.[1];
      if (command === "undo" || command === "redo") {
        await reverseTurn(agent, command, language).catch((error: unknown) => warn(phraseOf(error)));
      } else if (command && !agent.workshop.instructions.briefFor(text)) {
        warn(cli.plainCommands);
      } else if (text) {
        const attachments = attachmentsIn(text, agent.workshop, warn);
        exitCode = conclude(await agent.send({ text, attachments }), agent, language);
      }
    }
    return exitCode;
  };
  return withAgent(invocation, settings, converse, lines.approve);
}
