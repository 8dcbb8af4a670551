import { randomUUID } from "node:crypto";
import { copyFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import type { Outcome } from "../../core/tool.ts";
import { Jobs } from "../../sandbox/jobs.ts";
import type { Agent } from "../../session/agent.ts";
import { transplant } from "../../system/diff/transplant.ts";
import { MISSING, tolerate } from "../../system/errors.ts";
import { runToEnd } from "../../tools/run-command.ts";
import { UserError } from "../../util/phrase.ts";
import { quoteWord } from "../../util/shell-words.ts";
import { cutMiddle } from "../../util/text.ts";
import type { CommitPlan } from "./plan.ts";
import { CommitTarget, type GitEntry } from "./repository.ts";
import { texts } from "./texts.ts";

export interface CommitResult {
  isMade: boolean;
  /** What git and its hooks printed, with secrets masked. */
  output: string;
  /** Files whose staged content conflicts with the commit. That staged content is left unchanged. */
  stagedConflicts: string[];
}

const TIMEOUT_S = 3600;
const MAX_OUTPUT_LENGTH = 8000;
const BRIEF = "Reins carries out the user's command below by itself. It commits this conversation's changes only.";

/** Runs `work` with an index of its own that holds the planned commit, so that the user's index is not involved. */
export async function withPlannedIndex<Value>(
  { head, versions }: CommitPlan,
  target: CommitTarget,
  work: (indexFile: string) => Promise<Value>,
): Promise<Value> {
  // The temporary index's name ends in `.lock`, so that undo snapshots ignore it.
  const indexFile = join(target.repository.gitFolder, `reins-index-${randomUUID()}.lock`);
  const options = { indexFile, settings: { "core.splitIndex": "false" } };
  try {
    const entries = new Map<string, GitEntry | undefined>();
    for (const [path, version] of versions) entries.set(path, version && (await target.store(path, version)));
    // Starting from the real index keeps its file times, so that git need not read every file again.
    tolerate(MISSING, () => copyFileSync(join(target.repository.gitFolder, "index"), indexFile));
    await target.git(["read-tree", "--reset", head], options);
    await target.setEntries(entries, head, indexFile);
    return await work(indexFile);
  } finally {
    rmSync(indexFile, { force: true });
  }
}

/** Commits as a turn of its own, so that `/undo` reverts the commit and keeps the files. */
export function commitAsTurn(
  agent: Agent,
  plan: CommitPlan,
  message: string,
  signal: AbortSignal,
): Promise<CommitResult> {
  const { checkout, conversationLog, steps } = agent;
  const { log } = conversationLog;
  // Esc stops only `git commit` itself, because the user's index must still be updated once the commit exists.
  const target = new CommitTarget(checkout);
  return withPlannedIndex(plan, target, async (indexFile) => {
    if ((await target.readHead()) !== plan.head) throw new UserError(texts.headMoved);
    const result: CommitResult = { isMade: false, output: "", stagedConflicts: [] };
    const commit = async (): Promise<Outcome> => {
      const outcome = await runGitCommit(agent, indexFile, message, signal);
      const head = await target.readHead();
      result.output = cutMiddle(log.mask(outcome.text), MAX_OUTPUT_LENGTH);
      result.isMade = head !== plan.head;
      if (result.isMade) result.stagedConflicts = await updateIndex(target, plan.committed, head);
      return outcome;
    };
    const { seq } = conversationLog.addMessage({ text: `/commit ${message}`, brief: BRIEF });
    try {
      await steps.record({ effect: { kind: "command", line: "git commit" }, seq, signal }, commit);
      return result;
    } finally {
      await checkout.folders.endTurn(conversationLog.id);
      log.append({ type: "note", text: `${result.isMade ? "Committed" : "Nothing was committed"}:\n${result.output}` });
      log.append({ type: "ended", reason: result.isMade ? "done" : "interrupted" });
    }
  });
}

/**
 * Runs `git commit` in the sandbox if the model's commands run there, because the model may have changed what git's
 * hooks run.
 */
async function runGitCommit(agent: Agent, indexFile: string, message: string, signal: AbortSignal): Promise<Outcome> {
  const { checkout, permissions, project } = agent;
  await permissions.ready;
  const index = `"$(git rev-parse --absolute-git-dir)/${basename(indexFile)}"`;
  const line = `printf '%s\\n' ${quoteWord(message)} | GIT_INDEX_FILE=${index} git commit --file=-`;
  const run = { signal, sandboxed: permissions.commandsAreSandboxed, show() {} };
  const outcome = await runToEnd({ shell: checkout.shell, jobs: new Jobs() }, line, TIMEOUT_S, run);
  await project.secrets.search();
  return outcome;
}

/** Adds the commit to the user's index, so that exactly what they had staged is still staged. Returns the conflicts. */
async function updateIndex(target: CommitTarget, before: Map<string, GitEntry>, head: string): Promise<string[]> {
  const [after, staged] = await Promise.all([target.listEntries(head), target.listEntries()]);
  const isSame = (a?: GitEntry, b?: GitEntry): boolean => a?.id === b?.id && a?.mode === b?.mode;
  const entries = new Map<string, GitEntry | undefined>();
  const conflicts: string[] = [];
  for (const path of new Set([...before.keys(), ...after.keys()])) {
    const [old, next, theirs] = [before, after, staged].map((all) => all.get(path));
    if (isSame(old, next) || isSame(theirs, next)) continue;
    if (isSame(theirs, old)) {
      entries.set(path, next);
      continue;
    }
    const [base, changed, own] = await Promise.all([old, next, theirs].map((each) => each && target.read(path, each)));
    const bytes = changed && own && transplant(base?.bytes ?? Buffer.alloc(0), changed.bytes, own.bytes);
    if (bytes)
      entries.set(path, await target.store(path, { bytes, mode: own.mode === base?.mode ? changed.mode : own.mode }));
    else conflicts.push(path);
  }
  await target.setEntries(entries, head);
  return conflicts;
}
