import { resolve } from "node:path";
import type { Left } from "../../core/events/changes.ts";
import { runGitSync } from "../../system/git/git.ts";
import { type Change, readable } from "../change.ts";
import { gitFolderIn, valueIn } from "../git/ref-changes.ts";
import { idIn, idsIn, linesOf, messageIn, readRefs, STASH, targetOf, UNDO_HEAD } from "../git/refs.ts";

const REFLOG_MESSAGE = "reins undo or redo";

class GitFailure extends Error {}

/** Moves refs through git, so that each move is in a reflog. Refs that already have the right value are skipped. */
export function moveRefs(changes: Change[], workspace: string, resumed: boolean): { changes: Change[]; left: Left[] } {
  const done: Change[] = [];
  const left: Left[] = [];
  for (const folder of new Set(changes.map(gitFolderIn))) {
    const gitFolder = resolve(workspace, readable(folder));
    const now = readRefs(gitFolder);
    const own = changes.filter((change) => gitFolderIn(change) === folder);
    for (const change of own.toSorted((a, b) => rankOf(a, own) - rankOf(b, own))) {
      const { ref = "", git } = change;
      const value = now?.get(ref);
      const wanted = valueIn(change.after);
      const isDue = value === valueIn(change.before) || (resumed && ref === STASH);
      if (!now || (value !== wanted && !isDue)) {
        left.push({ path: `${git}/`, why: "gitChanged" });
        break;
      }
      try {
        if (value !== wanted) moveRef(gitFolder, ref, value, wanted);
        done.push(change);
      } catch (error) {
        if (!(error instanceof GitFailure)) throw error;
        left.push({ path: `${git}/`, why: "failed", cause: error.message });
        break;
      }
    }
  }
  return { changes: done, left };
}

/**
 * Orders the ref changes. HEAD moves while its old and new branches both exist, or its reflog would record a move
 * through no commit.
 */
function rankOf({ ref = "", after }: Change, all: Change[]): number {
  if (ref === "HEAD") return 2;
  if (after !== "") return 1;
  // Git cannot have refs named `a` and `a/b` at the same time, so one may be in the other's way.
  const isInTheWay = all.some(({ ref: other = "" }) => other.startsWith(`${ref}/`) || ref.startsWith(`${other}/`));
  return isInTheWay ? 0 : 3;
}

function moveRef(gitFolder: string, name: string, from?: string, to?: string): void {
  const git = (...args: string[]): void => {
    const { ok, error } = runGitSync(args, { cwd: gitFolder, gitFolder, workTree: gitFolder });
    if (!ok) throw new GitFailure(error);
  };
  const update = (message: string, ...args: string[]): void =>
    git("update-ref", "--no-deref", "--create-reflog", "-m", message, ...args);
  // A deleted ref loses its reflog, so the dropped commits are recorded under `UNDO_HEAD`.
  for (const id of idsIn(from).filter((each) => !to?.includes(each)))
    update(`reins dropped from ${name}`, UNDO_HEAD, id);
  const target = targetOf(to);
  if (!to) git("update-ref", "--no-deref", "-m", REFLOG_MESSAGE, "-d", name);
  else if (target) git("symbolic-ref", "-m", REFLOG_MESSAGE, name, target);
  else if (name !== STASH) update(REFLOG_MESSAGE, name, to);
  else {
    const current = linesOf(from).reverse();
    const wanted = linesOf(to).reverse();
    const firstChange = current.findIndex((entry, i) => entry !== wanted[i]);
    const shared = firstChange < 0 ? current.length : firstChange;
    if (shared === 0 && from) git("update-ref", "-d", STASH);
    else for (const _ of current.slice(shared)) git("reflog", "delete", "--updateref", "--rewrite", `${STASH}@{0}`);
    for (const entry of wanted.slice(shared)) update(messageIn(entry) || "stash", STASH, idIn(entry));
  }
}
