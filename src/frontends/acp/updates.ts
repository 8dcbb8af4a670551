import { resolve } from "node:path";
import type { SessionUpdate, ToolCall, ToolCallContent, ToolKind } from "@agentclientprotocol/sdk";
import type { Call } from "../../core/events/reply.ts";
import type { Event } from "../../core/events.ts";
import type { Delta } from "../../core/log.ts";
import type { Language } from "../../util/phrase.ts";
import { lookUp } from "../../util/text.ts";
import { argumentsOf, targetOf } from "../../views/calls.ts";
import { type DiffLine, readDiff } from "../../views/diff.ts";
import { formatReceipt } from "../../views/receipt.ts";

const KINDS: Record<string, ToolKind> = {
  read_file: "read",
  write_file: "edit",
  edit_file: "edit",
  list_files: "search",
  search: "search",
  run_command: "execute",
  job: "execute",
  update_plan: "think",
  delegate: "think",
  web_fetch: "fetch",
};
const PLAN_STATUS = { todo: "pending", doing: "in_progress", done: "completed" } as const;

export const textContent = (text: string): ToolCallContent => ({ type: "content", content: { type: "text", text } });

/**
 * Converts a diff to the old and new text of the changed lines with their context. An editor displays these like whole
 * files.
 */
export function diffContent(diff: string, workspace: string): ToolCallContent[] {
  const files: { path: string; lines: DiffLine[] }[] = [];
  for (const line of readDiff(diff)) {
    if (line.kind === "file") files.push({ path: resolve(workspace, line.text), lines: [] });
    else files.at(-1)?.lines.push(line);
  }
  return files.map(({ path, lines }) => {
    const side = (other: string): string =>
      lines
        .filter(({ kind }) => kind !== other)
        .map((line) => (line.kind === "gap" ? "…" : line.text))
        .join("\n");
    return { type: "diff", path, oldText: side("+") || null, newText: side("-") };
  });
}

/** Converts events to session updates for an editor. */
export class Updates {
  #request = 0;
  #reply = 0;
  #spoke = false;

  /** The converter of each subagent, keyed by the id of the call that started the subagent. */
  readonly #children = new Map<string, Updates>();

  /** `agent` names the subagent whose events these are. */
  constructor(
    private readonly workspace: string,
    private readonly language: Language,
    private readonly agent = "",
  ) {}

  /** Returns a unique id for a tool call. A model may reuse an id in a later reply, but an editor needs unique ids. */
  idOf(call: string, within = ""): string {
    return this.#children.get(within)?.idOf(call) ?? `${this.#reply}-${call}`;
  }

  forDelta(delta: Delta): SessionUpdate[] {
    if (delta.type === "calls" || delta.type === "wasReasoning") return [];
    if (delta.type === "output")
      return [
        { sessionUpdate: "tool_call_update", toolCallId: this.idOf(delta.call), content: [textContent(delta.tail)] },
      ];
    this.#spoke ||= delta.type === "text";
    return [this.#chunk(delta.type === "text" ? "agent_message_chunk" : "agent_thought_chunk", delta.text)];
  }

  /**
   * Converts one event. If `live` is true, replies and user messages are skipped, because the editor already has them.
   */
  for(event: Event, live: boolean): SessionUpdate[] {
    switch (event.type) {
      case "user":
        return live || !event.text
          ? []
          : [{ sessionUpdate: "user_message_chunk", content: { type: "text", text: event.text } }];
      case "request":
        this.#request = event.seq;
        this.#spoke = false;
        return [];
      case "retry":
        // Mark the text of the failed attempt, because the protocol cannot retract it and some editors join messages
        // together.
        return this.#spoke ? [this.#chunk("agent_message_chunk", " […]\n\n")] : [];
      case "reply": {
        this.#reply = event.seq;
        this.#children.clear();
        // A reply may not have been streamed even in a live session. An example is a reviewer's findings.
        const wasStreamed = live && this.#spoke;
        const said = event.text && !wasStreamed ? [this.#chunk("agent_message_chunk", event.text)] : [];
        return [
          ...said,
          ...event.calls.map((call): SessionUpdate => ({ sessionUpdate: "tool_call", ...this.#describe(call) })),
        ];
      }
      case "decision":
        return event.allowed
          ? [{ sessionUpdate: "tool_call_update", toolCallId: this.idOf(event.call), status: "in_progress" }]
          : [];
      case "result": {
        const content = event.diff ? diffContent(event.diff, this.workspace) : [textContent(event.text)];
        return [
          {
            sessionUpdate: "tool_call_update",
            toolCallId: this.idOf(event.call),
            status: event.status === "ok" ? "completed" : "failed",
            content,
          },
        ];
      }
      case "receipt": {
        // Indent the lines, so that the editor's Markdown renderer shows them unchanged.
        const text = formatReceipt(event, this.language);
        const content = { type: "text", text: text.replace(/^/gm, "    ") } as const;
        // The receipt is a step of its own, so that the message stays exactly the model's answer.
        return [
          {
            sessionUpdate: "tool_call",
            toolCallId: `receipt-${event.seq}`,
            title: text.split("\n")[0] ?? "",
            kind: "other",
            status: event.verdict === "failed" || event.verdict === "stale" ? "failed" : "completed",
            content: [{ type: "content", content }],
          },
        ];
      }
      case "ended":
        this.#spoke = false;
        this.#children.clear();
        return [];
      case "child": {
        const { agent, call = "" } = event;
        const child = this.#children.get(call) ?? new Updates(this.workspace, this.language, agent);
        this.#children.set(call, child);
        return child.for(event.event, live).filter(({ sessionUpdate }) => sessionUpdate.startsWith("tool_call"));
      }
      case "hook": {
        const title = `${event.on}: ${event.command}`;
        return [
          {
            sessionUpdate: "tool_call",
            toolCallId: `hook-${event.seq}`,
            title,
            kind: "execute",
            status: "in_progress",
          },
        ];
      }
      case "hookResult": {
        const status = event.status === "ok" ? "completed" : "failed";
        return [
          {
            sessionUpdate: "tool_call_update",
            toolCallId: `hook-${event.of}`,
            status,
            content: [textContent(event.text)],
          },
        ];
      }
      case "plan":
        return [
          {
            sessionUpdate: "plan",
            entries: event.steps.map(({ title, status }) => ({
              content: title,
              priority: "medium",
              status: PLAN_STATUS[status],
            })),
          },
        ];
      default:
        return [];
    }
  }

  /** Each request gets its own message, so that a retry's text is not appended to that of the failed attempt. */
  #chunk(kind: "agent_message_chunk" | "agent_thought_chunk", text: string): SessionUpdate {
    return { sessionUpdate: kind, messageId: `${this.#request}-${kind}`, content: { type: "text", text } };
  }

  #describe(call: Call): ToolCall {
    const args = argumentsOf(call);
    const named = typeof args.path === "string" ? [args.path] : [];
    const paths = args.patch ? named.flatMap((list) => list.split(", ")) : named;
    return {
      toolCallId: this.idOf(call.id),
      title: `${this.agent && `${this.agent}: `}${call.name} ${targetOf(call)}`.trim(),
      kind: lookUp(KINDS, call.name) ?? "other",
      status: "pending",
      rawInput: args,
      locations: paths.map((path) => ({ path: resolve(this.workspace, String(args.cwd ?? ""), path) })),
    };
  }
}
