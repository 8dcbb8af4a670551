import type { Stage } from "../core/gate.ts";
import type { ResultLimit } from "../core/tool.ts";
import type { LargeResults } from "./large-results.ts";

/** Shortens a result that is too long to send whole. */
export const fittingStage = (results: LargeResults, conversation: string, limit: () => ResultLimit): Stage => ({
  after(outcome, { name }) {
    const isOutput = name === "run_command" || name === "job";
    return { ...outcome, text: results[isOutput ? "fitOutput" : "fit"](outcome.text, limit(), conversation) };
  },
});
