import { dirname, join, resolve } from "node:path";
import { attempt, readTextFile } from "../files.ts";

const read = (folder: string, name: string): string | undefined =>
  attempt(() => readTextFile(join(folder, name)))?.trim();

/**
 * Where git's `HEAD` is: its branch and commit. Undefined outside a repository and before the first commit.
 * Read from files, so that no git configuration gets to run anything.
 */
export function headOf(folder: string): string | undefined {
  const git = resolve(folder, read(folder, ".git")?.replace(/^gitdir: */, "") ?? ".git");
  const head = read(git, "HEAD");
  if (!head) return dirname(folder) === folder ? undefined : headOf(dirname(folder));
  if (!head.startsWith("ref: ")) return head;
  const branch = head.slice("ref: ".length);
  const shared = resolve(git, read(git, "commondir") ?? ".");
  const commit =
    read(shared, branch) ??
    read(shared, "packed-refs")
      ?.split("\n")
      .find((line) => line.endsWith(` ${branch}`))
      ?.split(" ")[0] ??
    // A reftable is binary. Its list changes with any ref, which warns too often rather than never.
    read(shared, "reftable/tables.list");
  return commit && `${branch} ${commit}`;
}
