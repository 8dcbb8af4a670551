import type { Stats } from "node:fs";

/**
 * The state of a path, as a string that can be compared with `===`. It is `file MODE HASH`, `link TARGET`, `folder
 * MODE`, `other MODE SIZE MTIME` for a file that was listed but not copied, or "" if nothing exists there.
 */
export type State = string;

/** Why a change may have been made by someone other than the step, or may be incomplete. */
export type Doubt = "movedIn" | "otherWriter" | "afterKill" | "background";

/**
 * One recorded change. This is a stored format. Paths are relative to the workspace, and "raw": each character stands
 * for one byte, so that file names in any encoding are preserved.
 */
export interface Change {
  path: string;
  before: State;
  after: State;
  /**
   * The old path, if this path was renamed with all its contents. A rename carries no other change, and its `before` is
   * empty.
   */
  from?: string;
  /** The file has several hard links and was modified in place, so all of them changed. */
  inPlace?: true;
  /**
   * The file's earlier modification time, by which a scan recognises a file that has no copy. Restoring the file must
   * restore this time.
   */
  wasListedAt?: number;
  /** The modification time to give the file. */
  mtime?: number;
  doubt?: Doubt;
  /** The path may have been removed after Reins was killed. Unlike with `doubt`, undo restores it, as that loses nothing. */
  removedLate?: true;
  /**
   * The generated folder, such as `node_modules`, that contains the path. Such a folder is restored completely or not
   * at all.
   */
  tool?: string;
  /** The git folder that contains the path. It is also restored completely or not at all. */
  git?: string;
  /** The name of a git ref, if the change is to a ref and not to a file. The states are then `ref VALUE`. */
  ref?: string;
  movesHead?: true;
  /**
   * True if the command line named the file. The change then belongs to the command, even if another program has the
   * file open.
   */
  named?: true;
  /**
   * The build output folder that contains the path. The path is restored normally, but is not counted as a changed
   * file.
   */
  output?: string;
}

export interface RecordedStep {
  changes: Change[];
  /**
   * True if a command made the changes. Content that a file tool wrote came from the model, so it is never the only
   * copy of a user's work.
   */
  byCommand: boolean;
}

/** The state of a path that existed, but whose type and content no scan recorded. */
export const UNSEEN: State = "other unseen";

export const kindOf = (state: State): string => state.split(" ", 1)[0] ?? "";
export const modeOf = (state: State): number => Number.parseInt(state.split(" ")[1] ?? "", 8);
export const hashIn = (state: State): string | undefined => (state.startsWith("file ") ? state.slice(-64) : undefined);
export const sizeIn = (state: State): number => (kindOf(state) === "other" ? Number(state.split(" ")[2]) || 0 : 0);
export const holdsData = (state: State): boolean => state !== "" && kindOf(state) !== "folder";

const octal = (mode: number): string => (mode & 0o7777).toString(8);
export const fileState = (mode: number, hash: string): State => `file ${octal(mode)} ${hash}`;
export const folderState = (mode: number): State => `folder ${octal(mode)}`;
export const listedState = ({ mode, size, mtimeMs }: Pick<Stats, "mode" | "size" | "mtimeMs">): State =>
  `other ${octal(mode)} ${size} ${Math.round(mtimeMs)}`;

export const onDisk = (raw: string): string | Buffer => (/[\x80-\xff]/.test(raw) ? Buffer.from(raw, "latin1") : raw);
export const readable = (raw: string): string => Buffer.from(raw, "latin1").toString();

/** Returns the parent folder's path, or "" for a top-level name. */
export const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));

/** Returns the path itself or its nearest parent folder that is in `among`. */
export function nearestIn(among: { has(path: string): boolean }, path: string): string | undefined {
  for (let each = path; each; each = parentOf(each)) if (among.has(each)) return each;
  return undefined;
}

const categoryOf = (change?: Change): string => `${change?.from === undefined} ${change?.ref === undefined}`;

export const foldersAbove = (path: string): string[] =>
  path.includes("/") ? [parentOf(path), ...foldersAbove(parentOf(path))] : [];

/** The paths of some renames that can be made in any order. */
export class RenamedPaths {
  readonly #ends = new Set<string>();
  readonly #above = new Set<string>();

  /** Whether the path is one of them, lies in one, or contains one. */
  overlaps(path: string): boolean {
    return nearestIn(this.#ends, path) !== undefined || this.#above.has(path);
  }

  add(...paths: string[]): void {
    for (const path of paths) this.#ends.add(path);
    for (const folder of paths.flatMap(foldersAbove)) this.#above.add(folder);
  }
}

/**
 * Splits changes into consecutive runs of renames, of ref changes, and of other changes. Order matters only between
 * runs, so a rename that depends on an earlier one starts a new run.
 */
export function runsOf(changes: Change[]): Change[][] {
  const runs: Change[][] = [];
  let renamed = new RenamedPaths();
  for (const change of changes) {
    const last = runs.at(-1);
    const ends = change.from === undefined ? [] : [change.from, change.path];
    if (last && categoryOf(last[0]) === categoryOf(change) && !ends.some((path) => renamed.overlaps(path))) {
      last.push(change);
    } else {
      runs.push([change]);
      renamed = new RenamedPaths();
    }
    renamed.add(...ends);
  }
  return runs;
}
