import type { Feature } from "../../session/commands/feature.ts";
import { recallLastTurn } from "./last-turn.ts";
import { findMentions } from "./mentions.ts";

/**
 * Sends the files and the code that a message names along with it. That saves the request which would only find them,
 * and keeps a weak model from guessing their content.
 */
export const prefetch: Feature = {
  createStages: (agent) => ({
    turn: {
      async expand(message, typed, signal) {
        if (agent.profile || agent.models().main.endpoint.chatOnly) return undefined;
        const mentions = findMentions(typed, () => recallLastTurn(agent.conversationLog.history.entries));
        if (!mentions) return undefined;
        const { attachMentioned } = await import("./attach.ts");
        return attachMentioned(mentions, message, agent, signal);
      },
    },
  }),
};
