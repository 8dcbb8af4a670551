import { untilAborted } from "../../core/tool.ts";
import type { Stages } from "../../session/stages.ts";
import type { ServerStartup } from "./startup.ts";
/** Tells the model what the servers say about themselves, and fills in a prompt that is called as `/server:prompt`. */
export function createServerStages(startup: ServerStartup): Stages {
  return {
    notes: () => (startup.servers?.instructions ? [{ topic: "servers", text: startup.servers.instructions }] : []),
    turn: {
      async expand(message, typed, signal) {
        const [, name, words = ""] = /^\/([^\s/]+:[^\s/]+)(?:\s+(.*))?$/s.exec(typed.trimEnd()) ?? [];
        if (!name || message.steering) return undefined;
        try {
          await untilAborted(startup.ready, signal);
          return await startup.servers?.expand(name, words, message, signal);
        } catch (error) {
          // After an interrupt, return without an error, so that the turn ends like any other interrupted turn.
          if (signal.aborted) return undefined;
          throw error;
        }
      },
    },
  };
}
