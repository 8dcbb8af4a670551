import { AsyncLocalStorage } from "node:async_hooks";

const reporters = new AsyncLocalStorage<(error: unknown) => void>();

/** Whatever `work` sets going, and later throws with nobody to catch it, can be traced back to `report`. */
export const withErrorReporter = <Value>(report: (error: unknown) => void, work: () => Value): Value =>
  reporters.run(report, work);

/** For an uncaught error. True if a plugin caused it, which costs a notice and not the conversation. */
export function reportPluginError(error: unknown): boolean {
  const report = reporters.getStore();
  if (report) reporters.exit(report, error);
  return report !== undefined;
}
