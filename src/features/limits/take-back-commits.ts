import { join, resolve } from "node:path";
import type { Outcome } from "../../core/tool.ts";
import type { Agent } from "../../session/agent.ts";
import { attachTo } from "../../session/attached.ts";
import type { Folder } from "../../session/folders.ts";
import type { StepRecorder } from "../../session/step-recorder.ts";
import { type Change, readable } from "../../snapshots/change.ts";
import { gitFolderIn, refState, valueIn } from "../../snapshots/git/ref-changes.ts";
import { askGit, idsIn } from "../../snapshots/git/refs.ts";
import { moveRefs } from "../../snapshots/restore/move-refs.ts";
import { runGitSync } from "../../system/git/git.ts";
import { findRepository } from "../../system/git/repository.ts";
import { isForbidden } from "./paths.ts";
import { texts } from "./texts.ts";

/** The commits that a step has added to the checked-out branch. */
interface NewCommits {
  change: Change;
  gitFolder: string;
  root: string;
  base: string;
  tip: string;
  /** Another branch, a tag or a remote has some of them. */
  isShared: boolean;
}

const MAX_FILES_NAMED = 30;

/** The commits that Reins itself has moved a branch back to. That move is a step too, and must not be taken back. */
const restoredTipsOf = attachTo((_: StepRecorder) => new Set<string>());

/**
 * Takes back a step's commits if they hold a change that the path limits forbid. Their other changes stay staged. Call
 * it after the files have been put back. Returns a message for the model.
 */
export async function takeBackCommits(
  agent: Agent,
  folder: Folder,
  recorded: Change[],
  seq: number,
): Promise<string | undefined> {
  const restoredTips = restoredTipsOf(agent.steps);
  const commits = findNewCommits(folder.workspace, recorded);
  const paths = commits && !restoredTips.has(commits.tip) ? listForbidden(agent, commits) : [];
  if (!commits || paths.length === 0) return undefined;

  let isTakenBack = false;
  const reset = async (): Promise<Outcome> => {
    isTakenBack = resetSoftly(commits, paths, folder.workspace);
    return { text: "" };
  };
  if (!commits.isShared) {
    restoredTips.add(commits.base);
    const effect = { kind: "command", line: "git reset" } as const;
    await agent.steps.record({ effect, seq, signal: new AbortController().signal }, reset);
    await agent.checkout.folders.settled();
  }
  const names = paths.slice(0, MAX_FILES_NAMED).join(", ");
  agent.project.warn(isTakenBack ? texts.commitTakenBack(names) : texts.commitStays(names));
  return isTakenBack
    ? `Your commit held a forbidden change to ${names}, so Reins took the commit back. Its other changes are staged: commit them again.`
    : `A commit holds a forbidden change to ${names}, and Reins could not take it back. Tell the user.`;
}

function findNewCommits(workspace: string, recorded: Change[]): NewCommits | undefined {
  const change = recorded.find(({ movesHead, after }) => movesHead && idsIn(valueIn(after)).length > 0);
  if (!change) return undefined;
  const gitFolder = resolve(workspace, readable(gitFolderIn(change)));
  const repository = [workspace, gitFolder]
    .map((start) => findRepository(start))
    .find((each) => each?.gitFolder === gitFolder);
  const [tip] = idsIn(valueIn(change.after));
  if (!repository || !tip) return undefined;
  const list = (...args: string[]): string[] => askGit(gitFolder, ["rev-list", "--first-parent", tip, ...args]) ?? [];
  const branch = change.ref?.replace("refs/heads/", "");
  const own = list("--not", `--exclude=${branch}`, "--branches", "--tags", "--remotes");
  const [before] = idsIn(valueIn(change.before));
  // A new branch began at the parent of its first commit.
  const base =
    before ?? (own.length > 0 ? askGit(gitFolder, ["rev-parse", "--verify", `${own.at(-1)}^`])?.[0] : undefined);
  const added = base ? list(`^${base}`) : [];
  if (!base || added.length === 0) return undefined;
  return { change, gitFolder, root: repository.root, base, tip, isShared: added.some((id) => !own.includes(id)) };
}

/** A file that is committed just as it is on the disk holds the user's own edit, since any other has been put back. */
function listForbidden(agent: Agent, { root, base, tip }: NewCommits): string[] {
  const listDifferent = (...commits: string[]): string[] => {
    const { stdout } = runGitSync(["diff", "--name-only", "--no-renames", "-z", ...commits, "--"], { cwd: root });
    return stdout.toString().split("\0").filter(Boolean);
  };
  const forbidden = listDifferent(base, tip).filter((path) => isForbidden(agent, join(root, path)));
  if (forbidden.length === 0) return [];
  // Git's diff leaves out a file that is not in the index, such as one that the commit removed.
  const { stdout } = runGitSync(
    ["ls-files", "--others", "-z", "--", ...forbidden.slice(0, MAX_FILES_NAMED).map(asPathspec)],
    { cwd: root },
  );
  const unlikeDisk = new Set([...listDifferent(tip), ...stdout.toString().split("\0")]);
  return forbidden.filter((path) => unlikeDisk.has(path));
}

const asPathspec = (path: string): string => `:(literal)${path}`;

/** Moves the branch back, and unstages `paths`. */
function resetSoftly({ change, root, base }: NewCommits, paths: string[], workspace: string): boolean {
  const { left } = moveRefs([{ ...change, before: change.after, after: refState(base) }], workspace, false);
  if (left.length > 0) return false;
  const input = paths.map(asPathspec).join("\0");
  runGitSync(["reset", "-q", "--pathspec-from-file=-", "--pathspec-file-nul"], { cwd: root, input });
  return true;
}
