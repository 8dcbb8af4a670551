import type { Phrase } from "../../util/phrase.ts";
import { common } from "../../views/texts/common.ts";
import type { Session } from "./session.ts";

/**
 * Runs a command's own work, which Esc or Ctrl+C stops. Returns undefined if the work failed because it was stopped.
 */
export function runStoppable<Value>(
  session: Session,
  label: Phrase,
  work: (signal: AbortSignal) => Promise<Value>,
): Promise<Value | undefined> {
  const run = async (signal: AbortSignal): Promise<Value | undefined> => {
    try {
      return await work(signal);
    } catch (error) {
      if (!signal.aborted) throw error;
      session.prompter.say(common.stopped, "progress");
      session.report({ reason: "interrupted" });
      return undefined;
    }
  };
  return session.prompter.during(label, () => session.conversation.exclusively(run));
}
