import { join } from "node:path";
import { Log } from "../../core/log.ts";
import { request } from "../../core/request.ts";
import type { Conversation } from "../../session/conversation.ts";
import { cutMiddle } from "../../util/text.ts";
import { withPlannedIndex } from "./make-commit.ts";
import type { CommitPlan } from "./plan.ts";
import type { CommitTarget } from "./repository.ts";

const SYSTEM =
  "You write a git commit message for the change below. Follow the repository's recent messages in language, prefix, tense, letter case and length, and write a body only if they have one or the reason needs it. Describe only what the diff does. Write only the message.";
const MAX_LENGTH = { diff: 40_000, requests: 4000, example: 600 };
const EXAMPLE_COUNT = 12;

/** Asks the model for a message in the repository's style. The request stays out of the conversation's history. */
export async function draftMessage(
  conversation: Conversation,
  plan: CommitPlan,
  target: CommitTarget,
  signal: AbortSignal,
): Promise<string> {
  const { checkout, project, conversationLog, models } = conversation.agent;
  const { main, window } = models();
  const secret = [...plan.versions.keys()].filter((path) => checkout.isPrivate(join(target.repository.root, path)));
  const args = ["diff", "--cached", "--stat", "--patch", "-M", plan.head, "--", "."];
  const excluded = secret.map((path) => `:(exclude,literal)${path}`);
  const diff = await withPlannedIndex(plan, target, (indexFile) => target.text([...args, ...excluded], { indexFile }));
  // Read recent commit messages as examples of style. This finds none in a new repository.
  const log = await target.text(["log", "--no-merges", "-z", `-${EXAMPLE_COUNT}`, "--format=%B"]).catch(() => "");
  await project.secrets.search();
  const fit = (text: string, length: number): string => cutMiddle(project.secrets.mask(text.trim()), length);
  const examples = log.split("\0").map((each) => fit(each, MAX_LENGTH.example));
  const requests = conversation.turns().map(({ text }) => text);
  const text = [
    `Recent messages:\n${examples.filter(Boolean).join("\n---\n") || "None."}`,
    `What the user asked for:\n${fit(requests.join("\n"), MAX_LENGTH.requests)}`,
    `The change:\n${fit(diff, Math.min(MAX_LENGTH.diff, window.size))}`,
  ].join("\n\n");
  const prompt = { system: SYSTEM, tools: [], messages: [{ role: "user" as const, text }] };
  const reply = await request(main, prompt, { tokens: 0 }, new Log(), signal);
  conversationLog.log.append({ type: "aside", model: main.name, host: main.host, usage: reply.usage });
  signal.throwIfAborted();
  return project.secrets.mask(reply.text.trim().replace(/^```.*\n([\s\S]*?)\n```$/, "$1"));
}
