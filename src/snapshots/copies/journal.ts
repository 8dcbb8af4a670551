import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { readState, writePrivateFile, writeState } from "../../system/files/files.ts";
import type { State } from "../change.ts";

export interface CopyFolders {
  top: string;
  dataFolder: string;
}

/**
 * Maps each path in the copy to the version that was last merged. That version is the common ancestor for the next
 * merge.
 */
export type AppliedVersions = Map<string, State>;

/** The record of one merge of a copy into a workspace. It is stored on disk, so changes need a migration. */
export interface Application {
  /** The workspace that the copy was merged into, and the step that recorded the merge there. */
  workspace: string;
  conversation: string;
  seq: number;
  record: string;
  versions: [path: string, state: State][];
  /** True once the merge has finished. Absent if Reins was killed during it. */
  done?: true;
}

const journalOf = ({ dataFolder }: CopyFolders): string => join(dataFolder, "applied.json");
const contentOf = ({ dataFolder }: CopyFolders, id: string): string => join(dataFolder, "applied", id);

/** Reads the records of a copy's merges, oldest first. */
export const readApplications = (copy: CopyFolders): Application[] =>
  readState<{ applications: Application[] }>(journalOf(copy)).applications ?? [];

export const writeApplications = (copy: CopyFolders, applications: Application[]): void =>
  writeState(journalOf(copy), { applications });

export const keepAppliedContent = (copy: CopyFolders, id: string, bytes: Buffer): void =>
  writePrivateFile(contentOf(copy, id), bytes);

export const readAppliedContent = (copy: CopyFolders, id: string): Buffer | undefined =>
  existsSync(contentOf(copy, id)) ? readFileSync(contentOf(copy, id)) : undefined;
