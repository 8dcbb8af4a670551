import type { Stats } from "node:fs";

/**
 * What is at a path, in a form that compares with `===`: `file MODE HASH`, `link TARGET`, `folder MODE`,
 * `other MODE SIZE MTIME` for what is listed and not copied, or "" for nothing.
 */
export type State = string;

/** Why a change may not be the step's own, or not all that happened to the path. */
export type Doubt = "movedIn" | "otherWriter" | "afterKill" | "background";

/** A stored format. Paths are relative to the workspace, and raw: one character a byte, so that any name survives. */
export interface Change {
  path: string;
  before: State;
  after: State;
  /** It was renamed from here, with all that it holds. Such a change tells nothing else, and has no `before`. */
  from?: string;
  /** The file has several names, and all of them got the change. */
  inPlace?: true;
  /** The time by which a listing knew the file before. Whatever brings it back must give it that time again. */
  wasListedAt?: number;
  /** The time to give the file. */
  mtime?: number;
  doubt?: Doubt;
  /** The folder that it is part of, if a tool makes that again. Such a folder goes back whole or not at all. */
  tool?: string;
  /** The same for a git folder. */
  git?: string;
  /** It is about this git ref, and not about a file. Its states are `ref VALUE`. */
  ref?: string;
  movesHead?: true;
  /** The command line named the file, so the change is not just that of a program which has it open. */
  named?: true;
  /** The folder of build output that it is part of. It is restored like any file, but not counted as one. */
  output?: string;
}

export interface RecordedStep {
  changes: Change[];
  /** What a file tool wrote came from the model, and so is nobody's only copy. */
  byCommand: boolean;
}

/** There was something, which no listing shows. */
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

/** "" for a name at the top. */
export const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));

/** The path itself, or the nearest folder above it, that `among` holds. */
export function nearestIn(among: { has(path: string): boolean }, path: string): string | undefined {
  for (let each = path; each; each = parentOf(each)) if (among.has(each)) return each;
  return undefined;
}

const sortOf = (change?: Change): string => `${change?.from === undefined} ${change?.ref === undefined}`;

/** Parts changes into runs of moves, of refs, and of all else. Only the order of the runs matters. */
export function runsOf(changes: Change[]): Change[][] {
  const runs: Change[][] = [];
  for (const change of changes) {
    const last = runs.at(-1);
    if (last && sortOf(last[0]) === sortOf(change)) last.push(change);
    else runs.push([change]);
  }
  return runs;
}
