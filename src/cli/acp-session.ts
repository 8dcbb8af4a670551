import { fileURLToPath } from "node:url";
import {
  type AgentContext,
  type ContentBlock,
  type McpServer,
  methods,
  type PermissionOption,
  type SessionModeState,
  type SessionUpdate,
  type StopReason,
} from "@agentclientprotocol/sdk";
import { Agent } from "../agent/agent.ts";
import { type Attachment, MODES, type UserMessage } from "../core/events.ts";
import { inEffect } from "../core/history.ts";
import type { Answer, ApprovalRequest } from "../core/tool.ts";
import type { Settings } from "../settings/settings.ts";
import type { ServerConfig } from "../tools/extensions/mcp-config.ts";
import { cardFor, cardText } from "../views/card.ts";
import { consent, MODE_MEANINGS, showRules } from "../words/consent.ts";
import { explainFailure } from "../words/failures.ts";
import { type Language, type Phrase, Problem } from "../words/phrase.ts";
import { diffContent, textContent, Updates } from "./acp-updates.ts";
import { warningsOf } from "./headless.ts";
import { complain } from "./output.ts";

/** One conversation with an editor. */
export class EditorSession {
  readonly agent: Agent;
  readonly #updates: Updates;

  constructor(
    settings: Settings,
    servers: McpServer[],
    private readonly client: AgentContext,
    private readonly language: Language,
  ) {
    const warn = (phrase: Phrase): void => complain(phrase[language]);
    for (const warning of warningsOf(settings)) warn(warning);
    this.#updates = new Updates(settings.workspace);
    this.agent = new Agent(settings, {
      approve: (request) => this.#ask(request),
      warn,
      servers: Object.fromEntries(servers.map(serverEntry)),
    });
  }

  get modes(): SessionModeState {
    const availableModes = MODES.map((id) => ({ id, name: id, description: MODE_MEANINGS[id][this.language] }));
    return { currentModeId: this.agent.workshop.permissions.mode, availableModes };
  }

  /** With an id, replays that conversation to the editor. */
  async open(id?: string): Promise<void> {
    const { agent } = this;
    agent.requireModels();
    for (const event of inEffect(agent.open({ id })))
      await Promise.all(this.#updates.for(event, false).map(this.#send));
    await agent.load();
    agent.events.listen((event) => this.#updates.for(event, true).forEach(this.#send));
    agent.deltas.listen((delta) => {
      if (delta.type === "output")
        this.#send({
          sessionUpdate: "tool_call_update",
          toolCallId: this.#updates.idOf(delta.call),
          content: [textContent(delta.tail)],
        });
      else if (delta.type !== "calls") {
        this.#send({
          sessionUpdate: delta.type === "text" ? "agent_message_chunk" : "agent_thought_chunk",
          content: { type: "text", text: delta.text },
        });
      }
    });
  }

  async prompt(blocks: ContentBlock[]): Promise<StopReason> {
    const turn = await this.agent.send(messageIn(blocks));
    if (turn.reason === "error")
      throw new Problem(explainFailure(turn.failure, this.agent.models?.connection.origins.apiKey));
    return ({ done: "end_turn", limit: "max_turn_requests", interrupted: "cancelled" } as const)[turn.reason];
  }

  readonly #send = (update: SessionUpdate): Promise<void> =>
    this.client.notify(methods.client.session.update, { sessionId: this.agent.journal.id, update }).catch(() => {});

  async #ask(request: ApprovalRequest): Promise<Answer> {
    const { agent, language } = this;
    const { workspace } = agent.settings;
    const { rules } = request.verdict;
    const card = cardFor(request, workspace, language);
    const option = (kind: PermissionOption["kind"], name: string): PermissionOption => ({ optionId: kind, kind, name });
    const { outcome } = await this.client.request(methods.client.session.requestPermission, {
      sessionId: agent.journal.id,
      toolCall: {
        toolCallId: this.#updates.idOf(request.call),
        title: card.subject,
        rawInput: request.args,
        content: [
          textContent(cardText({ ...card, diff: undefined })),
          ...(card.diff ? [diffContent(card.diff, workspace)] : []),
        ],
      },
      options: [
        option("allow_once", consent.yes[language]),
        ...(rules ? [option("allow_always", `${consent.always[language]} ${showRules(rules)[language]}`)] : []),
        option("reject_once", consent.no[language]),
      ],
    });
    const chosen = outcome.outcome === "selected" ? outcome.optionId : "";
    return {
      allowed: chosen === "allow_once" || chosen === "allow_always",
      ...(chosen === "allow_always" && { always: true }),
    };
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
  const text = blocks
    .map((block) =>
      block.type === "text" ? block.text : block.type === "resource_link" ? ` ${nameOf(block.uri)} ` : "",
    )
    .join("");
  const attachments = blocks.flatMap((block): Attachment[] => {
    if (block.type === "image") return [{ name: "image", image: `data:${block.mimeType};base64,${block.data}` }];
    return block.type === "resource" && "text" in block.resource
      ? [{ name: nameOf(block.resource.uri), text: block.resource.text }]
      : [];
  });
  return { text, attachments };
}
