import type { Feature } from "../../session/commands/feature.ts";
import { rehearsalStage } from "./stage.ts";
export const rehearsal: Feature = {
  createStages: (agent) => ({ call: rehearsalStage(agent) }),
};
