import { hash } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { tolerate, UNREACHABLE } from "../system/errors.ts";
import { readState, writeState } from "../system/files/files.ts";
import { namesIn, storeOf } from "../system/files/paths.ts";
import { findMainFolder } from "../system/git/worktrees.ts";
import { isInside, shortPath, wayTo } from "../util/paths.ts";
import { UserError } from "../util/phrase.ts";
import { texts } from "./texts.ts";

const MAX_ENTRIES = 2000;
const MAX_HASHED_BYTES = 20 * 2 ** 20;

/** The files and settings in one folder that need trust, because they could run code or redirect prompts. */
export interface NeedsTrust {
  folder: string;
  /** The files and folders that need trust. Some may not exist. */
  paths: string[];
  /** Extra text to show after a file's name, by path. */
  details: Record<string, string>;
  /** Describes the folder's own endpoint, if that needs trust. */
  endpoint?: string;
}

/**
 * The endpoint is stored separately from the hash, so that overriding it with a flag does not revoke trust in the
 * files.
 */
type Answer = { hash?: string; endpoint?: string; declined?: string };

interface Question {
  endpoint?: string;
  /**
   * The files that store the user's trust decision, each with the hash that it must contain. Empty if there are too
   * many files to hash.
   */
  records: { file: string; hash: string }[];
}

/**
 * What needs trust in the folders from the repository's root to the workspace, and whether the user has accepted it
 * unchanged.
 */
export class Trust {
  /** One line for each item that needs trust, to show to the user. */
  readonly items: string[] = [];
  readonly #questions: Question[] = [];

  constructor(workspace: string, reinsHome: string, folders: NeedsTrust[]) {
    for (const { folder, paths, details, endpoint } of folders) {
      const files = filesUnder(paths);
      const items = (files ?? paths.filter(existsSync)).map(
        (path) => shortPath(path, workspace) + (details[path] ?? ""),
      );
      if (endpoint) items.push(endpoint);
      if (items.length === 0) continue;
      this.items.push(...items);
      this.#questions.push({ endpoint, records: files ? listRecords(folder, files, reinsHome) : [] });
    }
  }

  get granted(): boolean {
    return this.#questions.every(isGranted);
  }

  /** Saves the user's trust. Throws if there are too many files to detect a later change. */
  grant(): void {
    if (this.#questions.some(({ records }) => records.length === 0))
      throw new UserError(texts.tooMuchToTrust(MAX_ENTRIES), 2);
    for (const { records, endpoint } of this.#questions)
      for (const [i, { file, hash }] of records.entries())
        if (i === 0 || !existsSync(file)) writeState<Answer>(file, { hash, endpoint });
  }

  /** The user has declined to trust these exact files, and is not asked again. */
  get declined(): boolean {
    return this.#questions.every(
      (question) =>
        isGranted(question) || question.records.some(({ file, hash }) => readState<Answer>(file).declined === hash),
    );
  }

  decline(): void {
    for (const { records } of this.#questions.filter((question) => !isGranted(question)))
      for (const { file, hash } of records.slice(0, 1)) writeState<Answer>(file, { declined: hash });
  }
}

function isGranted({ records, endpoint }: Question): boolean {
  return records.some(({ file, hash }) => {
    const answer = readState<Answer>(file);
    return answer.hash === hash && (!endpoint || answer.endpoint === endpoint);
  });
}

/**
 * Lists the files that record trust for a folder. Trust belongs to the repository, so the same files are trusted in
 * each of its worktrees. A worktree may be on a branch with other files, so it also has a record of its own, which
 * never replaces the main folder's record.
 */
function listRecords(folder: string, files: string[], reinsHome: string): Question["records"] {
  const fingerprints = files.map(fingerprint);
  const recordIn = (place: string): Question["records"][number] => {
    const moved = files.map((file) => (isInside(file, folder) ? join(place, wayTo(file, folder)) : file));
    const digest = hash("sha256", JSON.stringify(moved.map((file, i) => [file, fingerprints[i]])));
    return { file: join(storeOf(reinsHome, place), "trust.json"), hash: digest };
  };
  return [...new Set([folder, findMainFolder(folder)])].map(recordIn);
}

/**
 * Lists the files that trust covers. Follows symlinks, as loading a plugin would. `node_modules` is skipped, because
 * the lockfile represents it.
 */
function filesUnder(paths: string[]): string[] | undefined {
  const found = new Set(paths);
  const files: string[] = [];
  for (const path of found) {
    if (found.size > MAX_ENTRIES) return undefined;
    const stats = tolerate(UNREACHABLE, () => statSync(path));
    if (stats?.isFile()) files.push(path);
    if (stats?.isDirectory())
      for (const name of namesIn(path)) if (name !== "node_modules") found.add(join(path, name));
  }
  return files;
}

function fingerprint(file: string): string {
  const { size, ctimeMs } = statSync(file);
  const bytes = size <= MAX_HASHED_BYTES ? tolerate(UNREACHABLE, () => readFileSync(file)) : undefined;
  return bytes ? hash("sha256", bytes) : `${size} ${ctimeMs}`;
}
