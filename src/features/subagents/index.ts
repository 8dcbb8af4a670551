import { attachTo } from "../../session/attached.ts";
import type { Checkout } from "../../session/checkout.ts";
import type { Feature } from "../../session/commands/feature.ts";
import type { RunningAgent } from "../../session/stages.ts";
import { Agents } from "./definitions.ts";
import { delegateTool } from "./delegate.ts";
import { Subagents } from "./subagents.ts";

/** The subagent definitions of a checkout (the workspace, or a copy of it). */
export const definitionsOf = attachTo(
  ({ settings, isPrivate, project }: Checkout) => new Agents(settings, isPrivate, project.warnOnce),
);

export const subagentsOf = attachTo((agent: RunningAgent) => new Subagents(agent, definitionsOf(agent.checkout)));

function offerTool(checkout: Checkout): void {
  checkout.project.toolbox.setBuiltIn(delegateTool(definitionsOf(checkout).all));
}

export const subagents: Feature = {
  load: async (checkout) => offerTool(checkout),
  async refresh(checkout) {
    await definitionsOf(checkout).refresh();
    offerTool(checkout);
  },
  createStages: (agent) => (agent.profile ? {} : { toolContext: { delegate: subagentsOf(agent).delegate } }),
};
