import type { Approver } from "../../core/approval.ts";
import type { UserMessage } from "../../core/events.ts";
import { COMMANDS, FEATURES } from "../../features/index.ts";
import type { Invocation } from "../../session/commands/cli-command.ts";
import { keepStdoutClean, printError } from "../../session/commands/output.ts";
import type { Prompter } from "../../session/commands/prompter.ts";
import { createAsker } from "../../session/commands/question.ts";
import type { FrontEnd, Outcome, Session } from "../../session/commands/session.ts";
import { warningsOf } from "../../session/commands/warnings.ts";
import type { Conversation } from "../../session/conversation.ts";
import type { ConversationChoice } from "../../session/conversation-log.ts";
import { Workspace } from "../../session/workspace.ts";
import type { Settings } from "../../settings/settings.ts";
import { cleanUpOnSignal } from "../../system/processes/signals.ts";
import type { Language } from "../../util/phrase.ts";
import { explainEnding } from "../../views/texts/failures.ts";
import { reportEvents } from "./report.ts";

export const EXIT_CODES = { done: 0, error: 1, limit: 3, interrupted: 130 };

/**
 * The code that `-p` and `--plain` share: opening the workspace, printing progress, handling signals and the exit code.
 */
export abstract class HeadlessSession implements Session {
  abstract readonly frontEnd: FrontEnd;
  abstract readonly prompter: Prompter;
  readonly commands = COMMANDS;
  readonly language: Language;
  workspace: Workspace;
  /** Asks the user for approval. Absent if the front end cannot ask. */
  protected readonly approve?: Approver;
  protected exitCode = EXIT_CODES.done;
  #conversation?: Conversation;

  constructor(
    protected readonly invocation: Invocation,
    settings: Settings,
  ) {
    const { language } = invocation;
    for (const warning of warningsOf(settings)) printError(warning[language]);
    keepStdoutClean();
    this.language = language;
    this.workspace = new Workspace(settings, (phrase) => printError(phrase[language]), FEATURES);
  }

  get conversation(): Conversation {
    return this.#conversation ?? this.open(this.invocation.choice);
  }

  get busy(): boolean {
    return this.conversation.busy;
  }

  /** Runs `work`, closes the workspace, and returns the exit code of the last turn. */
  async run(work: () => Promise<void>): Promise<number> {
    const interrupt = (): void => this.interrupt();
    process.on("SIGINT", interrupt);
    const unhook = cleanUpOnSignal(() => this.workspace.first.stop());
    process.stdout.on("error", () => this.#conversation?.interrupt());
    try {
      await this.connect();
      await this.workspace.load();
      await work();
      return this.exitCode;
    } finally {
      await this.workspace.first.close();
      process.off("SIGINT", interrupt);
      unhook();
    }
  }

  async send(message: UserMessage, typed?: string): Promise<void> {
    // Assume an error until the turn has ended, in case it fails to start.
    this.exitCode = EXIT_CODES.error;
    this.report(await this.conversation.send(message, { typed }));
  }

  report(outcome: Outcome): void {
    const problem = explainEnding(outcome, this.conversation.model?.connection.origins.apiKey);
    if (problem) printError(problem[this.language]);
    this.exitCode = EXIT_CODES[outcome.reason];
  }

  /**
   * If no model is configured, throws an error that says what to set. This is checked before the conversation is
   * opened.
   */
  protected async connect(): Promise<void> {
    const { connection } = this.workspace.settings;
    if (connection instanceof Error) throw connection;
    this.conversation.requireModel();
  }

  /** Ctrl+C stops the running turn, or exits if there is none. */
  protected interrupt(): void {
    if (this.#conversation?.busy) this.#conversation.interrupt();
    else process.exit(EXIT_CODES.interrupted);
  }

  /** Makes this the current conversation, and closes the previous one. */
  protected open(choice: ConversationChoice, workspace = this.workspace): Conversation {
    const previous = this.#conversation;
    const ask = this.prompter.canAsk ? createAsker(() => this.prompter) : undefined;
    const conversation = workspace.open(choice, { approve: this.approve, ask, previous });
    if (conversation === previous) return conversation;
    void previous?.close();
    this.workspace = workspace;
    this.#conversation = conversation;
    this.follow(conversation);
    return conversation;
  }

  protected follow(conversation: Conversation): void {
    const json = this.invocation.flags.has("json");
    reportEvents(conversation, { language: this.language, json, canAsk: this.approve !== undefined });
  }
}
