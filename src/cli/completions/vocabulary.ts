import type { CliCommand, CliOption } from "../../session/commands/cli-command.ts";
import type { Language } from "../../util/phrase.ts";

export interface OptionWord {
  name: string;
  short?: string;
  note: string;
  repeats: boolean;
  takes: "nothing" | "choice" | "folder" | "file" | "text";
  choices: readonly string[];
}

export interface CommandWords {
  /** The command's name. Empty for `reins` itself. */
  name: string;
  /** The words that may follow this command: its subcommands, or the choices for its first operand. */
  next: { word: string; note: string }[];
  options: OptionWord[];
}

export interface Vocabulary {
  commands: CommandWords[];
  /** The options of all commands, each once. */
  options: OptionWord[];
}

/** Converts the table of commands to the data from which the shell completion scripts are generated. */
export function vocabularyOf(table: CliCommand[], language: Language): Vocabulary {
  const commands = table.map(({ name, subcommands = [], operands, options }) => ({
    name,
    next: [
      ...subcommands.map((each) => ({ word: each.name.slice(name.length).trim(), note: each.description[language] })),
      ...(operands?.choices ?? []).map((word) => ({ word, note: "" })),
    ],
    options: options.map((option) => describeOption(option, language)),
  }));
  const byName = new Map(commands.flatMap(({ options }) => options).map((option) => [option.name, option]));
  return { commands, options: [...byName.values()] };
}

function describeOption(option: CliOption, language: Language): OptionWord {
  const { name, short, description, repeats = false, value, completes = "text" } = option;
  const common = { name, short, note: description[language], repeats };
  if (!value) return { ...common, takes: "nothing", choices: [] };
  if (typeof completes === "string") return { ...common, takes: completes, choices: [] };
  return { ...common, takes: "choice", choices: completes };
}

export const spellingsOf = ({ name, short }: OptionWord): string[] =>
  short ? [`-${short}`, `--${name}`] : [`--${name}`];

/** A `case` pattern that matches the options that take a value. */
export const patternForValueOptions = ({ options }: Vocabulary): string =>
  options
    .filter(({ takes }) => takes !== "nothing")
    .flatMap(spellingsOf)
    .join("|");

/** The commands with the longest names first, so that "mcp add" is tried before "mcp". */
export const longestFirst = ({ commands }: Vocabulary): CommandWords[] =>
  commands.toSorted((a, b) => b.name.length - a.name.length);
