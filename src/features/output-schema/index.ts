import type { Agent } from "../../session/agent.ts";
import { attachTo } from "../../session/attached.ts";
import type { Feature } from "../../session/commands/feature.ts";
import type { AnswerCheck } from "./answer-check.ts";

const stateOf = attachTo((_agent: Agent): { check?: AnswerCheck } => ({}));

/** From now on, the agent's turn is done only when its answer is JSON that fits the schema in this file. */
export async function requireSchema(agent: Agent, path: string): Promise<AnswerCheck> {
  const { AnswerCheck } = await import("./answer-check.ts");
  const check = new AnswerCheck(path, agent.conversationLog.log);
  stateOf(agent).check = check;
  return check;
}

export const outputSchema: Feature = {
  createStages(agent) {
    const state = stateOf(agent);
    return {
      keep: () => state.check?.listKept() ?? [],
      turn: {
        accept: async () => state.check?.begin(),
        conclude: async ({ answer }) => state.check?.conclude(answer),
      },
    };
  },
};
