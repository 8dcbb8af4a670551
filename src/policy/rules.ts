import { parseCommandLine } from "./command-line.ts";
import { isInterpreter, isWrapper, programOf } from "./wrappers.ts";

/** Subcommands that only lead to the word that says what runs, as in `npm run build`. */
const LEADING_SUBCOMMANDS = ["run", "run-script", "exec", "dlx", "x", "compose"];
/** Ends a rule that covers one exact command and no longer one. */
const EXACT = " $";

export const toolRule = (name: string): string => `tool:${name}`;

/** A rule's words, or undefined if it is not one simple, literal command. */
export function wordsOf(rule: string): string[] | undefined {
  const { commands, plain } = parseCommandLine(rule.endsWith(EXACT) ? rule.slice(0, -EXACT.length) : rule);
  const [command, ...others] = commands;
  return plain && command?.literal && !command.redirects && others.length === 0 ? command.words : undefined;
}

export function covers(rule: string, words: string[]): boolean {
  const leading = wordsOf(rule);
  if (!leading || (rule.endsWith(EXACT) && leading.length !== words.length)) return false;
  return leading.every((word, i) => word === words[i]);
}

/** A deny rule errs the other way: any path to the program counts, as do options between its words. */
export function forbids(rule: string, words: string[]): boolean {
  const leading = wordsOf(rule);
  if (!leading || programOf(leading) !== programOf(words)) return false;
  let position = 0;
  return leading.slice(1).every((word) => {
    position = words.indexOf(word, position + 1);
    return position > 0;
  });
}

/** The narrowest useful rule: program and subcommand, or the exact command where the arguments decide what runs. */
export function ruleFor(words: string[]): string {
  const program = programOf(words);
  const isName = (word = ""): boolean => /^[a-z][\w:-]*$/i.test(word);
  const length = LEADING_SUBCOMMANDS.includes(words[1] ?? "") ? 3 : 2;
  const named =
    words.length >= length &&
    words.slice(1, length).every(isName) &&
    !isInterpreter(programOf(words.slice(length - 1)));
  const open = named && !isInterpreter(program) && !isWrapper(program);
  return (open ? words.slice(0, length) : words).map(quote).join(" ") + (open ? "" : EXACT);
}

const quote = (word: string): string =>
  /^[\p{L}\p{N}_@%+:,./-][\p{L}\p{N}_@%+=:,./-]*$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
