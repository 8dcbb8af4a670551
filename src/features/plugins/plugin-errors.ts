import { AsyncLocalStorage } from "node:async_hooks";

const reporters = new AsyncLocalStorage<(error: unknown) => void>();

/** Runs `work` so that uncaught errors from anything it starts, even much later, go to `report`. */
export const withErrorReporter = <Value>(report: (error: unknown) => void, work: () => Value): Value =>
  reporters.run(report, work);

/** Handles an uncaught error. Returns true if a plugin caused it; Reins then shows a warning and continues. */
export function reportPluginError(error: unknown): boolean {
  const report = reporters.getStore();
  if (report) reporters.exit(report, error);
  return report !== undefined;
}
