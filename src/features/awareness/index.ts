import type { Feature } from "../../session/commands/feature.ts";
import { createAwarenessStages } from "./stages.ts";

/**
 * Tells the model about changes that it did not make, and keeps its accepted plan and running jobs through compaction.
 */
export const awareness: Feature = { createStages: createAwarenessStages };
