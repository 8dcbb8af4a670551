import { parseCommandLine, type SimpleCommand } from "./command-line.ts";
import { Unusual } from "./flags.ts";
import { classifyCommand } from "./intents.ts";
import { READERS } from "./programs.ts";

const GIT_READERS = /^(status|diff|log|show|blame|grep|ls-files|rev-parse)$/;
const FILE_MAKERS = /^(echo|printf|touch|mkdir|seq|true)$/;

/** Whether a command line is known to change no file. */
export function onlyReads(source: string): boolean {
  const { plain, commands } = parseCommandLine(source);
  return plain && commands.every(isReader);
}

/** Whether a command line may run code that changes files which the line does not name. */
export function mayRunScripts(source: string): boolean {
  const { plain, commands } = parseCommandLine(source);
  return !plain || !commands.every(changesOnlyNamedFiles);
}

const changesOnlyNamedFiles = (command: SimpleCommand): boolean =>
  (command.literal && FILE_MAKERS.test(command.words[0] ?? "")) || isReader({ ...command, redirects: false });

function isReader({ words, literal, redirects, assignments }: SimpleCommand): boolean {
  const [program = "", first = ""] = words;
  if (!literal || redirects || assignments.length > 0) return false;
  if (program === "cd") return true;
  const isKnown = Object.hasOwn(READERS, program) || (program === "git" && GIT_READERS.test(first));
  return isKnown && !(classifyCommand(words, () => false) instanceof Unusual);
}
