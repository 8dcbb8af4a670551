import type { Approver } from "../../core/approval.ts";
import { type Attachment, type UserMessage, unwrapEvent } from "../../core/events.ts";
import { askForApproval } from "../../session/commands/approval.ts";
import type { Invocation, Task } from "../../session/commands/cli-command.ts";
import { startsWithSlash } from "../../session/commands/names.ts";
import { copyThroughTerminal, printLine } from "../../session/commands/output.ts";
import type { JobTerminal, TerminalControls } from "../../session/commands/session.ts";
import { submit } from "../../session/commands/submit.ts";
import type { Conversation } from "../../session/conversation.ts";
import type { ConversationChoice } from "../../session/conversation-log.ts";
import { runUserCommand } from "../../session/user-command.ts";
import type { Workspace } from "../../session/workspace.ts";
import type { Settings } from "../../settings/settings.ts";
import { phraseOf, UserError } from "../../util/phrase.ts";
import { common } from "../../views/texts/common.ts";
import { EXIT_CODES, HeadlessSession } from "../headless/session.ts";
import { LineReader } from "./lines.ts";
import { PlainPrompter } from "./prompter.ts";
import { takeOverByLines } from "./take-over.ts";
import { texts } from "./texts.ts";

/**
 * Runs `--plain`. Each input line is one message, and a question is answered by the next line. The exit code is the
 * last turn's.
 */
export function plain(invocation: Invocation, settings: Settings, task?: Task): Promise<number> {
  const session = new PlainSession(invocation, settings);
  return session.run(() => (task ? task(session) : session.converse()));
}

class PlainSession extends HeadlessSession {
  readonly frontEnd = "plain";
  readonly #lines = new LineReader();
  readonly prompter = new PlainPrompter(this.language, this.#lines);
  readonly terminal: TerminalControls = {
    switchTo: (choice, workspace) => this.#switchTo(choice, workspace),
    leave: () => this.#lines.close(),
    copy: (text) => this.#copy(text),
    takeOver: (terminal) => takeOverByLines(terminal, this.#lines, this.prompter),
    // A piped line that starts with `!` may come from an untrusted source, so it is sent as a message and not run.
    runShellCommand: process.stdin.isTTY ? (line) => this.#runShellCommand(line) : undefined,
  };
  protected override readonly approve: Approver = (request, signal) =>
    askForApproval(this.prompter, request, this.workspace.folders, signal);
  /** The output of the user's own commands, which goes with their next message. */
  #shared: Attachment[] = [];
  #shellCommand?: AbortController;

  async converse(): Promise<void> {
    this.prompter.say(texts.welcome(this.conversation.requireModel().name, this.workspace.settings.workspace));
    let line = this.invocation.text || (await this.#lines.next());
    while (line !== undefined) {
      // A space before a slash makes the line a message.
      const text = startsWithSlash(line.trimStart()) ? line : line.trimStart();
      if (text) await submit(this, { text }).catch((error) => this.prompter.say(phraseOf(error), "failed"));
      line = await this.#lines.next();
    }
  }

  override async send(message: UserMessage, typed?: string): Promise<void> {
    const attachments = [...this.#shared.splice(0), ...(message.attachments ?? [])];
    await super.send({ ...message, attachments }, typed);
    if (this.exitCode === EXIT_CODES.done && this.conversation.mode === "plan") this.prompter.say(texts.leavePlanMode);
  }

  /** At a terminal, guide a new user through the setup, as the full-screen UI does. */
  protected override async connect(): Promise<void> {
    if (!process.stdin.isTTY) return super.connect();
    const { connectIfNeeded } = await import("../../features/models/commands.ts");
    await connectIfNeeded(this);
    this.conversation.requireModel();
  }

  protected override interrupt(): void {
    if (this.#shellCommand) this.#shellCommand.abort();
    else super.interrupt();
  }

  protected override follow(conversation: Conversation): void {
    super.follow(conversation);
    conversation.events.listen((event) => {
      if (event.type === "reply" && event.text.trim()) printLine(event.text.trim());
      const step = unwrapEvent(event);
      if (step.type === "result" && step.diff) printLine(step.diff.trimEnd());
    });
  }

  #switchTo(choice: ConversationChoice, workspace?: Workspace): this {
    const { session, title } = this.open(choice, workspace);
    this.#shared = [];
    this.prompter.say(session ? texts.opened(title) : texts.started);
    return this;
  }

  #copy(text: string): void {
    if (!process.stdout.isTTY) throw new UserError(texts.copyNeedsTerminal);
    copyThroughTerminal(process.stdout, text);
    this.prompter.say(common.copied);
  }

  async #runShellCommand(line: string): Promise<void> {
    this.#shellCommand = new AbortController();
    try {
      const { signal } = this.#shellCommand;
      let hasPrinted = false;
      const onAsking = async (terminal: JobTerminal): Promise<boolean> => {
        await takeOverByLines(terminal, this.#lines, this.prompter, signal);
        hasPrinted = true;
        // Stop the command. Reins reads no input while it runs, so the user could not answer it again.
        await terminal.stop();
        return true;
      };
      const run = { signal, show() {}, onAsking };
      const { outcome, attachment } = await runUserCommand(line, this.conversation.agent, run);
      this.#shared.push(attachment);
      if (!hasPrinted) printLine(outcome.text);
      this.prompter.say(hasPrinted ? common.outputWithheld : common.outputShared);
    } finally {
      this.#shellCommand = undefined;
    }
  }
}
