import type { FailureKind, Reply, ToolSpec } from "../../core/events/reply.ts";
import { containsTextToolCall } from "../../core/leaks.ts";
import { EndpointError } from "../errors.ts";
import type { ReplyDraft } from "./draft.ts";

/** If a reply with no text used more output tokens than this, they were spent on hidden reasoning. */
const MAX_EMPTY_REPLY_TOKENS = 16;

/**
 * Converts a finished draft to a reply, or throws if it is unusable. `ended` means that the stream had an end marker.
 */
export function conclude(draft: ReplyDraft, ended: boolean, tools: ToolSpec[]): Reply {
  const { text, reasoning } = draft.close();
  const { usage, echo, finish } = draft;
  const reply: Reply = { text, calls: draft.calls.finish(finish === "length"), usage };
  if (reasoning) reply.reasoning = reasoning;
  if (Object.keys(echo).length > 0) reply.echo = echo;
  if (finish === "length") reply.cut = "length";
  if (draft.refused) reply.refused = true;
  const kind = faultIn(reply, finish ?? "", ended, tools);
  if (kind) throw new EndpointError(draft.explanation ?? (finish ? `finish_reason: ${finish}` : ""), { kind });
  return reply;
}

function faultIn(reply: Reply, finish: string, ended: boolean, tools: ToolSpec[]): FailureKind | undefined {
  const { text, reasoning, calls, usage } = reply;
  const unanswered = !text.trim() && calls.length === 0;
  if (finish === "model_context_window_exceeded") return "overflow";
  if (/^(content_filter|sensitive|refusal)/.test(finish)) return "moderation";
  // The server could not parse a tool call, and dropped it.
  if (/malformed|unexpected_tool_call/i.test(finish)) return "badCalls";
  if (/error|abort|insufficient_system_resource|pause_turn/.test(finish)) return "dropped";
  if (unanswered && finish === "length") {
    const thought = reasoning || (usage.output ?? 0) > MAX_EMPTY_REPLY_TOKENS;
    // Some endpoints report a full window only as "length" with nothing written.
    return thought ? "thoughtTooLong" : "overflow";
  }
  if (unanswered && !reasoning) return "empty";
  if (!finish && (!ended || calls.some(({ flaw }) => flaw))) return "dropped";
  return unanswered && !containsTextToolCall(reply, tools) ? "empty" : undefined;
}
