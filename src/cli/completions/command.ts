import type { CliCommand, Invocation } from "../../session/commands/cli-command.ts";
import { printLine } from "../../session/commands/output.ts";
import { UserError } from "../../util/phrase.ts";
import { lookUp } from "../../util/text.ts";
import { texts } from "../texts.ts";
import { bashScript } from "./bash.ts";
import { fishScript } from "./fish.ts";
import { vocabularyOf } from "./vocabulary.ts";
import { zshScript } from "./zsh.ts";

const SCRIPTS = { bash: bashScript, zsh: zshScript, fish: fishScript };

export function printCompletions({ text, language }: Invocation, commands: CliCommand[]): number {
  const scriptFor = lookUp(SCRIPTS, text);
  if (!scriptFor) throw new UserError(texts.whichShell, 2);
  printLine(scriptFor(vocabularyOf(commands, language)));
  return 0;
}
