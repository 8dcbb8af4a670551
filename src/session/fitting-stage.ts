import type { Stage } from "../core/gate.ts";
import type { ResultLimit } from "../core/tool.ts";
import type { LargeResults } from "./large-results.ts";
import { dropCheckNoise } from "./passing-check.ts";
import { foldLibraryFrames } from "./stack-frames.ts";

/** Shortens a result that is too long to send whole. */
export const fittingStage = (results: LargeResults, conversation: string, limit: () => ResultLimit): Stage => ({
  after({ passingCheck, ...outcome }, { name }) {
    const { text, status } = outcome;
    if (name !== "run_command" && name !== "job") return { ...outcome, text: results.fit(text, limit(), conversation) };
    // Shorten stack traces only in the output of jobs, failures and checks. In other output, such as `cat error.log`,
    // the model asked to see the trace.
    const foldsFrames = name === "job" || status === "failed" || passingCheck;
    const denoise = (log: string): string => {
      const folded = foldsFrames ? foldLibraryFrames(log) : log;
      return passingCheck ? dropCheckNoise(folded, passingCheck) : folded;
    };
    return {
      ...outcome,
      text: results.fitOutput(text, limit(), conversation, { denoise, hasPassed: passingCheck !== undefined }),
    };
  },
});
