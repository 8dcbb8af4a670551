import { hash } from "node:crypto";
import type { Call, ToolSpec } from "../../core/events/reply.ts";
import { wrapReinsNote } from "../../core/messages.ts";
import type { Message } from "../../core/model.ts";
import { isPlain, plainSchema } from "../../util/plain-schema.ts";
import type { Quirks } from "../lessons.ts";

const BRIDGE: Message = { role: "assistant", text: "Noted.", calls: [], usage: {} };

/**
 * Converts the history to a form that the endpoint accepts: no blank messages, no adjacent user messages, unique and
 * valid ids and names, and no data that is private to another endpoint. Each message's result depends only on earlier
 * messages, so every request extends the previous one and the prompt cache keeps working.
 */
export function tidy(messages: Message[], origin: string, quirks: Quirks): Message[] {
  const tidied: Message[] = [];
  const used = new Set<string>();
  let renamed = new Map<string, string>();

  const tidyCall = (call: Call, own: boolean): Call => {
    let id = (own || /^[\w-]{1,40}$/.test(call.id)) && !quirks.shortIds ? call.id : shortId(call.id);
    while (used.has(id)) id = shortId(`${id} ${used.size}`);
    used.add(id);
    renamed.set(call.id, id);
    const name = call.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
    return {
      id,
      name,
      arguments: call.arguments,
      extra: own && quirks.signatures !== "strip" ? call.extra : undefined,
    };
  };

  for (const message of withImagesAfterResults(messages)) {
    const last = tidied.at(-1);
    if (message.role === "tool") {
      const text = message.text.trim() ? message.text : "(no output)";
      tidied.push({ role: "tool", call: renamed.get(message.call) ?? message.call, text, failed: message.failed });
    } else if (message.role === "assistant") {
      if (!message.text.trim() && message.calls.length === 0) continue;
      const own = message.origin === origin;
      renamed = new Map();
      const calls = message.calls.map((call) => tidyCall(call, own));
      const echo = own && quirks.reasoning !== "strip" ? message.echo : undefined;
      tidied.push({
        role: "assistant",
        text: message.text,
        reasoning: message.reasoning,
        usage: message.usage,
        calls,
        echo,
      });
    } else if (message.text.trim()) {
      const { images = [] } = message;
      if (last?.role === "tool" && quirks.bridgeAfterTool) tidied.push(BRIDGE);
      const before = last?.role === "user" ? (tidied.pop() as typeof last) : undefined;
      const text = before ? `${before.text}\n\n${message.text}` : message.text;
      tidied.push({ role: "user", text, images: [...(before?.images ?? []), ...images] });
    }
  }
  return quirks.singleCalls ? oneCallEach(tidied) : tidied;
}

/** Schemas are sent unchanged, and are simplified only after the endpoint has refused them. */
export function tidyTools(tools: ToolSpec[], { plainSchemas }: Quirks): ToolSpec[] {
  if (!plainSchemas) return tools;
  return tools.map((tool) => {
    const { parameters } = tool;
    const refused =
      plainSchemas === "all"
        ? !isPlain(parameters)
        : ["oneOf", "anyOf", "allOf", "enum", "not"].some((keyword) => keyword in parameters);
    return refused ? { ...tool, parameters: plainSchema(parameters) } : tool;
  });
}

/**
 * Moves images from tool results into a user message after the last result. Most endpoints accept images only from the
 * user, and allow no message between the results of one reply.
 */
function withImagesAfterResults(messages: Message[]): Message[] {
  const held: string[] = [];
  return messages.flatMap((message, i): Message[] => {
    if (message.role !== "tool") return [message];
    held.push(...(message.images ?? []));
    if (held.length === 0 || messages[i + 1]?.role === "tool") return [message];
    return [
      message,
      { role: "user", text: wrapReinsNote("The images from the results above."), images: held.splice(0) },
    ];
  });
}

/**
 * For chat templates that allow one call per message: each extra call moves into its own message, just before its
 * result.
 */
function oneCallEach(messages: Message[]): Message[] {
  let later: Call[] = [];
  return messages.flatMap((message): Message[] => {
    if (message.role === "assistant") {
      later = message.calls.slice(1);
      return [{ ...message, calls: message.calls.slice(0, 1) }];
    }
    const call = message.role === "tool" && later.find(({ id }) => id === message.call);
    return call ? [{ role: "assistant", text: "", calls: [call], usage: {} }, message] : [message];
  });
}

/** Converts a call id to nine letters and digits, which is the only form that every endpoint accepts. */
const shortId = (id: string): string => (/^[a-z\d]{9}$/i.test(id) ? id : hash("sha1", id).slice(0, 9));
