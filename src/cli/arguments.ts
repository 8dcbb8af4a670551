import { dirname, extname } from "node:path";
import { type ParseArgsConfig, parseArgs } from "node:util";
import { distance } from "fastest-levenshtein";
import { type CliCommand, type CliOption, Flags, type Invocation } from "../session/commands/cli-command.ts";
import { parseAmount } from "../session/commands/cli-options.ts";
import { startsWithSlash } from "../session/commands/names.ts";
import type { Options } from "../settings/settings.ts";
import { type Language, languageOf, type Phrase, UserError } from "../util/phrase.ts";
import { ALL_COMMANDS, parseLanguage, ROOT, withCommonOptions } from "./table.ts";
import { spellCommand, texts } from "./texts.ts";

const MAX_COMMANDS_NAMED = 5;

interface GivenOption {
  name: string;
  rawName: string;
  value?: string;
  inlineValue?: boolean;
}

/** A command line that has been split, and not yet checked. */
interface Words {
  command: CliCommand;
  operands: string[];
  given: GivenOption[];
  /** True if `-p` or `--` came before the first word. That word then starts a prompt and is not a command's name. */
  isPrompt: boolean;
}

/** The options of all commands. The parser needs them all, because an option may come before the command's name. */
const PARSER_OPTIONS: ParseArgsConfig["options"] = Object.fromEntries(
  ALL_COMMANDS.flatMap((command) => withCommonOptions(command).options).map(({ name, short, value }) => [
    name,
    { type: value ? "string" : "boolean", ...(short && { short }) },
  ]),
);

const usageError = (phrase: Phrase): UserError => new UserError(phrase, 2);

/** Finds the language before the arguments are validated, so that usage errors are translated too. */
export function languageIn(argv: string[]): Language {
  const chosen = split(argv).given.findLast(({ name }) => name === "lang");
  return parseLanguage(chosen?.value ?? "") ?? languageOf(process.env);
}

export function readArguments(argv: string[]): Invocation {
  const words = split(argv);
  const { command, operands } = words;
  const flags = checkOptions(command, words.given);
  // `reins help undo` means `reins undo --help`. A message such as "help me" must be put in quotes.
  if (operands.length > 0 && words.given.some(({ rawName }) => rawName === "help"))
    throw usageError(texts.tooManyWords("reins help", ["help", command.name, ...operands].filter(Boolean).join(" ")));
  if (!flags.has("help") && !flags.has("version")) checkOperands(words);
  const text = operands.join(" ").trimEnd();
  return {
    command,
    operands,
    // Keep a space before a leading slash, because it marks the prompt as a message rather than a slash command.
    text: startsWithSlash(text.trimStart()) ? text : text.trimStart(),
    flags,
    options: settingsOptionsIn(flags),
    choice: { id: flags.get("resume"), newest: flags.has("continue"), fork: flags.has("fork") },
    language: languageIn(argv),
  };
}

/** Splits the command line into options and words. The first word selects a command only if it is the exact name. */
function split(argv: string[]): Words {
  // A prompt may start with a dash, like a list item. An option name never contains a space.
  const args = argv.map((arg) => (/^-[^=]*\s/.test(arg) ? ` ${arg}` : arg));
  const words: Words = { command: ROOT, operands: [], given: [], isPrompt: false };
  for (const token of parseArgs({ args, options: PARSER_OPTIONS, strict: false, tokens: true }).tokens) {
    const isFirst = words.command === ROOT && words.operands.length === 0;
    if (token.kind === "option") words.given.push(token);
    if (token.kind !== "positional") {
      if (isFirst && (token.kind === "option-terminator" || token.name === "print")) words.isPrompt = true;
      continue;
    }
    const word = argv[token.index] ?? "";
    const mayNameCommand = words.operands.length === 0 && !words.isPrompt;
    const name = `${words.command.name} ${word}`.trimStart();
    const subcommand = words.command.subcommands?.find((each) => each.name === name && !/\s/.test(word));
    if (mayNameCommand && subcommand) words.command = subcommand;
    else if (mayNameCommand && isFirst && word === "help") words.given.push({ name: "help", rawName: word });
    else words.operands.push(word);
    if (words.command.operands?.endsParsing?.(words.operands)) {
      words.operands.push(...argv.slice(token.index + 1));
      break;
    }
  }
  return words;
}

function checkOptions(command: CliCommand, given: GivenOption[]): Flags {
  const { options } = withCommonOptions(command);
  const flags = new Flags();
  for (const { name, rawName, value, inlineValue } of given) {
    const option = options.find((each) => each.name === name);
    if (!option) throw usageError(explainUnusedOption(command, options, name, rawName));
    if (!option.value && value !== undefined) throw usageError(texts.takesNoValue(rawName));
    if (option.value && (!value?.trim() || (!inlineValue && value.startsWith("-"))))
      throw usageError(texts.needsValue(rawName, spellCommand(command)));
    flags.add(name, value ?? "");
  }
  for (const { name, check, excludes } of options) {
    if (excludes && flags.has(name) && flags.has(excludes)) throw usageError(texts.conflict(name, excludes));
    for (const value of flags.getAll(name)) {
      const problem = check?.(value, flags);
      if (problem) throw usageError(problem);
    }
  }
  return flags;
}

function explainUnusedOption(command: CliCommand, own: readonly CliOption[], name: string, rawName: string): Phrase {
  const users = ALL_COMMANDS.filter(({ options }) => options.some((option) => option.name === name));
  if (users.length > 0)
    return texts.unusedOption(rawName, spellCommand(command), users.slice(0, MAX_COMMANDS_NAMED).map(spellCommand));
  const near = own.find((option) => name.length > 2 && distance(option.name, name) <= 2);
  return texts.unknownOption(rawName, spellCommand(command), near?.name);
}

function checkOperands({ command, operands, given, isPrompt }: Words): void {
  const { min = 0, max = 0, usage } = command.operands ?? {};
  const spelled = spellCommand(command);
  if (operands.length > max) throw usageError(texts.tooManyWords(spelled, [command.name, ...operands].join(" ")));
  if (usage && operands.length < min) throw usageError(texts.tooFewWords(spelled, usage));
  checkQuotedPatterns(operands, given);
  const [word = ""] = operands;
  if (command !== ROOT || operands.length > 1 || isPrompt || given.some(({ name }) => name === "print")) return;
  const near = ROOT.subcommands?.find(({ name }) => isTypoOf(word, name));
  if (near) throw usageError(texts.unknownCommand(word, near.name));
}

/** The shell turns `--protect test/*` into several paths, and all but the first would become part of the message. */
function checkQuotedPatterns(operands: string[], given: Words["given"]): void {
  for (const { name, rawName, value = "" } of given) {
    if (name !== "protect" && name !== "only") continue;
    const isSibling = (path: string): boolean =>
      value.includes("/")
        ? dirname(path) === dirname(value)
        : extname(value) !== "" && extname(path) === extname(value);
    const stray = operands.find((operand) => !/\s/.test(operand) && isSibling(operand));
    if (stray && operands.length > 1) throw usageError(texts.unquotedPattern(rawName, stray));
  }
}

/** Whether `word` is a misspelled command name. Short words and slash commands never count as misspellings. */
const isTypoOf = (word: string, name: string): boolean =>
  /^[a-z]{5,}$/i.test(word) && distance(name, word) <= (word.length > 5 ? 2 : 1);

function settingsOptionsIn(flags: Flags): Options {
  const maxSteps = flags.get("max-steps");
  // Parses the number given for a limit. The range is checked later, when the settings are loaded.
  const readAmount = (typed?: string): number | undefined =>
    typed === undefined ? undefined : (parseAmount(typed) ?? 0);
  return {
    workspace: flags.get("workspace"),
    addedFolders: flags.getAll("add-dir"),
    model: flags.get("model"),
    baseUrl: flags.get("base-url"),
    mode: flags.get("mode"),
    allow: flags.getAll("allow"),
    config: flags.get("config"),
    worktree: flags.get("worktree"),
    trust: flags.has("trust"),
    until: flags.get("until"),
    protect: flags.getAll("protect"),
    only: flags.getAll("only"),
    maxCost: readAmount(flags.get("max-cost")),
    maxMinutes: readAmount(flags.get("max-minutes")),
    maxSteps: maxSteps === undefined ? undefined : Number(maxSteps),
  };
}
