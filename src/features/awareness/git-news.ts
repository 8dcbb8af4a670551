import type { GitHead } from "../../core/events/result.ts";
import type { Kept } from "../../core/kept.ts";
import type { Agent } from "../../session/agent.ts";
import { attachTo } from "../../session/attached.ts";
import type { Checkout } from "../../session/checkout.ts";
import { runGit } from "../../system/git/git.ts";
import { HeadReader, OBJECT_ID } from "../../system/git/head.ts";
import { oneLine } from "../../util/format.ts";
import type { Knowledge, Report } from "./knowledge.ts";

const MAX_COMMITS_LISTED = 5;
const MAX_SUBJECT_LENGTH = 120;
const GIT_TIMEOUT_MS = 2000;

const readerOf = attachTo(({ settings }: Checkout) => new HeadReader(settings.workspace, settings.env));

/** Reports a new branch and new commits, unless the model's own git command created them. */
export async function checkHead(agent: Agent, knowledge: Knowledge): Promise<Report> {
  const { checkout, conversationLog } = agent;
  const state = readerOf(checkout).read();
  const known = knowledge.head;
  if (!state) return { news: [] };
  const head = conversationLog.log.mask(state.head);
  if (known && known.branch === head.branch && known.commit === head.commit) return { news: [] };
  const report = (news: string[]): Report => ({ news, known: { head } });
  if (/\bgit\b/.test(knowledge.findOwnCall(state.changedAt)?.line ?? "")) return report([]);
  if (!known) return report(isInSystemPrompt(agent, head) ? [] : [describeBranch(head)]);
  const branch = known.branch === head.branch ? [] : [describeBranch(head)];
  return report([...branch, ...(await describeCommits(agent, known.commit, head.commit))]);
}

export function listKeptHead(agent: Agent, { head }: Knowledge): Kept[] {
  return head && !isInSystemPrompt(agent, head) ? [{ heading: "Since the start:", text: describeBranch(head) }] : [];
}

/** Whether the system prompt already names this branch. It names the branch on which the conversation began. */
function isInSystemPrompt({ conversationLog }: Agent, { branch = "none" }: GitHead): boolean {
  const named = /^Git branch: (\S+?)\.?(?: |$)/m.exec(conversationLog.history.system)?.[1];
  return named === branch;
}

function describeBranch({ branch }: GitHead): string {
  return branch ? `The git branch is now ${oneLine(branch, MAX_SUBJECT_LENGTH)}.` : "Git's HEAD is now detached.";
}

async function describeCommits({ checkout, project }: Agent, from?: string, to?: string): Promise<string[]> {
  if (!to || from === to) return [];
  const { workspace: cwd, env } = checkout.settings;
  async function listCommits(revisions: string, count: number): Promise<string[]> {
    const args = ["log", `--max-count=${count}`, "--format=%h %s", revisions, "--"];
    const signal = AbortSignal.timeout(GIT_TIMEOUT_MS);
    const { stdout } = await runGit(args, { cwd, env, processes: project.processes }, signal);
    const lines = project.secrets.mask(stdout.toString()).split("\n").filter(Boolean);
    return lines.map((line) => oneLine(line, MAX_SUBJECT_LENGTH));
  }
  const isComparable = from !== undefined && OBJECT_ID.test(from);
  const [added, dropped] = await Promise.all([
    listCommits(isComparable ? `${from}..${to}` : to, MAX_COMMITS_LISTED + 1),
    isComparable ? listCommits(`${to}..${from}`, MAX_COMMITS_LISTED + 1) : [],
  ]);
  const news = [...listUnder("New commits:", added), ...listUnder("Commits that HEAD no longer contains:", dropped)];
  return news.length > 0 ? news : [`Git's HEAD is now at ${to.slice(0, 10)}.`];
}

function listUnder(heading: string, commits: string[]): string[] {
  if (commits.length === 0) return [];
  const shown = commits.slice(0, MAX_COMMITS_LISTED).map((commit) => `- ${commit}`);
  return [heading, ...shown, ...(commits.length > shown.length ? ["- and earlier ones"] : [])];
}
