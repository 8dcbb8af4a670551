import { join } from "node:path";
import type { Ending } from "../../core/events.ts";
import type { Agent } from "../../session/agent.ts";
import type { Checkout } from "../../session/checkout.ts";
import type { Conversation } from "../../session/conversation.ts";
import type { Finished } from "../../session/stages.ts";
import type { Language } from "../../util/phrase.ts";
import { UserError } from "../../util/phrase.ts";
import { definitionsOf, subagentsOf } from "../subagents/index.ts";
import type { AgentDefinition } from "../subagents/kinds.ts";
import { gitChanges } from "./git-changes.ts";
import { gitIn } from "./git-range.ts";
import { texts } from "./texts.ts";

const PROMPT =
  "You review a change to a project, and change nothing. Read the code around it before you judge. Report only what you can show: bugs, broken callers, missed cases, security holes, missing tests. Put the worst first, each with its path and line, what goes wrong and when. Leave out matters of taste. If you find nothing, say so, and what you checked.";
const ROOM = { characters: 100_000, tokens: 25_000 };
const MAX_NEW_FILES = 200;

/** A turn in which a subagent reviews the uncommitted changes, or a branch. Its findings are the answer. */
export function runReview(conversation: Conversation, branch: string, language: Language): Promise<Finished> {
  const { agent } = conversation;
  return conversation.exclusively(async (signal) => {
    const task = await writeTask(branch, language === "zh" ? "Chinese" : "English", agent, signal);
    const instead = async (): Promise<Ending> => {
      const { answer, ...ending } = await subagentsOf(agent).run(findReviewer(agent.checkout), task, signal);
      if (ending.reason === "done" || ending.reason === "limit")
        agent.conversationLog.log.append({ type: "reply", text: answer, calls: [], usage: {} });
      return ending;
    };
    return conversation.runner.run({ text: `/review ${branch}`.trim() }, { instead }, signal);
  });
}

/** A user's subagent named `review` supplies the prompt and the model, but the reviewer stays read-only. */
function findReviewer(checkout: Checkout): AgentDefinition {
  const own = definitionsOf(checkout).all.find(({ name }) => name.toLowerCase() === "review");
  return { name: "review", prompt: PROMPT, ...own, readOnly: true };
}

/** Writes the prompt for the reviewing subagent. Throws if there is nothing to review. */
async function writeTask(branch: string, language: string, agent: Agent, signal: AbortSignal): Promise<string> {
  const { secrets, largeResults, warn } = agent.project;
  const { settings } = agent.checkout;
  const { workspace: cwd } = settings;
  const isPrivate = (name: string): boolean => agent.checkout.isPrivate(join(cwd, name));
  const { diff, untracked, withheld, note } = await gitChanges(branch, isPrivate, gitIn(agent.checkout, signal));
  if (note) warn(note);
  if (withheld.length > 0) warn(texts.notReviewed(withheld.join(", ")));
  if (!diff && untracked.length === 0) throw new UserError(branch ? texts.sameAs(branch) : texts.nothingToReview);
  await secrets.search();
  const more = untracked.length > MAX_NEW_FILES ? `\nand ${untracked.length - MAX_NEW_FILES} more` : "";
  return [
    `Review ${branch ? `the difference from ${branch}` : "the uncommitted changes"}. Answer in ${language}.`,
    diff && largeResults.fit(secrets.mask(diff), ROOM, agent.conversationLog.root),
    untracked.length > 0 &&
      `These files are new. Read those that matter:\n${untracked.slice(0, MAX_NEW_FILES).join("\n")}${more}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
