import type { AgentListing } from "./delegate.ts";

/** A kind of subagent. */
export interface AgentDefinition extends AgentListing {
  prompt: string;
  /** Tool names as the user wrote them. If absent, the subagent gets every tool that it is allowed to have. */
  tools?: string[];
  without?: string[];
  model?: string;
  maxSteps?: number;
  /** The fields in the subagent's file that Reins ignores, spelled as in the file. */
  unusedFields?: string[];
  /** The file that defines the subagent. */
  path?: string;
}

export const EXPLORE: AgentDefinition = {
  name: "explore",
  readOnly: true,
  prompt:
    "You search a project for another agent, and change nothing. Put every call you can in one reply, and read only what you need. Give paths and line numbers, and say what you did not find.",
};
export const WORK: AgentDefinition = {
  name: "work",
  readOnly: false,
  prompt:
    "You carry out one job in a project for another agent. Read before you change, keep to the job and to the code's own style, and check your work. Do not commit, push, install or delete unasked. Say what changed, how you checked it, and what is left.",
};
