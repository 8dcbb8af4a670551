import type { Stage } from "../../core/gate.ts";

/** Output shorter than this is left unchanged, because it is not worth loading the code that recognises checks. */
const MIN_LENGTH = 100;
/** Matches commands that may surround checks in a command line, because they print nothing of their own. */
const SILENT = /\b(?:cd|export|source) [^;&|]+|\| *(?:head|tail)\b[^;&|]*|\d?>&\d|[;&\s]/g;

/**
 * Marks the output of a line that ran only checks and passed, so that its noise is removed before the model gets it.
 */
export const markPassingChecks = (named: readonly string[]): Stage => ({
  async around({ effect }, run) {
    const outcome = await run();
    if (effect.kind !== "command" || outcome.exitCode !== 0 || outcome.text.length < MIN_LENGTH) return outcome;
    const sites = (await import("./checks/find.ts")).findChecks(effect.line, named);
    let rest = effect.line;
    for (const { start, end } of sites) rest = rest.slice(0, start) + " ".repeat(end - start) + rest.slice(end);
    if (sites.length === 0 || rest.replace(SILENT, "") !== "") return outcome;
    return { ...outcome, passingCheck: { keepsTables: /cov|bench|size/i.test(effect.line) } };
  },
});
