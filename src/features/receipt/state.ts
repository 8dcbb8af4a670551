import type { Agent } from "../../session/agent.ts";
import { attachTo } from "../../session/attached.ts";
import type { StepRecorder } from "../../session/step-recorder.ts";
import type { CheckRecorder } from "./check-recorder.ts";

/** The state about checks that a conversation shares with its subagents. */
interface CheckState {
  /** The conversation's own agent, whose log gets every check. */
  agent?: Agent;
  /** The commands that count as checks in this conversation, beside those in the settings. */
  named: string[];
  /** The recorder of check results. It is created when the first command runs. */
  recorder?: CheckRecorder;
}

const states = attachTo((_: StepRecorder): CheckState => ({ named: [] }));

export function checkStateOf(agent: Agent): CheckState {
  const state = states(agent.steps);
  state.agent ??= agent;
  return state;
}

/** Makes a command line count as a check, whatever program it runs. */
export function nameCheck(agent: Agent, command: string): void {
  const { named } = checkStateOf(agent);
  if (!named.includes(command.trim())) named.push(command.trim());
}
