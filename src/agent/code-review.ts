import { join } from "node:path";
import type { AgentDefinition } from "../extensions/agents.ts";
import { gitChanges } from "../host/git-changes.ts";
import { UserError } from "../i18n/phrase.ts";
import { subagents as phrases } from "../i18n/subagents.ts";
import type { Services } from "./services.ts";

const PROMPT =
  "You review a change to a project, and change nothing. Read the code around it before you judge. Report only what you can show: bugs, broken callers, missed cases, security holes, missing tests. Put the worst first, each with its path and line, what goes wrong and when. Leave out matters of taste. If you find nothing, say so, and what you checked.";
const ROOM = { characters: 100_000, tokens: 25_000 };
const MOST_NEW_FILES = 200;

/** A user's subagent named `review` gives its prompt and its model, and still only reads. */
export function reviewer({ agents }: Services): AgentDefinition {
  const own = agents.all.find(({ name }) => name.toLowerCase() === "review");
  return { name: "review", prompt: PROMPT, ...own, readOnly: true };
}

/** The reviewer's task. Throws if there is nothing to review. */
export async function reviewTask(
  branch: string,
  { conversation, language }: { conversation: string; language: string },
  services: Services,
  signal: AbortSignal,
): Promise<string> {
  const { settings, processes, secrets, largeResults, warn } = services;
  const { workspace: cwd, env } = settings;
  const isPrivate = (name: string): boolean => services.isPrivate(join(cwd, name));
  const { diff, untracked, withheld } = await gitChanges(branch, isPrivate, { cwd, env, processes }, signal);
  if (withheld.length > 0) warn(phrases.notReviewed(withheld.join(", ")));
  if (!diff && untracked.length === 0) throw new UserError(branch ? phrases.sameAs(branch) : phrases.nothingToReview);
  await secrets.search();
  const more = untracked.length > MOST_NEW_FILES ? `\nand ${untracked.length - MOST_NEW_FILES} more` : "";
  return [
    `Review ${branch ? `the difference from ${branch}` : "the uncommitted changes"}. Answer in ${language}.`,
    diff && largeResults.fit(secrets.mask(diff), ROOM, conversation),
    untracked.length > 0 &&
      `These files are new. Read those that matter:\n${untracked.slice(0, MOST_NEW_FILES).join("\n")}${more}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
