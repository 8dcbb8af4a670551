import { requireSchema } from "../../features/output-schema/index.ts";
import type { Invocation, Task } from "../../session/commands/cli-command.ts";
import { printError, printLine } from "../../session/commands/output.ts";
import type { Tone } from "../../session/commands/prompter.ts";
import type { Outcome } from "../../session/commands/session.ts";
import { submit } from "../../session/commands/submit.ts";
import { TextPrompter } from "../../session/commands/text-prompter.ts";
import type { Settings } from "../../settings/settings.ts";
import { t, UserError } from "../../util/phrase.ts";
import { EXIT_CODES, HeadlessSession } from "../headless/session.ts";
import { readPiped } from "./piped-input.ts";

const NO_PROMPT = t(
  'There is no prompt. Give one: reins -p "your task"',
  '没有提示词。请这样使用：reins -p "你的任务"',
);

/** JSON allows these characters in a string, but printing would remove them. */
const UNPRINTABLE = /[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const escapeInJson = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Runs one task for `-p`. Only the answer, or a command's result, goes to stdout. */
export function print(invocation: Invocation, settings: Settings, task?: Task): Promise<number> {
  const { text, language, command } = invocation;
  const session = new PrintSession(invocation, settings);
  return session.run(async () => {
    if (task) return task(session);
    await session.readSchema();
    // The demo follows a fixed script, so it ignores piped input.
    const piped = command.name === "demo" ? "" : await readPiped((phrase) => printError(phrase[language]));
    if (!text && !piped) throw new UserError(NO_PROMPT, 2);
    return submit(session, { text, piped });
  });
}

class PrintSession extends HeadlessSession {
  readonly frontEnd = "print";
  readonly prompter = new TextPrompter(this.language, (text, tone) => this.#write(text, tone));
  readonly #printsEvents = this.invocation.flags.has("json");
  #checked?: { json?: string };

  async readSchema(): Promise<void> {
    const path = this.invocation.flags.get("output-schema");
    if (path !== undefined) this.#checked = await requireSchema(this.conversation.agent, path);
  }

  override report(outcome: Outcome): void {
    const answer = this.#checked
      ? this.#checked.json?.replace(UNPRINTABLE, escapeInJson)
      : (outcome.answer?.trim() ?? "");
    if (outcome.reason === "done" && !this.#printsEvents && answer !== undefined) printLine(answer);
    super.report(outcome);
  }

  #write(text: string, tone: Tone): void {
    const isProblem = tone === "warning" || tone === "failed";
    // A command that did only part of its work, such as an undo, must not look like a success to a script.
    if (isProblem) this.exitCode = EXIT_CODES.error;
    if (isProblem || tone === "progress" || this.#printsEvents || this.#checked) printError(text);
    else printLine(text);
  }
}
