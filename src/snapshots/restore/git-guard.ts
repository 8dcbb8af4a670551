import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import type { LeftBecause } from "../../core/events/changes.ts";
import { findRepository } from "../../system/git/repository.ts";
import { wayTo, withSlashes } from "../../util/paths.ts";
import { type Change, readable } from "../change.ts";
import { isGitNoise, isGitObject } from "../folders.ts";
import {
  askGit,
  headCommitOf,
  idIn,
  idsIn,
  linesOf,
  messageIn,
  type Refs,
  readReflog,
  readRefs,
  STASH,
} from "../git/refs.ts";
import type { PlannedView } from "./view.ts";

/** Matches reflog entries that only move to an existing commit. */
const MAKES_NO_COMMIT = /^(checkout|reset|branch|clone|fetch)\b|: fast-forward$|\((start|abort)\):|^$/i;
const MAX_COMMITS_CHECKED = 50;

/** A plan to move the refs in `names` from their values in `now` to those in `planned`. */
interface RefMoves {
  gitFolder: string;
  /** The path of the git folder that these refs are restored with. */
  group: string;
  now: Refs;
  planned: Refs;
  names: string[];
}

/** Returns the reason why the refs must not be moved, if there is one. */
export function findRefConflict(moves: RefMoves, view: PlannedView): LeftBecause | undefined {
  return objectToDropping(moves) ?? objectToFilesAbove(moves, view) ?? objectToMissingCommits(moves, view);
}

/**
 * Returns the reason why a repository that a step created must not be removed. `changes` are planned for its git
 * folder.
 */
export function findRemovalConflict(folder: string, changes: Change[], view: PlannedView): LeftBecause | undefined {
  const whole = changes.find(({ path }) => path === folder);
  if (whole?.after !== "" || !whole.before.startsWith("folder")) return undefined;
  const gitFolder = resolve(view.disk.workspace, readable(view.originOf(folder)));
  if (holdsMore(gitFolder, folder, changes)) return "gitChanged";
  const now = readRefs(gitFolder);
  return now && objectToDropping({ gitFolder, group: folder, now, planned: new Map(), names: [...now.keys()] });
}

/** Whether the repository contains files that the step did not create, which the user may have added since. */
function holdsMore(place: string, folder: string, changes: Change[]): boolean {
  const known = new Set(changes.map(({ path }) => readable(path)));
  const paths = readdirSync(place, { recursive: true, encoding: "utf8" }).map(
    (name) => `${readable(folder)}/${withSlashes(name)}`,
  );
  return paths.some((path) => !known.has(path) && !isGitNoise(path));
}

/**
 * Returns a ref's reflog entries since it last pointed to `commit`, except those from undo and redo. Returns undefined
 * if there is no reflog.
 */
function entriesSince(gitFolder: string, name: string, commit?: string): string[] | undefined {
  const entries = readReflog(gitFolder, name).filter((entry) => !messageIn(entry).startsWith("reins "));
  if (entries.length === 0) return undefined;
  const end = entries.findIndex((entry) => idIn(entry) === commit);
  return end < 0 ? entries : entries.slice(0, end);
}

/** Refuses to drop a commit that another ref contains, because it has been pushed or the user has built on it. */
function objectToDropping({ gitFolder, now, planned, names }: RefMoves): LeftBecause | undefined {
  const branches = names.filter((name) => /^(HEAD$|refs\/heads\/)/.test(name) && idsIn(now.get(name)).length > 0);
  const made = branches.flatMap((name) => {
    const entries = entriesSince(gitFolder, name, name === "HEAD" ? headCommitOf(planned) : planned.get(name));
    return entries?.filter((entry) => !MAKES_NO_COMMIT.test(messageIn(entry))).map(idIn) ?? idsIn(now.get(name));
  });
  if (made.length === 0) return undefined;
  // Checking a sample is enough: later commits build on the first commit, or on one of the newest.
  const telling = new Set([...made.slice(-1), ...made.slice(0, MAX_COMMITS_CHECKED)]);
  const filters = [...telling].map((id) => `--contains=${id}`);
  const holders = askGit(gitFolder, ["for-each-ref", "--format=%(refname)", ...filters]);
  if (!holders) return "gitUnchecked";
  const others = holders.filter((name) => !names.includes(name));
  if (others.some((name) => name.startsWith("refs/remotes/"))) return "gitPushed";
  return others.length > 0 ? "gitBuiltOn" : undefined;
}

/**
 * If the workspace is a subfolder, undo cannot restore files outside it, so refs that would change them must stay. A
 * plain commit changes no files.
 */
function objectToFilesAbove({ gitFolder, group, now, planned }: RefMoves, view: PlannedView): LeftBecause | undefined {
  const { workspace } = view.disk;
  const root = findRepository(workspace)?.root ?? workspace;
  if (!group.startsWith("../") || root === workspace) return undefined;
  const differAbove = (one: string, other: string): boolean => {
    const paths = askGit(gitFolder, ["diff-tree", "-r", "--name-only", "--no-renames", one, other]);
    return paths?.some((path) => !path.replace(/^"/, "").startsWith(`${wayTo(workspace, root)}/`)) ?? true;
  };
  const dropped = linesOf(now.get(STASH)).filter((entry) => !planned.get(STASH)?.includes(entry));
  if (dropped.map(idIn).some((id) => differAbove(`${id}^`, id))) return "gitOutside";
  const from = headCommitOf(now);
  const to = headCommitOf(planned);
  if (!from || !to || from === to) return undefined;
  const entries = entriesSince(gitFolder, "HEAD", to);
  const onlyCommits = entries?.every((entry) => /^commit\b/.test(messageIn(entry)) || idIn(entry) === to);
  return !onlyCommits && differAbove(from, to) ? "gitOutside" : undefined;
}

/** Refuses to point a ref at a commit that git has since pruned, which would break the repository. */
function objectToMissingCommits({ gitFolder, planned, names }: RefMoves, view: PlannedView): LeftBecause | undefined {
  if (view.changes.some(({ path, before }) => before === "" && isGitObject(path))) return undefined;
  const wanted = names.flatMap((name) => idsIn(planned.get(name)));
  if (wanted.length === 0) return undefined;
  const answers = askGit(gitFolder, ["cat-file", "--batch-check"], `${wanted.join("\n")}\n`);
  return answers?.some((line) => line.endsWith(" missing")) ? "gitChanged" : undefined;
}
