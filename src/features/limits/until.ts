import { mayChangeUsersFiles } from "../../core/events/changes.ts";
import type { CheckRun } from "../../core/events/receipt.ts";
import type { Ending } from "../../core/events.ts";
import { failed } from "../../core/loop.ts";
import type { RunningAgent, TurnState } from "../../session/stages.ts";
import { UNKNOWN_RESULTS } from "../../views/texts/receipt.ts";
import type { CheckOutcome } from "../receipt/api.ts";
import { limitsOf } from "./limits.ts";

const MAX_ENDINGS_WITHOUT_CHANGE = 2;

/** Runs the user's check whenever the model is done, and makes the model continue until the check passes. */
export class UntilCheck {
  #hasChanged = false;
  #endingsWithoutChange = 0;
  /** The check runs that made the `--until` check pass in this turn. */
  #passed?: CheckRun[];

  constructor(private readonly agent: RunningAgent) {
    agent.conversationLog.log.events.listen((event) => {
      if (event.type === "changes") this.#hasChanged ||= mayChangeUsersFiles(event);
    });
  }

  begin(): void {
    this.#hasChanged = false;
    this.#endingsWithoutChange = 0;
    this.#passed = undefined;
  }

  async conclude(turn: TurnState): Promise<Ending | "continue" | undefined> {
    const command = this.#findCommand(turn);
    if (command === undefined) return undefined;
    await this.agent.checkout.folders.settled();
    this.#endingsWithoutChange = this.#hasChanged ? 0 : this.#endingsWithoutChange + 1;
    const problem = await this.#check(command, turn.signal);
    if (problem === undefined || turn.signal.aborted) return undefined;
    if (this.#endingsWithoutChange >= MAX_ENDINGS_WITHOUT_CHANGE) return failed("checkFailed", command);
    this.agent.conversationLog.log.append({
      type: "note",
      text: `The work is not done. Reins ran \`${command}\`, and it did not pass:\n${problem}\nFix the cause, and do not weaken the check. If you cannot, change nothing more and say why.`,
    });
    return "continue";
  }

  /** A turn is done only if the check has passed on the final files, which a background job or a hook may have changed. */
  async finish(ending: Ending, turn: TurnState): Promise<Ending> {
    const command = this.#findCommand(turn);
    const wasDue = this.#passed !== undefined || this.agent.models().main.endpoint.chatOnly;
    if (command === undefined || ending.reason !== "done" || !wasDue) return ending;
    if (this.#passed && !(await this.#isStale(this.#passed))) return ending;
    return (await this.#check(command, turn.signal)) === undefined ? ending : failed("checkFailed", command);
  }

  /**
   * Returns the check to run now, if any. No check runs after a proposed plan or an early workflow step, because the
   * work is not finished.
   */
  #findCommand({ message }: TurnState): string | undefined {
    const { permissions, approve, conversationLog } = this.agent;
    const hasNextStep = conversationLog.history.hasStepAfter(message.step);
    return hasNextStep || (permissions.mode === "plan" && approve) ? undefined : limitsOf(this.agent).until;
  }

  /** Runs the check. If it does not pass, returns a message for the model. */
  async #check(command: string, signal: AbortSignal): Promise<string | undefined> {
    const { runCheck } = await import("../receipt/api.ts");
    let outcome = await runCheck(this.agent, { command }, signal);
    // A check that rewrites code, such as a linter with fixes, must run again, because it has not seen the final files.
    if (outcome.state === "passed" && (await this.#isStale(outcome.runs)))
      outcome = await runCheck(this.agent, { command }, signal);
    const hasPassed = outcome.state === "passed" && !(await this.#isStale(outcome.runs));
    this.#passed = hasPassed ? outcome.runs : undefined;
    await this.agent.checkout.folders.settled();
    this.#hasChanged = false;
    return hasPassed ? undefined : explain(outcome);
  }

  async #isStale(runs: CheckRun[]): Promise<boolean> {
    const { hasChangedSince } = await import("../receipt/api.ts");
    return hasChangedSince(this.agent, runs);
  }
}

function explain({ state, runs, result }: CheckOutcome): string {
  const doubts = runs.flatMap(({ command, why }) => (why ? `[\`${command}\` ${UNKNOWN_RESULTS[why].en}.]` : []));
  const rewrites = state === "passed" ? ["[Files changed while it ran, so it has not checked the final files.]"] : [];
  return [result.text, ...doubts, ...rewrites].join("\n");
}
