import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { readState, writePrivateFile, writeState } from "../../system/files/files.ts";
import type { State } from "../change.ts";
import type { Copy } from "./copy.ts";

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

const journalOf = ({ dataFolder }: Copy): string => join(dataFolder, "applied.json");
const contentOf = ({ dataFolder }: Copy, id: string): string => join(dataFolder, "applied", id);

/** Reads the records of a copy's merges, oldest first. */
export const readApplications = (copy: Copy): Application[] =>
  readState<{ applications: Application[] }>(journalOf(copy)).applications ?? [];

export const writeApplications = (copy: Copy, applications: Application[]): void =>
  writeState(journalOf(copy), { applications });

export const keepAppliedContent = (copy: Copy, id: string, bytes: Buffer): void =>
  writePrivateFile(contentOf(copy, id), bytes);

export const readAppliedContent = (copy: Copy, id: string): Buffer | undefined =>
  existsSync(contentOf(copy, id)) ? readFileSync(contentOf(copy, id)) : undefined;
