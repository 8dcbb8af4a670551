import type { UserMessage } from "../core/events.ts";
import { untilAborted } from "../core/tool.ts";
import type { Services } from "./services.ts";

/** The message with the prompt that `typed` calls as `/server:prompt arguments`, if it does. */
export async function withServerPrompt(
  message: UserMessage,
  typed: string,
  services: Services,
  signal: AbortSignal,
): Promise<UserMessage> {
  const { extensions, instructions } = services;
  const [, name, words = ""] = /^\/([^\s/]+:[^\s/]+)(?:\s+(.*))?$/s.exec(typed.trimEnd()) ?? [];
  if (!name || message.brief !== undefined || instructions.skills.some((skill) => skill.name === name)) return message;
  try {
    await untilAborted(extensions.ready, signal);
    return (await extensions.servers?.expand(name, words, message, signal)) ?? message;
  } catch (error) {
    // The turn then ends as any that is interrupted does.
    if (signal.aborted) return message;
    throw error;
  }
}
