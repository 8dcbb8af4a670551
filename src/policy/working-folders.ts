import { posix } from "node:path";
import { HERE, type Platform, withSlashes } from "../util/paths.ts";
import { resolveInGitBash } from "../util/windows-paths.ts";

const MAX_FOLDERS = 32;
const HOME = /^(~|\$(HOME|USERPROFILE)|\$\{(HOME|USERPROFILE)(:?[-?][^}]*)?\})(?=\/|$)/;

/** The possible working directories. A `cd` may fail or run in a subshell, so every earlier folder stays possible. */
export class WorkingFolders {
  #folders: string[];

  constructor(
    workspace: string,
    readonly userHome: string,
    readonly platform: Platform = HERE,
  ) {
    this.#folders = [workspace];
  }

  /** Whether there are too many possible folders to track. */
  get lost(): boolean {
    return this.#folders.length >= MAX_FOLDERS;
  }

  /** Every absolute path that a word might name. */
  resolve(word: string): string[] {
    const path = withSlashes(word, this.platform).replace(HOME, () => this.userHome);
    const resolve = this.platform === "win32" ? resolveInGitBash : posix.resolve;
    return this.#folders.map((folder) => resolve(folder, path));
  }

  /** Keeps only the newest folder. Call it when the last `cd` is known to have succeeded. */
  settle(): void {
    this.#folders = this.#folders.slice(0, 1);
  }

  follow([program, ...args]: string[]): void {
    if (program !== "cd" && program !== "pushd") return;
    const target = args.find((arg) => !/^-./.test(arg)) ?? "~";
    this.#folders = [...new Set([...this.resolve(target), ...this.#folders])].slice(0, MAX_FOLDERS);
  }
}
