import { MODES } from "../../core/events.ts";
import { lookUp } from "../../core/text.ts";
import { cli } from "../../i18n/cli.ts";
import type { Language } from "../../i18n/phrase.ts";
import { COMMAND_NAMES, OPTIONS } from "../arguments.ts";

export const SHELLS = ["bash", "zsh", "fish"] as const;

interface CommandWord {
  name: string;
  note: string;
  /** What may follow it, where that is one of a few words. */
  choices: readonly string[];
}

export interface OptionWord extends CommandWord {
  short?: string;
  repeats: boolean;
  takes: "nothing" | "choice" | "folder" | "file" | "text";
}

export interface Vocabulary {
  commands: CommandWord[];
  options: OptionWord[];
}

const CHOICES: Record<string, readonly string[]> = { "--mode": MODES, "--lang": ["en", "zh"], completions: SHELLS };

/** The names come from the parser's tables and the notes from `--help`, so that nothing is listed twice. */
export function vocabularyIn(language: Language): Vocabulary {
  const wordFor = (name: string, typed: string): CommandWord => ({
    name,
    note: noteOn(typed, cli.help[language]),
    choices: lookUp(CHOICES, typed) ?? [],
  });
  return {
    commands: COMMAND_NAMES.map((name) => wordFor(name, name)),
    options: Object.entries(OPTIONS).map(([name, option]) => ({
      ...wordFor(name, `--${name}`),
      short: "short" in option ? option.short : undefined,
      repeats: "multiple" in option,
      takes: option.type === "boolean" ? "nothing" : kindOfValue(`--${name}`),
    })),
  };
}

function noteOn(typed: string, help: string): string {
  const rows = Array.from(help.matchAll(/^ {2}(\S.*?) {2,}(\S.*)$/gm));
  return rows.find(([, usage = ""]) => usage.split(/[ ,]+/).includes(typed))?.[2] ?? "";
}

function kindOfValue(option: string): OptionWord["takes"] {
  if (Object.hasOwn(CHOICES, option)) return "choice";
  if (cli.help.en.includes(`${option} DIR`)) return "folder";
  return cli.help.en.includes(`${option} FILE`) ? "file" : "text";
}
