import type { Options } from "../../settings/settings.ts";
import type { Language, Phrase } from "../../util/phrase.ts";
import type { ConversationChoice } from "../conversation-log.ts";
import type { Session } from "./session.ts";

/** An option of the command line. Two commands may share a name only if both or neither take a value. */
export interface CliOption {
  name: string;
  short?: string;
  description: Phrase;
  /** The placeholder for the option's value in the help. Absent if the option takes no value. */
  value?: Phrase;
  /** What Tab offers for the value. */
  completes?: "file" | "folder" | readonly string[];
  repeats?: true;
  /** Returns an error message if the value is invalid. */
  check?(value: string, flags: Flags): Phrase | undefined;
  /** The name of an option that cannot be given together with this one. */
  excludes?: string;
}

/** The words that follow a command's name. */
export interface Operands {
  usage: Phrase;
  min?: number;
  max: number;
  /** What Tab offers for the first word. */
  choices?: readonly string[];
  /** Whether the arguments after these words belong to another program, so that they are not parsed. */
  endsParsing?(operands: string[]): boolean;
}

/** An exit code, or "demo" if a new user has chosen to watch the demo. */
export type CliResult = number | "demo";

/** Work that a front end does in place of the first message. */
export type Task = (session: Session) => Promise<void>;

/** One `reins NAME` command. Its parsing, `--help` and Tab completion all come from this. */
export interface CliCommand {
  name: string;
  description: Phrase;
  operands?: Operands;
  /** Every other option is refused, apart from `--help`, `--version` and `--lang`. */
  options: readonly CliOption[];
  /** The subcommands. Each name includes the parent command's name, as in "mcp add". */
  subcommands?: readonly CliCommand[];
  /** `runInChat` opens the front end that suits the flags and the terminal. */
  run(invocation: Invocation, runInChat: (task: Task) => Promise<CliResult>): Promise<CliResult>;
}

/** The options that were given, by their long names. */
export class Flags {
  readonly #values = new Map<string, string[]>();

  add(name: string, value: string): void {
    this.#values.set(name, [...this.getAll(name), value]);
  }

  has(name: string): boolean {
    return this.#values.has(name);
  }

  /** The last value, if the option was repeated. */
  get(name: string): string | undefined {
    return this.getAll(name).at(-1);
  }

  getAll(name: string): string[] {
    return this.#values.get(name) ?? [];
  }
}

/** A command line that has been parsed and checked. */
export interface Invocation {
  command: CliCommand;
  operands: string[];
  /** The operands as one text. */
  text: string;
  flags: Flags;
  options: Options;
  choice: ConversationChoice;
  language: Language;
}
