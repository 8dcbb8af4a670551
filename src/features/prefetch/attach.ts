import type { UserMessage } from "../../core/events.ts";
import type { RunningAgent } from "../../session/stages.ts";
import type { Mentions } from "./mentions.ts";
import { attachNamedCode } from "./named-code.ts";
import { attachChangelog, attachNamedFiles } from "./named-files.ts";

/** Returns the message with what it names attached, or undefined if there is nothing to attach. */
export function attachMentioned(
  mentions: Mentions,
  message: UserMessage,
  agent: RunningAgent,
  signal: AbortSignal,
): Promise<UserMessage | undefined> {
  const attaching = attachAll(mentions, message, agent, signal);
  agent.checkout.folders.warmAfter(attaching);
  return attaching;
}

async function attachAll(
  mentions: Mentions,
  message: UserMessage,
  agent: RunningAgent,
  signal: AbortSignal,
): Promise<UserMessage | undefined> {
  const given = message.attachments ?? [];
  const all = [...given, ...attachNamedFiles(mentions.files, given, agent)];
  // A small model would copy the extra names and line numbers into its calls.
  if (!agent.models().main.isSmall) {
    all.push(...(await attachNamedCode(mentions, all, agent, signal)));
    all.push(...attachChangelog(mentions, all, agent));
  }
  if (all.length === given.length) return undefined;
  // Finish the search for secrets first, so that the attachments are masked when the message is logged.
  await agent.project.secrets.search();
  return { ...message, attachments: all };
}
