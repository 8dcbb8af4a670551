import type { Conversation } from "../../agent/conversation.ts";
import type { Workspace } from "../../agent/workspace.ts";
import type { Invocation } from "../../cli/arguments.ts";
import { unwrapped } from "../../core/events.ts";
import { cli } from "../../i18n/cli.ts";
import { type Phrase, phraseOf } from "../../i18n/phrase.ts";
import type { Settings } from "../../settings/settings.ts";
import { printError, printLine } from "../output.ts";
import { conclude, withConversation } from "../print/headless.ts";
import { sendTyped } from "../print/send.ts";
import { lineCommandIn } from "./line-commands.ts";
import { readLines } from "./lines.ts";

/** One line is one message, and an approval is answered by the next line. The exit code is the last turn's. */
export function plain(invocation: Invocation, settings: Settings): Promise<number> {
  const { language } = invocation;
  const lines = readLines(language);
  const warn = (phrase: Phrase): void => printError(phrase[language]);

  const converse = async (conversation: Conversation, workspace: Workspace): Promise<number> => {
    printLine(cli.plainWelcome(conversation.requireModel().name, settings.workspace)[language]);
    conversation.events.listen((event) => {
      if (event.type === "reply" && event.text.trim()) printLine(event.text.trim());
      const step = unwrapped(event);
      if (step.type === "result" && step.diff) printLine(step.diff.trimEnd());
    });
    let exitCode = 0;
    for (let text = invocation.text || (await lines.next()); text !== undefined; text = await lines.next()) {
      if (text.startsWith("/")) await workspace.refreshSkills();
      const isSkill = workspace.skillCalledBy(text) && !/^\/(undo|redo)( files| conversation)?$/.test(text);
      const command = isSkill ? undefined : lineCommandIn(text);
      if (command) {
        await command({ workspace, conversation, language }).then(printLine, (error: unknown) => warn(phraseOf(error)));
      } else if (!isSkill && /^\/(?!review$)[a-z]+$/.test(text)) {
        warn(cli.plainCommands);
      } else if (text) {
        const attachments = await workspace.attach(text);
        // A mistyped prompt of a server must not end the conversation.
        const turn = await sendTyped({ text, attachments }, { workspace, conversation, language }).catch(
          (error: unknown) => warn(phraseOf(error)),
        );
        exitCode = turn ? conclude(turn, conversation, language) : 1;
      }
    }
    return exitCode;
  };
  return withConversation(invocation, settings, converse, lines.approve);
}
