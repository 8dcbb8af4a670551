import { type BuiltInTool, parameters, text } from "../../tools/context.ts";
import { clip, isObject } from "../../util/text.ts";

/** What the `delegate` tool needs to know about a kind of subagent. */
export interface AgentListing {
  name: string;
  /** When to use the subagent. Absent for a built-in subagent. */
  description?: string;
  readOnly: boolean;
}

const MAX_DESCRIPTION_LENGTH = 200;
const SHORT_DESCRIPTION_LENGTH = 60;
/** The size limit for the list of the user's subagents, which is sent with every request. */
const MAX_LISTING_BYTES = 3500;
const LIST_ALL = "?";
/** The names that other assistants use for the built-in subagents. */
const ALIASES = new Map([
  ["general-purpose", "work"],
  ["general", "work"],
]);

export function delegateTool(agents: readonly AgentListing[]): BuiltInTool<{ task: string; agent?: string }> {
  const named = (name: string | undefined): AgentListing | undefined =>
    agents.find((agent) => agent.name.toLowerCase() === name);
  const find = (typed: unknown): AgentListing | undefined => {
    const name = String(typed || "explore")
      .trim()
      .toLowerCase();
    return named(name) ?? named(ALIASES.get(name));
  };
  const own = agents.filter(({ description }) => description !== undefined);
  return {
    name: "delegate",
    description:
      "Give a subagent a wide search or a separate job. It sees only the task, and you only its answer. Not for what a few calls do.",
    parameters: parameters({
      task: text(),
      "agent?": text(
        `explore (default; only reads) or work (edits, runs commands); several run at once, apart${listForPrompt(own)}`,
      ),
    }),
    // The user's own subagents need their descriptions, so the tool is then listed whole.
    summary: own.length > 0 ? undefined : "delegate(task, agent?: explore|work) for a wide search or a separate job",
    keepsCallsApart: true,
    onlyReads: (args) => (isObject(args) && find(args.agent)?.readOnly) ?? false,
    prepare({ task, agent }, { delegate }) {
      if (agent?.trim() === LIST_ALL)
        return { effect: { kind: "none" }, run: async () => ({ text: describe(own, MAX_DESCRIPTION_LENGTH).trim() }) };
      const found = find(agent);
      if (!found)
        throw new Error(`there is no agent "${agent}". Use one of: ${agents.map(({ name }) => name).join(", ")}.`);
      if (!delegate) throw new Error("a subagent cannot delegate.");
      if (!task.trim()) throw new Error("task is empty.");
      // Delegating needs no approval, because each of the subagent's own calls is checked separately.
      return { effect: { kind: "none" }, run: (run) => delegate(found.name, task, run) };
    },
  };
}

function describe(agents: AgentListing[], length: number): string {
  return agents.map(({ name, description = "" }) => `\n- ${name}: ${clip(description, length)}`).join("");
}

/**
 * Lists the subagents in as much detail as fits: whole descriptions, short descriptions, only the names, or only the
 * count.
 */
function listForPrompt(agents: AgentListing[]): string {
  const hint = `\nAgent "${LIST_ALL}" describes all ${agents.length} of the user's agents.`;
  const listings = [
    describe(agents, MAX_DESCRIPTION_LENGTH),
    describe(agents, SHORT_DESCRIPTION_LENGTH) + hint,
    `, or: ${agents.map(({ name }) => name).join(" ")}${hint}`,
  ];
  return listings.find((listing) => Buffer.byteLength(listing) <= MAX_LISTING_BYTES) ?? hint;
}
