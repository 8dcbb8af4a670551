import { parseCommandLine, type SimpleCommand } from "./command-line.ts";
import { Unusual } from "./flags.ts";
import { classifyCommand } from "./intents.ts";
import { READERS } from "./programs.ts";

const GIT_READERS = /^(status|diff|log|show|blame|grep|ls-files|rev-parse)$/;

/** Whether a command line is known to change no file. */
export function onlyReads(source: string): boolean {
  const { plain, commands } = parseCommandLine(source);
  return plain && commands.every(isReader);
}

function isReader({ words, literal, redirects, assignments }: SimpleCommand): boolean {
  const [program = "", first = ""] = words;
  if (!literal || redirects || assignments.length > 0) return false;
  if (program === "cd") return true;
  const isKnown = Object.hasOwn(READERS, program) || (program === "git" && GIT_READERS.test(first));
  return isKnown && !(classifyCommand(words, () => false) instanceof Unusual);
}
