import type { Feature } from "../../session/commands/feature.ts";
import type { RunningAgent, Stages } from "../../session/stages.ts";
import { EarlyStops } from "./early-stops.ts";
import { FALSE_CLAIM_NOTE, FalseClaims } from "./false-claims.ts";
import { SHORT_PROMPT } from "./short-prompt.ts";

/** A message can name a file only if it has a dot or a slash inside a word, or a name such as Makefile. */
const MAY_NAME_FILE = /[./]\w|[A-Z]\w+file\b/;

/**
 * Prevents two mistakes of weak models: guessing the content of a file that the user named, and reporting success after
 * a failure. A small model also gets a shorter prompt.
 */
export const coaching: Feature = { createStages };

function createStages(agent: RunningAgent): Stages {
  const { log } = agent.conversationLog;
  let claims = new FalseClaims();
  let stops = new EarlyStops();
  let lastReply = 0;
  log.events.listen((event) => {
    if (event.type === "reply") lastReply = event.seq;
    if (event.type === "reply" && event.calls.length > 0) claims.startStep();
    if (event.type === "result") claims.add(event);
    if (event.type === "result") stops.add(event);
  });
  return {
    shortPrompt: () => (agent.models().main.isSmall ? SHORT_PROMPT : undefined),
    turn: {
      async expand(message, typed) {
        if (agent.profile || !MAY_NAME_FILE.test(typed)) return undefined;
        const named = await (await import("./named-files.ts")).attachNamedFiles(typed, message, agent);
        return named.length > 0 ? { ...message, attachments: [...(message.attachments ?? []), ...named] } : undefined;
      },
      async begin() {
        claims = new FalseClaims();
        stops = new EarlyStops();
      },
      async conclude({ answer }) {
        const { isSmall, endpoint } = agent.models().main;
        const mayAct = !endpoint.chatOnly && !agent.profile?.readOnly && agent.permissions.mode !== "plan";
        const advice = isSmall && mayAct ? stops.advise(answer) : undefined;
        if (advice) {
          log.append({ type: "note", text: advice, about: "stoppedEarly", replaces: lastReply });
          return "continue";
        }
        if (!claims.detect(answer)) return undefined;
        log.append({ type: "note", text: FALSE_CLAIM_NOTE, about: "falseClaim" });
        return "continue";
      },
    },
  };
}
