import { setTimeout as sleep } from "node:timers/promises";
import {
  type AgentContext,
  type ContentBlock,
  type LoadSessionResponse,
  type McpServer,
  methods,
  type SessionUpdate,
  type StopReason,
} from "@agentclientprotocol/sdk";
import type { Conversation, Finished } from "../../agent/conversation.ts";
import { INIT_REQUEST } from "../../agent/prompt.ts";
import { type ConversationChoice, type ServerConfig, Workspace } from "../../agent/workspace.ts";
import type { Event, EventOf } from "../../core/events.ts";
import { inEffect } from "../../core/history.ts";
import type { Answer, ApprovalRequest } from "../../core/tool.ts";
import { acp as phrases } from "../../i18n/acp.ts";
import { explainFailure, summarizeFailure } from "../../i18n/failures.ts";
import { joined, oneLine } from "../../i18n/format.ts";
import { compose, type Language, type Phrase, phraseOf, UserError } from "../../i18n/phrase.ts";
import { trace } from "../../i18n/trace.ts";
import type { Settings } from "../../settings/settings.ts";
import { cardFor, rehearseFor } from "../../views/card.ts";
import { warningIn } from "../../views/warnings.ts";
import { printError } from "../output.ts";
import { lineCommandIn } from "../plain/line-commands.ts";
import { warningsOf } from "../print/headless.ts";
import { sendTyped } from "../print/send.ts";
import { authRequired } from "./auth.ts";
import { availableCommands } from "./commands.ts";
import { SessionOptions } from "./options.ts";
import { messageIn } from "./prompt.ts";
import { questionFor } from "./question.ts";
import { Updates } from "./updates.ts";

interface Editor {
  client: AgentContext;
  language: Language;
  showsNotices: boolean;
}

const STOP_REASONS = { done: "end_turn", limit: "max_turn_requests", interrupted: "cancelled" } as const;
/** A list of models that takes longer follows as an update. */
const WAIT_FOR_MODELS_MS = 500;

/** One conversation with an editor. */
export class EditorSession {
  readonly workspace: Workspace;
  readonly conversation: Conversation;
  readonly options: SessionOptions;
  readonly #updates: Updates;
  /** Held for the first prompt, since an editor drops updates for a session that it does not know yet. */
  #earlyNotices?: Phrase[] = [];
  #lastReply?: EventOf<"reply">;
  #cancelled = false;
  /** The commands as the editor last heard of them. */
  #commands = "";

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
    this.#updates = new Updates(settings.workspace);
    this.workspace = new Workspace(settings, warn);
    this.conversation = this.workspace.open(choice, { approve: (request, signal) => this.#ask(request, signal) });
    this.options = new SessionOptions(settings, this.conversation, editor.language);
  }

  get state(): LoadSessionResponse {
    return { modes: this.options.modes, configOptions: this.options.all };
  }

  /** Follows the conversation from now on. With `replay`, the editor first gets what it holds. */
  async start(servers: McpServer[], replay: boolean): Promise<void> {
    const { workspace, conversation } = this;
    this.options.restore();
    const listed = this.options.listModels().then(() => true);
    for (const event of replay ? inEffect(conversation.read()) : [])
      await Promise.all(this.#updates.for(event, false).map(this.#send));
    await workspace.load(Object.fromEntries(servers.map(serverEntry)));
    conversation.events.listen((event) => this.#follow(event));
    conversation.deltas.listen((delta) => this.#updates.forDelta(delta).forEach(this.#send));
    const isInTime = await Promise.race([listed, sleep(WAIT_FOR_MODELS_MS)]);
    // After the answer that tells the editor of this session.
    setImmediate(() => {
      this.#offerCommands();
      void workspace.ready.then(() => this.#offerCommands());
      if (!isInTime) void listed.then(() => this.announceOptions());
    });
  }

  /** An editor may know the mode by either of its two forms. */
  choose(id: string, value: string): void {
    this.options.set(id, value);
    if (id === "mode") this.#send({ sessionUpdate: "current_mode_update", currentModeId: this.conversation.mode });
  }

  announceOptions(): void {
    if (!this.conversation.closed)
      this.#send({ sessionUpdate: "config_option_update", configOptions: this.options.all });
  }

  cancel(): void {
    this.#cancelled = true;
    this.conversation.interrupt();
  }

  async prompt(blocks: ContentBlock[]): Promise<StopReason> {
    const early = this.#earlyNotices ?? [];
    this.#earlyNotices = undefined;
    this.#cancelled = false;
    for (const notice of early) this.#notify(notice);
    try {
      return await this.#answer(blocks);
    } catch (error) {
      if (this.#cancelled) return "cancelled";
      throw error;
    } finally {
      this.#offerCommands();
    }
  }

  async #answer(blocks: ContentBlock[]): Promise<StopReason> {
    const { workspace, conversation } = this;
    const { language } = this.editor;
    const message = messageIn(blocks, (phrase) => this.#notify(phrase));
    if (message.text.startsWith("/")) await workspace.refreshSkills();
    if (this.#cancelled) return "cancelled";
    const typed = workspace.skillCalledBy(message.text) ? "" : message.text;
    const command = lineCommandIn(typed);
    if (!command) {
      const brief = /^\/init\s*$/.test(typed) ? INIT_REQUEST : undefined;
      return this.#stopReasonOf(await sendTyped({ ...message, brief }, { workspace, conversation, language }));
    }
    const said = await command({ workspace, conversation, language }).catch((error: unknown) => {
      if (error instanceof UserError) return phraseOf(error)[language];
      throw error;
    });
    await this.#send({ sessionUpdate: "agent_message_chunk", content: { type: "text", text: verbatim(said) } });
    this.#sendUsage();
    return "end_turn";
  }

  async #stopReasonOf(turn: Finished): Promise<StopReason> {
    if (turn.reason === "done" && this.#lastReply?.refused) return this.#refuse(turn.answer);
    if (turn.reason !== "interrupted" && turn.reason !== "error" && this.#lastReply?.cut === "length")
      return "max_tokens";
    if (turn.reason !== "error") return STOP_REASONS[turn.reason];
    const { kind, message } = turn.failure;
    if (kind === "moderation") return this.#refuse(message);
    if (kind === "cutOff") return "max_tokens";
    const why = explainFailure(turn.failure, this.conversation.model?.connection.origins.apiKey);
    throw kind === "key" ? authRequired(why, this.editor.language) : new UserError(why);
  }

  /** The protocol promises that a refused prompt is not sent again. */
  async #refuse(words: string): Promise<StopReason> {
    await this.conversation.undo({ only: "conversation" });
    this.#notify(phrases.refused(oneLine(words)));
    return "refusal";
  }

  #offerCommands(): void {
    const commands = availableCommands(this.workspace, this.editor.language);
    if (this.conversation.closed || JSON.stringify(commands) === this.#commands) return;
    this.#commands = JSON.stringify(commands);
    this.#send({ sessionUpdate: "available_commands_update", availableCommands: commands });
  }

  #sendUsage(): void {
    const { history, model } = this.conversation;
    if (model) this.#send({ sessionUpdate: "usage_update", used: history.tokens, size: model.window.size });
  }

  #follow(event: Event): void {
    this.#updates.for(event, true).forEach(this.#send);
    // Unannounced, a long wait would look like a hang.
    if (event.type === "retry")
      this.#notify(compose((language) => joined([trace.retry[language], summarizeFailure(event.failure)[language]])));
    const warning = warningIn(event);
    if (warning) this.#notify(warning);
    if (event.type === "session") this.#send({ sessionUpdate: "session_info_update", title: event.title });
    if (event.type !== "reply") return;
    this.#lastReply = event;
    this.#sendUsage();
  }

  /** An editor that has no place for notices gets a thought, which stays out of the answer. */
  #notify(phrase: Phrase): void {
    const text = phrase[this.editor.language];
    if (this.#earlyNotices) this.#earlyNotices.push(phrase);
    else if (this.editor.showsNotices) this.#send({ sessionUpdate: "notice", severity: "warning", title: text });
    else this.#send({ sessionUpdate: "agent_thought_chunk", content: { type: "text", text: `${text}\n` } });
  }

  readonly #send = (update: SessionUpdate): Promise<void> =>
    this.editor.client
      .notify(methods.client.session.update, { sessionId: this.conversation.id, update })
      .catch(() => {});

  async #ask(request: ApprovalRequest, cancellationSignal: AbortSignal): Promise<Answer> {
    const { client, language } = this.editor;
    const { folders } = this.workspace;
    const callId = this.#updates.idOf(request.call, request.asker?.call);
    const first = cardFor(request, folders, language);
    const rehearsed = async (): Promise<typeof first> =>
      (await rehearseFor(first, request, { signal: cancellationSignal, show() {} }, language)).card;
    for (let card = request.rehearseFirst ? await rehearsed() : first; ; card = await rehearsed()) {
      const { choiceOf, ...question } = questionFor(request, card, callId, folders, language);
      const { outcome } = await client.request(
        methods.client.session.requestPermission,
        { sessionId: this.conversation.id, ...question },
        { cancellationSignal },
      );
      const choice = choiceOf(outcome.outcome === "selected" ? outcome.optionId : "");
      if (choice?.prompt !== "rehearse") return choice?.answer ?? { allowed: false };
    }
  }
}

/** An editor reads a message as Markdown, which would run these lines together. */
function verbatim(text: string): string {
  if (!text.includes("\n")) return text;
  const fence = "`".repeat((text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), 3));
  return `${fence}\n${text}\n${fence}`;
}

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
