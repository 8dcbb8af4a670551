import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { tolerate, UNREACHABLE } from "../errors.ts";
import { runGitSync } from "./git.ts";
import { findRepository, type Repository, readGitFile } from "./repository.ts";

interface Head {
  /** The current branch. Absent if HEAD is detached. */
  branch?: string;
  /** The current commit's id. Absent before the first commit. */
  commit?: string;
}

interface HeadState {
  head: Head;
  /** When HEAD or its branch was last written, in milliseconds since 1970. */
  changedAt: number;
}

const BRANCH = /^ref: refs\/heads\/((?!.*\.\.)[^\s\0]+)$/;
export const OBJECT_ID = /^[0-9a-f]{40,64}$/;

/**
 * Reads the current branch and commit. This runs before every request, so it starts git only if refs are in a reftable
 * that has changed.
 */
export class HeadReader {
  #last?: { stamp: string; state: HeadState };

  constructor(
    private readonly workspace: string,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  /** Returns the state of HEAD, or undefined outside a repository. */
  read(): HeadState | undefined {
    const repository = findRepository(this.workspace);
    const content = repository && readGitFile(repository.gitFolder, "HEAD");
    if (!repository || !content) return undefined;
    const { gitFolder, commonFolder } = repository;
    const branch = BRANCH.exec(content)?.[1];
    const times = [
      join(gitFolder, "HEAD"),
      join(gitFolder, "reftable/tables.list"),
      join(commonFolder, "reftable/tables.list"),
      join(commonFolder, "packed-refs"),
      join(commonFolder, "refs/heads", branch ?? "HEAD"),
    ].map((path) => tolerate(UNREACHABLE, () => statSync(path, { throwIfNoEntry: false }))?.ctimeMs ?? 0);
    const loose = branch ? readGitFile(commonFolder, `refs/heads/${branch}`) : content;
    const stamp = [content, loose, ...times].join();
    if (this.#last?.stamp === stamp) return this.#last.state;
    const isReftable = existsSync(join(commonFolder, "reftable"));
    const head = isReftable ? this.#askGit() : { branch, commit: asCommit(loose ?? findPacked(repository, branch)) };
    this.#last = { stamp, state: { head, changedAt: Math.max(...times) } };
    return this.#last.state;
  }

  #askGit(): Head {
    const ask = (...args: string[]): string =>
      runGitSync(args, { cwd: this.workspace, env: this.env }).stdout.toString().trim();
    return {
      branch: ask("symbolic-ref", "--short", "-q", "HEAD") || undefined,
      commit: asCommit(ask("rev-parse", "--verify", "-q", "HEAD")),
    };
  }
}

const asCommit = (text = ""): string | undefined => (OBJECT_ID.test(text) ? text : undefined);

function findPacked({ commonFolder }: Repository, branch = ""): string | undefined {
  const lines = readGitFile(commonFolder, "packed-refs")?.split("\n");
  return lines?.find((line) => line.endsWith(` refs/heads/${branch}`))?.split(" ")[0];
}
