import { constants } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";

const SIGNALS = ["SIGTERM", "SIGHUP"] as const;
const SHUTDOWN_TIMEOUT_MS = 3000;

/**
 * On SIGTERM or SIGHUP, gives `stop` a short time before exiting, so that a running command's changes are recorded and
 * can be undone. Returns the function that removes the handlers.
 */
export function cleanUpOnSignal(stop: () => Promise<unknown>): () => void {
  const onSignal = (signal: NodeJS.Signals): void =>
    void Promise.race([stop(), sleep(SHUTDOWN_TIMEOUT_MS)]).finally(() =>
      process.exit(128 + constants.signals[signal]),
    );
  for (const signal of SIGNALS) process.on(signal, onSignal);
  return () => {
    for (const signal of SIGNALS) process.off(signal, onSignal);
  };
}
