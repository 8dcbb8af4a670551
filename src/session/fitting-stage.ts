import type { Stage } from "../core/gate.ts";
import type { ResultLimit } from "../core/tool.ts";
import type { LargeResults } from "./large-results.ts";

/** Shortens a result that is too long to send whole. */
export const fittingStage = (results: LargeResults, conversation: string, limit: () => ResultLimit): Stage => ({
  after(outcome, { name }) {
    if (name !== "run_command" && name !== "job")
      return { ...outcome, text: results.fit(outcome.text, limit(), conversation) };
    // A stack trace in the output of a command that succeeded, such as `cat error.log`, is what the model asked to see.
    const foldsFrames = name === "job" || outcome.status === "failed";
    return { ...outcome, text: results.fitOutput(outcome.text, limit(), conversation, foldsFrames) };
  },
});
