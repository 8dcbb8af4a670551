import { isDeepStrictEqual } from "node:util";
import { quoteAlways, quoteWord } from "../util/shell-words.ts";
import { parseCommandLine, type SimpleCommand } from "./command-line.ts";
import { flagsOf } from "./flags.ts";
import { addressIn, isHostRule } from "./hosts.ts";
import { PROGRAMS } from "./programs.ts";
import { programOf } from "./wrappers.ts";

/** The suffix of a rule that allows only this exact command, with no further arguments. */
const EXACT = " $";
/** The prefix of a rule that covers every spelling of one kind of command. */
const LIKE = "like:";

/** The prefix of a deny rule in which `*` stands for any text. Only Claude Code's settings have such rules. */
const PATTERN = "pattern:";

type Words = Pick<SimpleCommand, "words" | "globs">;

export const toolRule = (name: string): string => `tool:${name}`;

export const patternRule = (pattern: string): string => PATTERN + pattern;

/**
 * Matches text against a pattern in which `*` stands for any text. There is no backtracking, so no pattern can be slow.
 */
export function matchesWildcards(pattern: string, text: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const piece of rest) {
    const found = text.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return text.length - last.length >= position && text.endsWith(last);
}

/** A rule and a command may be quoted and spaced differently, and still mean the same. */
const simplify = (text: string): string => text.replace(/['"]/g, "").replace(/\s+/g, " ").trim();

/** Whether a pattern rule matches a command line. A final ` *` also matches a command with no arguments. */
export function forbidsLine(rule: string, line: string): boolean {
  if (!rule.startsWith(PATTERN)) return false;
  const pattern = simplify(rule.slice(PATTERN.length));
  const text = simplify(line);
  return [pattern, pattern.replace(/ \*$/, "")].some((form) => matchesWildcards(form, text));
}

export const isExact = (rule: string): boolean => rule.endsWith(EXACT);

export const likeRule = (words: string[]): string => LIKE + formatWords({ words, globs: [] });

export const exactRule = (command: Words): string => formatWords(command) + EXACT;

/** Normalizes a rule that a person typed. Returns undefined if it is not a valid rule. */
export function tidyRule(typed: string): string | undefined {
  const rule = typed.trim().replace(/^(tool|host|like): */i, (prefix) => prefix.trim().toLowerCase());
  if (rule.startsWith("tool:")) return /^tool:[\w-]+$/.test(rule) ? rule : undefined;
  if (isHostRule(rule)) return addressIn(rule) && rule;
  const command = parseRule(rule);
  if (!command || /[\s:]\*$|^\*$/.test(rule)) return undefined;
  if (!rule.startsWith(LIKE)) return rule;
  return isExact(rule) ? undefined : likeRule(command.words);
}

/** Whether a prefix rule or an exact rule allows the command. */
export function covers(rule: string, { words, globs }: Words): boolean {
  const leading = rule.startsWith(LIKE) ? undefined : parseRule(rule);
  if (!leading || (isExact(rule) && leading.words.length !== words.length)) return false;
  return leading.words.every((word, i) => word === words[i] && leading.globs[i] === globs[i]);
}

/**
 * Deny rules match broadly: the program may be given by any path, and other words may come between the rule's words.
 */
export function forbids(rule: string, words: string[]): boolean {
  if (rule.startsWith(PATTERN))
    return [words, [programOf(words), ...words.slice(1)]].some((each) => forbidsLine(rule, each.join(" ")));
  const leading = parseRule(rule)?.words;
  if (!leading || programOf(leading) !== programOf(words)) return false;
  const [, first] = leading;
  if (first !== undefined && !first.startsWith("-") && !mayBeSubcommand(first, words)) return false;
  let position = 0;
  return leading.slice(1).every((word) => {
    position = words.indexOf(word, position + 1);
    return position > 0;
  });
}

/** Returns false only if the program is known to have subcommands and the subcommand is certainly a different word. */
function mayBeSubcommand(wanted: string, [typed = "", ...args]: string[]): boolean {
  const program = PROGRAMS.get(programOf([typed]));
  if (Object.keys(program?.subcommands ?? {}).length === 0) return true;
  const flags = flagsOf(program ?? {});
  const mayBeValue = (before = ""): boolean => /^-[^=]*$/.test(before) && flags.get(before) !== "";
  const surely = args.findIndex((word, i) => !/^[-+]/.test(word) && !mayBeValue(args[i - 1]));
  // After these words, a later word selects the action, as in `npm run deploy` and `docker image push`.
  if (surely < 0 || /^(run|run-script|exec|workspaces?|npm|image|container|compose)$/.test(args[surely] ?? ""))
    return true;
  return args.slice(0, surely + 1).includes(wanted);
}

/**
 * Parses a rule's command. Returns undefined if the rule is not one simple, literal command. Only an exact rule may
 * hold a glob.
 */
function parseRule(rule: string): Words | undefined {
  const text = rule.slice(rule.startsWith(LIKE) ? LIKE.length : 0, isExact(rule) ? -EXACT.length : undefined);
  const { commands, plain } = parseCommandLine(text);
  const [command, ...others] = commands;
  if (!plain || !command?.literal || others.length > 0) return undefined;
  const { words, globs, redirects, assignments, input } = command;
  const extra = redirects || assignments.length > 0 || input.length > 0 || (!isExact(rule) && globs.some(Boolean));
  return extra ? undefined : { words, globs };
}

function formatWords({ words, globs }: Words): string {
  const spell = (quoted: (word: string) => string): string =>
    words.map((word, i) => globs[i] ?? quoted(word)).join(" ");
  const plain = spell(quoteWord);
  // Check that the words keep their meaning without quotes. Some would be parsed as a keyword, an assignment or another
  // kind of rule.
  const holds = isDeepStrictEqual(parseRule(plain + EXACT)?.words, words) && !/^(tool|host|like):/i.test(plain);
  return holds ? plain : spell(quoteAlways);
}
