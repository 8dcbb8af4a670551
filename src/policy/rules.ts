import { isDeepStrictEqual } from "node:util";
import { parseCommandLine } from "./command-line.ts";
import { isInterpreter, isWrapper, programOf } from "./wrappers.ts";

/** Subcommands that only lead to the word that says what runs, as in `npm run build`. */
const LEADING_SUBCOMMANDS = ["run", "run-script", "exec", "dlx", "x", "compose", "tool"];
/** Their first argument is a file or text, however much it looks like a subcommand. */
const WITHOUT_SUBCOMMANDS =
  /^(cat|head|tail|less|ls|grep|rg|echo|printf|touch|mkdir|rmdir|rm|mv|cp|ln|tee|tar|chmod|chown|curl|wget|scp|rsync|kill|pkill|export)$/;
/** One more word turns these from looking into destroying, as in `git stash clear`. */
const TWO_FACED = /^git (branch|tag|stash|remote|config|checkout|restore|reflog|worktree|submodule)$/;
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
  const isName = (word: string): boolean => /^[a-z][\w:-]*$/i.test(word);
  const runsAnother = (word: string): boolean => isInterpreter(programOf([word])) || isWrapper(programOf([word]));
  let length = 2;
  while (LEADING_SUBCOMMANDS.includes(words[length - 1] ?? "")) length++;
  const leading = words.slice(0, length);
  const open =
    leading.length === length &&
    leading.slice(1).every(isName) &&
    !runsAnother(words[0] ?? "") &&
    !(length > 2 && runsAnother(words[length - 1] ?? "")) &&
    !TWO_FACED.test(`${programOf(words)} ${words[1]}`) &&
    !WITHOUT_SUBCOMMANDS.test(programOf(words));
  const kept = open ? leading : words;
  const plain = kept.map(quote).join(" ");
  // Unquoted, some words would read as a keyword or an assignment.
  const rule = isDeepStrictEqual(wordsOf(plain), kept) ? plain : kept.map(inQuotes).join(" ");
  return open ? rule : rule + EXACT;
}

const inQuotes = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

const quote = (word: string): string =>
  /^[\p{L}\p{N}_@%+:,./-][\p{L}\p{N}_@%+=:,./-]*$/u.test(word) ? word : inQuotes(word);
