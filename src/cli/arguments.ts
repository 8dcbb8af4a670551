import { parseArgs } from "node:util";
import { distance } from "fastest-levenshtein";
import type { ConversationChoice } from "../agent/workspace.ts";
import { lookUp } from "../core/text.ts";
import { cli } from "../i18n/cli.ts";
import { type Language, languageOf, type Phrase, UserError } from "../i18n/phrase.ts";
import type { Options } from "../settings/settings.ts";
import { type ServerCommand, serverCommandIn } from "./server-arguments.ts";

/** Each command, with the most words that may follow it. */
const COMMANDS = {
  demo: 0,
  doctor: 0,
  models: 0,
  workflow: Infinity,
  sessions: 0,
  trace: 1,
  undo: 0,
  redo: 0,
  trust: 0,
  acp: 0,
};
/** These came after the first release, and must not take what were messages: only such words may follow each, one a line. */
const LATER_COMMANDS = {
  completions: /^(bash|zsh|fish|sh|nu|pwsh|powershell)?$/,
  export: /^([\da-f]+)?$/i,
  diff: /^([\da-f]+)?$/i,
  why: /^.+[:：]\d+(:\d+)?:?$/,
};
export type Command = keyof typeof COMMANDS | keyof typeof LATER_COMMANDS | "mcp";
export const COMMAND_NAMES = [...Object.keys({ ...COMMANDS, ...LATER_COMMANDS }), "mcp"];

export const OPTIONS = {
  print: { type: "boolean", short: "p" },
  json: { type: "boolean" },
  plain: { type: "boolean" },
  workspace: { type: "string", short: "w" },
  "add-dir": { type: "string", multiple: true },
  model: { type: "string", short: "m" },
  "base-url": { type: "string" },
  mode: { type: "string" },
  allow: { type: "string", multiple: true },
  "max-steps": { type: "string" },
  continue: { type: "boolean", short: "c" },
  resume: { type: "string" },
  fork: { type: "boolean" },
  config: { type: "string" },
  trust: { type: "boolean" },
  lang: { type: "string" },
  "dry-run": { type: "boolean" },
  "files-only": { type: "boolean" },
  "conversation-only": { type: "boolean" },
  search: { type: "string" },
  html: { type: "string" },
  otlp: { type: "string" },
  setup: { type: "boolean" },
  help: { type: "boolean", short: "h" },
  version: { type: "boolean", short: "v" },
} as const;

type Flags = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>["values"];

export interface Invocation {
  command?: Command;
  /** The prompt, or what follows the command. */
  text: string;
  flags: Flags;
  servers?: ServerCommand;
  options: Options;
  choice: ConversationChoice;
  language: Language;
}

/** Known before anything is checked, so that a usage error is in the right language too. */
export function languageIn(argv: string[]): Language {
  const { lang } = parseArgs({ args: shieldProse(argv), options: OPTIONS, strict: false }).values;
  return languageNamed(String(lang)) ?? languageOf(process.env);
}

const languageNamed = (name: string): Language | undefined =>
  /^(en|zh)([_-].*)?$/.exec(name.toLowerCase())?.[1] as Language | undefined;

/** A prompt may start with a dash, as a list does. No option holds a space. */
const shieldProse = (argv: string[]): string[] => argv.map((arg) => (/^-[^=]*\s/.test(arg) ? ` ${arg}` : arg));

const wrong = (phrase: Phrase): UserError => new UserError(phrase, 2);

export function readArguments(argv: string[]): Invocation {
  const servers = serverCommandIn(argv, OPTIONS);
  if (servers) return { ...readArguments(servers.general), command: "mcp", servers };
  const args = shieldProse(argv);
  for (const token of parseArgs({ args, options: OPTIONS, strict: false, tokens: true }).tokens) {
    if (token.kind !== "option") continue;
    const { name, rawName, value, inlineValue } = token;
    const type = Object.hasOwn(OPTIONS, name) ? OPTIONS[name as keyof typeof OPTIONS].type : undefined;
    if (!type)
      throw wrong(
        cli.unknownOption(
          rawName,
          Object.keys(OPTIONS).find((known) => name.length > 2 && distance(known, name) <= 2),
        ),
      );
    if (type === "boolean" && value !== undefined) throw wrong(cli.takesNoValue(rawName));
    if (type === "string" && (!value?.trim() || (!inlineValue && value.startsWith("-"))))
      throw wrong(cli.needsValue(rawName));
  }
  const {
    values: flags,
    positionals,
    tokens,
  } = parseArgs({ args, options: OPTIONS, allowPositionals: true, tokens: true });
  // Whatever follows -p or -- is the prompt, even the name of a command.
  const first = tokens.find((token) => token.kind !== "option" || token.name === "print");
  const word = first?.kind === "positional" ? first.value : "";
  const isCommand =
    Object.hasOwn(COMMANDS, word) || lookUp(LATER_COMMANDS, word)?.test(positionals.slice(1).join("\n"));
  const command = isCommand ? (positionals.shift() as Command) : undefined;
  if (!command && !flags.print && positionals.length === 1) {
    if (word === "help") flags.help = true;
    const near = Object.keys(COMMANDS).find(
      (name) => word.length > 4 && distance(name, word) <= (word.length > 5 ? 2 : 1),
    );
    if (near) throw wrong(cli.unknownCommand(word, near));
  }
  const [, named = ""] = positionals;
  if (word === "why" && !command && positionals.length === 2 && /^\S*(\/|\w\.\w)\S*$/.test(named))
    throw wrong(cli.whyNeedsLine(named));
  const { workspace, model, mode, allow, config, trust, fork, resume, "max-steps": steps, "base-url": baseUrl } = flags;
  if (command && positionals.length > (lookUp(COMMANDS, command) ?? Infinity)) throw wrong(cli.extraWords(command));
  if (steps !== undefined && !/^[1-9]\d*$/.test(steps)) throw wrong(cli.badSteps(steps));
  if (flags.lang && !languageNamed(flags.lang)) throw wrong(cli.badLanguage(flags.lang));
  if (fork && !flags.continue && !resume) throw wrong(cli.forkAlone);
  if ((flags.html || flags.otlp) && command !== "trace") throw wrong(cli.traceOnly);
  if (flags.setup && command !== "acp") throw wrong(cli.acpOnly);
  if (flags.search && command !== "sessions") throw wrong(cli.sessionsOnly);
  const parts = [flags["files-only"], flags["conversation-only"]].filter(Boolean).length;
  if (parts > (command === "undo" ? 1 : 0) || (flags["dry-run"] && command !== "undo" && command !== "redo"))
    throw wrong(cli.undoOnly);
  if (flags.json && (flags.plain || (command && command !== "workflow" && command !== "demo")))
    throw wrong(cli.jsonOnly);
  return {
    command,
    text: positionals.join(" ").trim(),
    flags,
    options: {
      workspace,
      addedFolders: flags["add-dir"],
      model,
      baseUrl,
      mode,
      allow,
      config,
      trust,
      maxSteps: steps === undefined ? undefined : Number(steps),
    },
    choice: { id: resume, newest: flags.continue, fork },
    language: languageIn(argv),
  };
}
