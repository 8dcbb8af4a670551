import type { Phrase } from "../../util/phrase.ts";
import { findRange, type Git } from "./git-range.ts";

export interface GitChanges {
  diff: string;
  untracked: string[];
  /** The changed files that are left out of the review. */
  withheld: string[];
  note?: Phrase;
}

const DIFF = ["diff", "--relative"];

/** The uncommitted changes in a folder or, given a branch, all changes since the merge base with it. */
export async function gitChanges(branch: string, isPrivate: (name: string) => boolean, git: Git): Promise<GitChanges> {
  const names = async (...args: string[]): Promise<string[]> =>
    (await git(...args)).toString().split("\0").filter(Boolean);
  const { revisions, note } = await findRange(branch, git);
  const changed = await names(...DIFF, "--name-only", "--no-renames", "-z", ...revisions, "--");
  const untracked = revisions.length > 1 ? [] : await names("ls-files", "--others", "--exclude-standard", "-z");
  const withheld = changed.filter(isPrivate);
  const diff = await git(...DIFF, ...revisions, "--", ".", ...withheld.map((name) => `:(exclude,literal)${name}`));
  return {
    diff: diff.toString(),
    untracked: untracked.filter((name) => !isPrivate(name)),
    withheld: [...withheld, ...untracked.filter(isPrivate)],
    note,
  };
}
