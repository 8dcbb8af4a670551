import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { readState, writePrivateFile, writeState } from "../../system/files/files.ts";
import type { State } from "../change.ts";
import type { Copy } from "./copy.ts";

/** Raw path from the copy's top → the version that was applied. It is the common ancestor of the next merge. */
export type AppliedVersions = Map<string, State>;

/** One time that a copy was applied. A stored format. */
export interface Application {
  /** The workspace that it went to, and the step there that holds it. */
  workspace: string;
  conversation: string;
  seq: number;
  record: string;
  versions: [path: string, state: State][];
  /** Absent if a kill cut it short. */
  done?: true;
}

const journalOf = ({ dataFolder }: Copy): string => join(dataFolder, "applied.json");
const contentOf = ({ dataFolder }: Copy, id: string): string => join(dataFolder, "applied", id);

/** Oldest first. */
export const readApplications = (copy: Copy): Application[] =>
  readState<{ applications: Application[] }>(journalOf(copy)).applications ?? [];

export const writeApplications = (copy: Copy, applications: Application[]): void =>
  writeState(journalOf(copy), { applications });

export const keepAppliedContent = (copy: Copy, id: string, bytes: Buffer): void =>
  writePrivateFile(contentOf(copy, id), bytes);

export const readAppliedContent = (copy: Copy, id: string): Buffer | undefined =>
  existsSync(contentOf(copy, id)) ? readFileSync(contentOf(copy, id)) : undefined;
