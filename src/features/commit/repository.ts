import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Checkout } from "../../session/checkout.ts";
import { type GitOptions, runGit } from "../../system/git/git.ts";
import { findRepository, type Repository } from "../../system/git/repository.ts";
import { UserError } from "../../util/phrase.ts";
import { GIT_LINK_MODE } from "../changes/git-patch.ts";
import { texts } from "./texts.ts";

/** A file in a tree or an index. */
export interface GitEntry {
  mode: string;
  id: string;
}

/** A file's content as it is in the working tree, which may differ from git's by line endings or a filter. */
export interface Version {
  mode: string;
  bytes: Buffer;
}

/** Git's marker files for unfinished operations. While one exists, the next commit would complete that operation. */
const OPERATIONS = { MERGE_HEAD: "merge", CHERRY_PICK_HEAD: "cherry-pick", REVERT_HEAD: "revert" };

/** The repository that is committed to. All paths are from its root. */
export class CommitTarget {
  readonly repository: Repository;

  constructor(
    private readonly checkout: Checkout,
    private readonly signal?: AbortSignal,
  ) {
    const repository = findRepository(checkout.settings.workspace);
    if (!repository) throw new UserError(texts.noRepository);
    const operation = Object.entries(OPERATIONS).find(([file]) => existsSync(join(repository.gitFolder, file)));
    if (operation) throw new UserError(texts.unfinished(operation[1]));
    const lock = join(repository.gitFolder, "index.lock");
    if (existsSync(lock)) throw new UserError(texts.locked(lock));
    this.repository = repository;
  }

  async git(args: string[], options: Partial<GitOptions> = {}): Promise<Buffer> {
    const { settings, project } = this.checkout;
    const place = { cwd: this.repository.root, env: settings.env, processes: project.processes };
    const { ok, stdout, error } = await runGit(args, { ...place, ...options }, this.signal);
    this.signal?.throwIfAborted();
    if (!ok) throw new UserError(texts.gitFailed(error || `git ${args[0]}`));
    return stdout;
  }

  async text(args: string[], options?: Partial<GitOptions>): Promise<string> {
    return (await this.git(args, options)).toString().trim();
  }

  /** Returns the id of HEAD, or of git's empty tree if there is no commit yet. */
  readHead(): Promise<string> {
    return this.text(["rev-parse", "--verify", "HEAD"]).catch(() =>
      this.text(["hash-object", "-t", "tree", "--stdin"], { input: "" }),
    );
  }

  /** Lists the files in a commit, or in the index if no commit is given. */
  async listEntries(commit?: string): Promise<Map<string, GitEntry>> {
    const listing = await this.git(commit ? ["ls-tree", "-r", "-z", commit] : ["ls-files", "--stage", "-z"]);
    const rows = listing.toString().matchAll(/(\d+) (?:[a-z]+ )?([\da-f]+)(?: \d)?\t([^\0]*)\0/g);
    return new Map([...rows].map(([, mode = "", id = "", path = ""]) => [path, { mode, id }]));
  }

  async read(path: string, { mode, id }: GitEntry): Promise<Version> {
    const args = mode === GIT_LINK_MODE ? ["blob", id] : ["--filters", `--path=${path}`, id];
    return { mode, bytes: await this.git(["cat-file", ...args], { runsFilters: true }) };
  }

  /**
   * Stores a file's content in git. The repository's filters run as in `git add`. Without them, a file that git
   * encrypts would be committed unencrypted.
   */
  async store(path: string, { mode, bytes }: Version): Promise<GitEntry> {
    const args = ["hash-object", "-w", "--stdin", mode === GIT_LINK_MODE ? "--no-filters" : `--path=${path}`];
    return { mode, id: await this.text(args, { input: bytes, runsFilters: true }) };
  }

  /** Writes entries to the index. A path without an entry is removed from it. */
  async setEntries(entries: Map<string, GitEntry | undefined>, head: string, indexFile?: string): Promise<void> {
    const removal = { mode: "0", id: "0".repeat(head.length) };
    const rows = [...entries].map(([path, { mode, id } = removal]) => `${mode} ${id}\t${path}\0`);
    await this.git(["update-index", "-z", "--index-info"], { input: rows.join(""), indexFile });
  }
}
