import type { Agent } from "../../agent/agent.ts";
import { attachmentsIn } from "../../agent/attachments.ts";
import { cli } from "../../i18n/cli.ts";
import { type Phrase, phraseOf } from "../../i18n/phrase.ts";
import type { Settings } from "../../settings/settings.ts";
import type { Invocation } from "../arguments.ts";
import { reverseTurn } from "../commands/undo.ts";
import { printError, printLine } from "../output.ts";
import { conclude, withAgent } from "./headless.ts";
import { readLines } from "./lines.ts";

/** One line is one message, and an approval is answered by the next line. The exit code is the last turn's. */
export function plain(invocation: Invocation, settings: Settings): Promise<number> {
  const { language } = invocation;
  const lines = readLines(settings.workspace, language);
  const warn = (phrase: Phrase): void => printError(phrase[language]);

  const converse = async (agent: Agent): Promise<number> => {
    printLine(cli.plainWelcome(agent.requireModels().main.name, settings.workspace)[language]);
    agent.events.listen((event) => {
      if (event.type === "reply" && event.text.trim()) printLine(event.text.trim());
      if (event.type === "result" && event.diff) printLine(event.diff.trimEnd());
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
