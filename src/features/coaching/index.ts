import type { Feature } from "../../session/commands/feature.ts";
import type { RunningAgent, Stages } from "../../session/stages.ts";
import { EarlyStops } from "./early-stops.ts";
import { FALSE_CLAIM_NOTE, FalseClaims } from "./false-claims.ts";
import { SHORT_PROMPT } from "./short-prompt.ts";

/** Questions a report of success after a failure, and gives a small model a shorter prompt and advice. */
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
