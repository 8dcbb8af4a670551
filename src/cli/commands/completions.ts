import { lookUp } from "../../core/text.ts";
import { printLine } from "../../frontends/output.ts";
import { cli } from "../../i18n/cli.ts";
import { UserError } from "../../i18n/phrase.ts";
import type { Invocation } from "../arguments.ts";
import { bashScript } from "../completions/bash.ts";
import { fishScript } from "../completions/fish.ts";
import { type SHELLS, type Vocabulary, vocabularyIn } from "../completions/vocabulary.ts";
import { zshScript } from "../completions/zsh.ts";

const SCRIPTS: Record<(typeof SHELLS)[number], (vocabulary: Vocabulary) => string> = {
  bash: bashScript,
  zsh: zshScript,
  fish: fishScript,
};

export async function completions({ text, language }: Invocation): Promise<number> {
  const scriptFor = lookUp(SCRIPTS, text);
  if (!scriptFor) throw new UserError(cli.whichShell, 2);
  printLine(scriptFor(vocabularyIn(language)));
  return 0;
}
