import type { Feature } from "../../session/commands/feature.ts";
import { writersOf } from "./writers.ts";

export const writers: Feature = {
  createStages(agent) {
    // A subagent needs no tracking of its own, because its changes are logged in the main conversation.
    if (agent.profile) return {};
    const own = writersOf(agent.conversationLog);
    own.follow(agent);
    return { turn: { begin: async () => own.warn(agent) } };
  },
};
