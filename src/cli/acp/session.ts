import { fileURLToPath } from "node:url";
import {
  type AgentContext,
  type ContentBlock,
  type McpServer,
  methods,
  type PermissionOption,
  type RequestPermissionRequest,
  type SessionModeState,
  type SessionUpdate,
  type StopReason,
} from "@agentclientprotocol/sdk";
import type { Conversation } from "../../agent/conversation.ts";
import { type ServerConfig, Workspace } from "../../agent/workspace.ts";
import { type Attachment, type Event, MODES, type UserMessage } from "../../core/events.ts";
import { inEffect } from "../../core/history.ts";
import type { Answer, ApprovalRequest } from "../../core/tool.ts";
import { imageTypeOf } from "../../host/images.ts";
import { MODE_MEANINGS, showRules } from "../../i18n/consent.ts";
import { explainFailure, summarizeFailure } from "../../i18n/failures.ts";
import { joined } from "../../i18n/format.ts";
import { compose, type Language, type Phrase, UserError } from "../../i18n/phrase.ts";
import { trace } from "../../i18n/trace.ts";
import type { Settings } from "../../settings/settings.ts";
import { cardFor, cardText } from "../../views/card.ts";
import { warningIn } from "../../views/warnings.ts";
import { warningsOf } from "../chat/headless.ts";
import { printError } from "../output.ts";
import { diffContent, textContent, Updates } from "./updates.ts";

interface Editor {
  client: AgentContext;
  language: Language;
  showsNotices: boolean;
}

const STOP_REASONS = { done: "end_turn", limit: "max_turn_requests", interrupted: "cancelled" } as const;

/** By the key of a card's choice. */
const OPTIONS: Record<string, Omit<PermissionOption, "name">> = {
  y: { optionId: "allow_once", kind: "allow_once" },
  a: { optionId: "allow_always", kind: "allow_always" },
  s: { optionId: "sandbox", kind: "allow_always" },
  n: { optionId: "reject_once", kind: "reject_once" },
};

/** One conversation with an editor. */
export class EditorSession {
  readonly workspace: Workspace;
  readonly conversation: Conversation;
  readonly #updates: Updates;
  /** Held for the first prompt, since an editor drops updates for a session that it does not know yet. */
  #earlyNotices?: Phrase[] = [];
  #cutOff = false;

  constructor(
    settings: Settings,
    id: string | undefined,
    private readonly editor: Editor,
  ) {
    const warn = (phrase: Phrase): void => {
      printError(phrase[editor.language]);
      this.#notify(phrase);
    };
    for (const warning of warningsOf(settings)) warn(warning);
    this.#updates = new Updates(settings.workspace);
    this.workspace = new Workspace(settings, warn);
    this.conversation = this.workspace.open({ id }, { approve: (request, signal) => this.#ask(request, signal) });
  }

  get modes(): SessionModeState {
    const availableModes = MODES.map((id) => ({ id, name: id, description: MODE_MEANINGS[id][this.editor.language] }));
    return { currentModeId: this.conversation.mode, availableModes };
  }

  /** Replays what the conversation holds to the editor, and follows it from then on. */
  async start(servers: McpServer[]): Promise<void> {
    const { workspace, conversation } = this;
    conversation.requireModel();
    for (const event of inEffect(conversation.read()))
      await Promise.all(this.#updates.for(event, false).map(this.#send));
    await workspace.load(Object.fromEntries(servers.map(serverEntry)));
    const availableCommands = workspace.skills.map(({ name, description }) => ({
      name,
      description,
    }));
    // After the answer that tells the editor of this session.
    if (availableCommands.length > 0)
      setImmediate(this.#send, { sessionUpdate: "available_commands_update", availableCommands });
    conversation.events.listen((event) => this.#follow(event));
    conversation.deltas.listen((delta) => this.#updates.forDelta(delta).forEach(this.#send));
  }

  async prompt(blocks: ContentBlock[]): Promise<StopReason> {
    const early = this.#earlyNotices ?? [];
    this.#earlyNotices = undefined;
    for (const notice of early) this.#notify(notice);
    const turn = await this.conversation.send(messageIn(blocks));
    if (turn.reason === "error")
      throw new UserError(explainFailure(turn.failure, this.conversation.model?.connection.origins.apiKey));
    return turn.reason === "done" && this.#cutOff ? "max_tokens" : STOP_REASONS[turn.reason];
  }

  #follow(event: Event): void {
    this.#updates.for(event, true).forEach(this.#send);
    // Unannounced, a long wait would look like a hang.
    if (event.type === "retry")
      this.#notify(compose((language) => joined([trace.retry[language], summarizeFailure(event.failure)[language]])));
    const warning = warningIn(event);
    if (warning) this.#notify(warning);
    if (event.type !== "reply") return;
    this.#cutOff = event.cut === "length";
    const { history, model } = this.conversation;
    if (model) this.#send({ sessionUpdate: "usage_update", used: history.tokens, size: model.window.size });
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
    const { workspace } = this.workspace.settings;
    const card = cardFor({ ...request, later: undefined }, this.workspace.folders, language);
    const choices = card.choices.filter(({ answer }) => answer);
    const question: RequestPermissionRequest = {
      sessionId: this.conversation.id,
      toolCall: {
        toolCallId: this.#updates.idOf(request.call),
        title: card.subject,
        rawInput: request.args,
        content: [
          textContent(cardText({ ...card, diff: undefined })),
          ...(card.diff ? [diffContent(card.diff, workspace)] : []),
        ],
      },
      // An editor that answers by kind takes the first of each, which is to stay the plain one.
      options: Object.entries(OPTIONS).flatMap(([key, option]) => {
        const label = choices.find((choice) => choice.key === key)?.label;
        const saves = key === "a" ? showRules(request.verdict.rules ?? request.sandbox?.hosts)[language] : "";
        return label ? { ...option, name: `${label} ${saves}`.trim() } : [];
      }),
    };
    const { outcome } = await client.request(methods.client.session.requestPermission, question, {
      cancellationSignal,
    });
    const chosen = outcome.outcome === "selected" ? outcome.optionId : "";
    return choices.find(({ key }) => OPTIONS[key]?.optionId === chosen)?.answer ?? { allowed: false };
  }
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

function messageIn(blocks: ContentBlock[]): UserMessage {
  const nameOf = (uri: string): string => (/^file:\/\/\//.test(uri) ? fileURLToPath(uri) : uri);
  const textOf = (block: ContentBlock): string => {
    if (block.type === "text") return block.text;
    return block.type === "resource_link" ? ` ${nameOf(block.uri)} ` : "";
  };
  const text = blocks.map(textOf).join("");
  const attachments = blocks.flatMap((block): Attachment[] => {
    if (block.type === "image") {
      const type = imageTypeOf(Buffer.from(block.data, "base64")) ?? block.mimeType;
      return [{ name: "image", image: `data:${type};base64,${block.data}` }];
    }
    return block.type === "resource" && "text" in block.resource
      ? [{ name: nameOf(block.resource.uri), text: block.resource.text }]
      : [];
  });
  return { text, attachments };
}
