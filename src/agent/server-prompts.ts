import type { UserMessage } from "../core/events.ts";
import { untilAborted } from "../core/tool.ts";
import type { Services } from "./services.ts";

/** A message of the form `/server:prompt arguments`, with that prompt in it. Any other comes back as it is. */
export async function withServerPrompt(
  message: UserMessage,
  services: Services,
  signal: AbortSignal,
): Promise<UserMessage> {
  const { extensions, instructions } = services;
  const [, name, typed = ""] = /^\/([^\s/]+:[^\s/]+)(?:\s+(.*))?$/s.exec(message.text.trimEnd()) ?? [];
  if (!name || message.brief !== undefined || instructions.skills.some((skill) => skill.name === name)) return message;
  try {
    await untilAborted(extensions.ready, signal);
    return (await extensions.servers?.expand(name, typed, message, signal)) ?? message;
  } catch (error) {
    // The turn then ends as any that is interrupted does.
    if (signal.aborted) return message;
    throw error;
  }
}
