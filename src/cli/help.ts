import type { CliCommand, CliOption } from "../session/commands/cli-command.ts";
import type { Language } from "../util/phrase.ts";
import { alignColumns } from "../views/columns.ts";
import { ROOT, withCommonOptions } from "./table.ts";
import { spellCommand, texts } from "./texts.ts";

/** A command's `--help`: its usage, its subcommands and the options that it takes. */
export function formatHelp(command: CliCommand, language: Language): string {
  const { subcommands = [] } = command;
  const table = (title: string, rows: [string, string][]): string =>
    [title, ...alignColumns(rows).map((line) => `  ${line}`)].join("\n");
  const usages = [command, ...subcommands].map((each): [string, string] => [
    `${spellCommand(each)} ${each.operands?.usage[language] ?? ""}`.trim(),
    each.description[language],
  ]);
  const options = withCommonOptions(command).options.map((option): [string, string] => [
    spellOption(option, language),
    option.description[language],
  ]);
  const parts = [
    command === ROOT && texts.tagline[language],
    table(texts.usage[language], usages),
    table(texts.options[language], options),
    subcommands.length > 0 && texts.ownHelp(spellCommand(command))[language],
    command === ROOT && texts.footer[language],
  ];
  return parts.filter(Boolean).join("\n\n");
}

function spellOption({ name, short, value }: CliOption, language: Language): string {
  const names = short ? `-${short}, --${name}` : `--${name}`;
  return value ? `${names} ${value[language]}` : names;
}
