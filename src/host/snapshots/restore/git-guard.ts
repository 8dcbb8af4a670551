import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import type { LeftBecause } from "../../../core/events.ts";
import { withSlashes } from "../../../core/paths.ts";
import { runGitSync } from "../../git.ts";
import { findRepository } from "../../repository.ts";
import { type Change, hashIn, readable, type State } from "../change.ts";
import { isGitNoise, isGitObject } from "../folders.ts";
import type { PlannedView } from "./view.ts";

const HASH = /\b[\da-f]{40}(?:[\da-f]{24})?\b/g;
/** Reflog entries that only move to a commit that was there. */
const MAKES_NO_COMMIT = /^(checkout|reset|branch|clone|fetch)\b|: fast-forward$|\((start|finish|abort)\):|^$/i;
const MOST_COMMITS_CHECKED = 50;

/** Why the planned changes to one git folder must not be made, if there is a reason. They go from now to as it was. */
export function objectToGit(folder: string, changes: Change[], view: PlannedView): LeftBecause | undefined {
  const { disk } = view;
  const workspace = readable(disk.root);
  const placeOf = (path: string): string => resolve(workspace, readable(view.originOf(path)));
  const textOf = (state: State): string => disk.read(hashIn(state) ?? "none")?.toString("latin1") ?? "";
  const whole = changes.find(({ path }) => path === folder);
  if (whole?.before === "") return undefined;
  if (whole?.after === "" && holdsMore(placeOf(folder), folder, changes)) return "gitChanged";

  const refs = new Set(changes.flatMap(({ path }) => /\/(refs\/(?!remotes\/).*)$/s.exec(readable(path))?.[1] ?? []));
  for (const { path, before, after } of changes.filter((change) =>
    /\/logs\/(HEAD|refs\/(?!remotes\/).+)$/s.test(change.path),
  )) {
    const entries = entriesAdded(textOf(after), textOf(before));
    const gitFolder = placeOf(path.replace(/\/logs\/(HEAD|refs\/.+)$/s, ""));
    const made = entries.filter(({ message }) => !MAKES_NO_COMMIT.test(message)).map(({ to }) => to);
    const objection = objectToDropping(made, refs, gitFolder);
    if (objection) return objection;
    const touchedFiles = entries.some(
      ({ from, to, message }) => !/^commit\b/.test(message) && !(from === to && /^(checkout|branch)/i.test(message)),
    );
    // From a subfolder, undo cannot follow with the files above it.
    if (
      path.endsWith("/HEAD") &&
      touchedFiles &&
      folder.startsWith("../") &&
      findRepository(workspace)?.root !== workspace
    )
      return "gitOutside";
  }
  const moved = changes.filter(({ path }) => /\/refs\/heads\//.test(path) && !path.includes("/logs/"));
  const unlogged = moved.filter(
    ({ path }) => !changes.some((other) => other.path === path.replace("/refs/", "/logs/refs/")),
  );
  const tips = unlogged.flatMap(({ before }) => textOf(before).match(HASH) ?? []);
  return (
    objectToDropping(tips, refs, placeOf(folder)) ??
    (moved.length > 0 && !whole ? objectToOtherWorktrees(refs, placeOf(folder), workspace, folder) : undefined) ??
    objectToMissingCommits(changes, textOf, placeOf(folder))
  );
}

function entriesAdded(earlier: string, later: string): { from: string; to: string; message: string }[] {
  const known = new Set(earlier.split("\n"));
  const lines = later.split("\n").filter((line) => line && !known.has(line));
  return lines.map((line) => {
    const [from = "", to = ""] = line.split(" ");
    return { from, to, message: line.split("\t")[1] ?? "" };
  });
}

/** A repository that the step made may have got more from the user since. */
function holdsMore(place: string, folder: string, changes: Change[]): boolean {
  const known = new Set(changes.map(({ path }) => readable(path)));
  const paths = readdirSync(place, { recursive: true, encoding: "utf8" }).map(
    (name) => `${readable(folder)}/${withSlashes(name)}`,
  );
  return paths.some((path) => !known.has(path) && !isGitNoise(path));
}

/** `refs` are those that go back. Any other that holds one of these commits is a remote's, or the user's later work. */
function objectToDropping(commits: string[], refs: Set<string>, gitFolder: string): LeftBecause | undefined {
  if (commits.length === 0) return undefined;
  // Later commits build on the first, or else on one of the last.
  const telling = [...new Set([...commits.slice(0, 1), ...commits.slice(-MOST_COMMITS_CHECKED)])];
  const holders = git(gitFolder, ["for-each-ref", "--format=%(refname)", ...telling.map((id) => `--contains=${id}`)]);
  if (holders === undefined) return "gitUnchecked";
  const others = holders.split("\n").filter((name) => name && !refs.has(name));
  if (others.some((name) => name.startsWith("refs/remotes/"))) return "gitPushed";
  return others.length > 0 ? "gitBuiltOn" : undefined;
}

/** A branch that is checked out elsewhere was moved from there, or is in use there. */
function objectToOtherWorktrees(
  refs: Set<string>,
  gitFolder: string,
  workspace: string,
  folder: string,
): LeftBecause | undefined {
  const own = folder.startsWith("../") ? findRepository(workspace)?.root : resolve(gitFolder, "..");
  const lines =
    git(gitFolder, ["for-each-ref", "--format=%(refname) %(worktreepath)", "refs/heads"])?.split("\n") ?? [];
  const elsewhere = lines.some((line) => {
    const [, name = "", worktree = ""] = /^(\S+) (.*)/.exec(line) ?? [];
    // For a submodule, git names its git folder.
    return refs.has(name) && worktree !== "" && ![own, gitFolder].includes(resolve(worktree));
  });
  return elsewhere ? "gitBuiltOn" : undefined;
}

/** A ref to a commit that has been pruned since would break the repository. */
function objectToMissingCommits(
  changes: Change[],
  textOf: (state: State) => string,
  gitFolder: string,
): LeftBecause | undefined {
  if (changes.some(({ path, before }) => before === "" && isGitObject(path))) return undefined;
  const refs = changes.filter(
    ({ path }) => /\/(refs\/.+|packed-refs|HEAD)$/s.test(path) && !/\/(logs|modules)\//.test(path),
  );
  const wanted = refs.flatMap(({ before, after }) => {
    const present = new Set(textOf(before).match(HASH));
    return (textOf(after).match(HASH) ?? []).filter((id) => !present.has(id));
  });
  if (wanted.length === 0) return undefined;
  return git(gitFolder, ["cat-file", "--batch-check"], `${wanted.join("\n")}\n`)?.includes(" missing")
    ? "gitChanged"
    : undefined;
}

/** Undefined if git cannot say. */
function git(gitFolder: string, args: string[], input = ""): string | undefined {
  const { ok, stdout } = runGitSync(args, { cwd: gitFolder, gitFolder, input });
  return ok ? stdout.toString() : undefined;
}
