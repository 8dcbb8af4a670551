import { setTimeout as sleep } from "node:timers/promises";
import {
  type ContentBlock,
  type LoadSessionResponse,
  type McpServer,
  methods,
  type SessionUpdate,
  type StopReason,
} from "@agentclientprotocol/sdk";
import type { Event, EventOf, UserMessage } from "../../core/events.ts";
import { listEventsInEffect } from "../../core/undone.ts";
import { COMMANDS, FEATURES } from "../../features/index.ts";
import type { ServerConfig } from "../../features/mcp/config.ts";
import { startupOf } from "../../features/mcp/startup.ts";
import { takeBack } from "../../features/undo/actions.ts";
import { askForApproval } from "../../session/commands/approval.ts";
import { listCommands } from "../../session/commands/command-list.ts";
import { printError } from "../../session/commands/output.ts";
import { createAsker } from "../../session/commands/question.ts";
import type { Command, Outcome, Session } from "../../session/commands/session.ts";
import { submit } from "../../session/commands/submit.ts";
import { announceWarmUp } from "../../session/commands/warm-up.ts";
import { warningsOf } from "../../session/commands/warnings.ts";
import type { Conversation } from "../../session/conversation.ts";
import type { ConversationChoice } from "../../session/conversation-log.ts";
import { texts as sessionTexts } from "../../session/texts.ts";
import { Workspace } from "../../session/workspace.ts";
import type { Settings } from "../../settings/settings.ts";
import { joined, oneLine } from "../../util/format.ts";
import { compose, type Language, type Phrase, UserError } from "../../util/phrase.ts";
import { toCodeBlock } from "../../views/markdown.ts";
import { explainFailure, summarizeFailure } from "../../views/texts/failures.ts";
import { traceTexts } from "../../views/texts/trace.ts";
import { warningIn } from "../../views/warnings.ts";
import { authRequired } from "./auth.ts";
import { SessionOptions } from "./options.ts";
import { messageIn } from "./prompt.ts";
import { type Editor, EditorPrompter } from "./prompter.ts";
import { texts } from "./texts.ts";
import { Updates } from "./updates.ts";

/** What has happened since the editor sent its latest prompt. */
interface Prompt {
  cancel: AbortController;
  lastReply?: EventOf<"reply">;
  /** How the turn ended. Absent if the prompt was a command that ran no turn. */
  outcome?: Outcome;
  hasText?: true;
}

const newPrompt = (): Prompt => ({ cancel: new AbortController() });

const STOP_REASONS = { done: "end_turn", limit: "max_turn_requests", interrupted: "cancelled" } as const;
/** How long to wait for the model list. If the list takes longer, it is sent later as an update. */
const WAIT_FOR_MODELS_MS = 500;

/** One conversation with an editor. */
export class EditorSession implements Session {
  readonly frontEnd = "acp";
  readonly commands = COMMANDS;
  readonly language: Language;
  readonly prompter: EditorPrompter;
  readonly workspace: Workspace;
  readonly conversation: Conversation;
  readonly options: SessionOptions;
  readonly #updates: Updates;
  /**
   * Notices that are held until the first prompt, because an editor drops updates for a session that it does not know
   * yet.
   */
  #earlyNotices?: Phrase[] = [];
  /** The state of the prompt that is being answered. */
  #prompt = newPrompt();
  /** The command list that was last sent to the editor. */
  #offeredCommands = "";

  constructor(
    settings: Settings,
    choice: ConversationChoice,
    private readonly editor: Editor,
  ) {
    const warn = (phrase: Phrase): void => {
      printError(phrase[editor.language]);
      this.#notify(phrase);
    };
    for (const warning of warningsOf(settings)) warn(warning);
    this.#updates = new Updates(settings.workspace, editor.language);
    this.workspace = new Workspace(settings, warn, FEATURES);
    this.language = editor.language;
    this.prompter = new EditorPrompter(editor, {
      sessionId: () => this.conversation.id,
      folders: () => this.workspace.folders,
      callIdOf: ({ call, asker }) => this.#updates.idOf(call, asker?.call),
      signal: () => this.#prompt.cancel.signal,
      write: (text) => this.#write(text),
    });
    this.conversation = this.workspace.open(choice, {
      approve: (request, signal) => askForApproval(this.prompter, request, this.workspace.folders, signal),
      ask: this.prompter.canAsk ? createAsker(() => this.prompter) : undefined,
    });
    this.options = new SessionOptions(settings, this.conversation, editor.language);
  }

  get busy(): boolean {
    return this.conversation.busy;
  }

  get state(): LoadSessionResponse {
    return { modes: this.options.modes, configOptions: this.options.all };
  }

  /** Starts sending the conversation's updates. With `replay`, the editor first gets the existing history. */
  async start(servers: McpServer[], replay: boolean): Promise<void> {
    const { workspace, conversation } = this;
    this.options.restore();
    const listed = this.options.listModels().then(() => true);
    await conversation.recovered;
    for (const event of replay ? listEventsInEffect(conversation.read()) : [])
      await Promise.all(this.#updates.for(event, false).map(this.#send));
    startupOf(workspace.project).more = Object.fromEntries(servers.map(serverEntry));
    await workspace.load();
    conversation.events.listen((event) => this.#follow(event));
    announceWarmUp(conversation);
    conversation.deltas.listen((delta) => this.#updates.forDelta(delta).forEach(this.#send));
    const isInTime = await Promise.race([listed, sleep(WAIT_FOR_MODELS_MS)]);
    // The callback runs after the response that tells the editor about this session.
    setImmediate(() => {
      this.#offerCommands();
      void workspace.ready.then(() => this.#offerCommands());
      if (!isInTime) void listed.then(() => this.announceOptions());
    });
  }

  /** Sets a session option. An editor may track the mode as a session mode or as a config option. */
  choose(id: string, value: string): void {
    this.options.set(id, value);
    if (id === "mode") this.#announceMode();
  }

  announceOptions(): void {
    if (!this.conversation.closed)
      this.#send({ sessionUpdate: "config_option_update", configOptions: this.options.all });
  }

  cancel(): void {
    this.#prompt.cancel.abort();
    this.conversation.interrupt();
  }

  async prompt(blocks: ContentBlock[]): Promise<StopReason> {
    if (this.busy) throw new UserError(sessionTexts.busy);
    const early = this.#earlyNotices ?? [];
    const prompt = newPrompt();
    const { signal } = prompt.cancel;
    this.#earlyNotices = undefined;
    this.#prompt = prompt;
    for (const notice of early) this.#notify(notice);
    try {
      await this.options.watch(
        () => this.#submit(blocks, signal),
        () => {
          this.#announceMode();
          this.announceOptions();
        },
      );
      if (prompt.outcome) return await this.#stopReasonOf(prompt.outcome);
      this.#sendUsage();
      return signal.aborted ? "cancelled" : "end_turn";
    } catch (error) {
      if (signal.aborted) return "cancelled";
      throw error;
    } finally {
      // Reload the skills, because the turn may have written a new one.
      if (!this.conversation.closed) await this.workspace.refresh();
      this.#offerCommands();
    }
  }

  async send(message: UserMessage, typed?: string): Promise<void> {
    this.#prompt.cancel.signal.throwIfAborted();
    this.report(await this.conversation.send(message, { typed }));
  }

  report(outcome: Outcome): void {
    this.#prompt.outcome = outcome;
  }

  /**
   * Runs a slash command or sends a message. A command's error is sent as a reply, but a message's error fails the
   * request.
   */
  async #submit(blocks: ContentBlock[], signal: AbortSignal): Promise<void> {
    const message = messageIn(blocks, (phrase) => this.#notify(phrase));
    let isMessage = false;
    const onAccepted = (command?: Command): void => {
      signal.throwIfAborted();
      isMessage = command === undefined;
    };
    try {
      await submit(this, { ...message, onAccepted });
    } catch (error) {
      if (isMessage || !(error instanceof UserError)) throw error;
      this.prompter.say(error.phrase);
    }
  }

  #write(text: string): void {
    const separator = this.#prompt.hasText || this.#prompt.lastReply ? "\n\n" : "";
    this.#prompt.hasText = true;
    // The model's reply may follow, and must start a paragraph of its own.
    const end = this.busy ? "\n\n" : "";
    const content = { type: "text", text: separator + verbatim(text) + end } as const;
    void this.#send({ sessionUpdate: "agent_message_chunk", content });
  }

  #announceMode(): void {
    void this.#send({ sessionUpdate: "current_mode_update", currentModeId: this.conversation.mode });
  }

  async #stopReasonOf(turn: Outcome): Promise<StopReason> {
    if (turn.reason === "done" && this.#prompt.lastReply?.refused) return this.#refuse(turn.answer ?? "");
    if (turn.reason !== "interrupted" && turn.reason !== "error" && this.#prompt.lastReply?.cut === "length")
      return "max_tokens";
    if (turn.reason !== "error") return STOP_REASONS[turn.reason];
    const { kind, message } = turn.failure;
    if (kind === "moderation") return this.#refuse(message);
    if (kind === "cutOff") return "max_tokens";
    const why = explainFailure(turn.failure, this.conversation.model?.connection.origins.apiKey);
    throw kind === "key" ? authRequired(why, this.language) : new UserError(why);
  }

  /** Removes a refused prompt from the conversation, because the protocol promises that it is not sent again. */
  async #refuse(words: string): Promise<StopReason> {
    await takeBack(this.conversation, { only: "conversation" });
    this.#notify(texts.refused(oneLine(words)));
    return "refusal";
  }

  #offerCommands(): void {
    const commands = listCommands(this).map(({ name, description, argument }) => ({
      name,
      description,
      ...(argument && { input: { hint: argument } }),
    }));
    if (this.conversation.closed || JSON.stringify(commands) === this.#offeredCommands) return;
    this.#offeredCommands = JSON.stringify(commands);
    this.#send({ sessionUpdate: "available_commands_update", availableCommands: commands });
  }

  #sendUsage(): void {
    const { history, model } = this.conversation;
    if (model) this.#send({ sessionUpdate: "usage_update", used: history.tokens, size: model.window.size });
  }

  #follow(event: Event): void {
    this.#updates.for(event, true).forEach(this.#send);
    // Announce the retry, or a long wait would look like a hang.
    if (event.type === "retry")
      this.#notify(
        compose((language) => joined([traceTexts.retry[language], summarizeFailure(event.failure)[language]])),
      );
    const warning = warningIn(event);
    if (warning) this.#notify(warning);
    if (event.type === "session") this.#send({ sessionUpdate: "session_info_update", title: event.title });
    if (event.type !== "reply" || event.bySkill) return;
    this.#prompt.lastReply = event;
    this.#sendUsage();
  }

  /** If the editor cannot show notices, they are sent as thoughts, which keeps them out of the answer. */
  #notify(phrase: Phrase): void {
    const text = phrase[this.language];
    if (this.#earlyNotices) this.#earlyNotices.push(phrase);
    else if (this.editor.showsNotices) this.#send({ sessionUpdate: "notice", severity: "warning", title: text });
    else this.#send({ sessionUpdate: "agent_thought_chunk", content: { type: "text", text: `${text}\n` } });
  }

  readonly #send = (update: SessionUpdate): Promise<void> =>
    this.editor.client
      .notify(methods.client.session.update, { sessionId: this.conversation.id, update })
      .catch(() => {});
}

/** Formats text so that its lines stay separate. An editor renders messages as Markdown, which would join them. */
const verbatim = (text: string): string => (text.includes("\n") ? toCodeBlock(text, "") : text);

function serverEntry(server: McpServer): [string, ServerConfig] {
  const table = (pairs: { name: string; value: string }[]): Record<string, string> =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  return [
    server.name,
    "url" in server
      ? { url: server.url, headers: table(server.headers) }
      : { command: server.command, args: server.args, env: table(server.env) },
  ];
}
