import type { Mode } from "../core/events.ts";
import type { PathGlob } from "../util/path-globs.ts";
import type { Platform } from "../util/paths.ts";

/** All that a verdict depends on. */
export interface PolicyContext {
  /** By default this machine's. */
  platform?: Platform;
  mode: Mode;
  workspace: string;
  /** Further folders that count as the workspace. */
  addedFolders: readonly string[];
  userHome: string;
  reinsHome: string;
  allow: readonly string[];
  deny: readonly string[];
  /** Paths that must not be read, in any mode. */
  secret: readonly PathGlob[];
  /** Paths that must not change, in any mode. */
  protect: readonly PathGlob[];
  /** The `host:` rules to which the user has said yes in this conversation. They open nothing to commands. */
  fetchedHosts?: readonly string[];
  sandboxReady: boolean;
  /** The user has answered a card with "in the sandbox from now on". */
  sandboxChosen: boolean;
  /** Folders outside the workspace that may be read unasked. */
  readable: readonly string[];
  /** Settings in use. Changing one would steer a later run. */
  settingsFiles: readonly string[];
  /** Whether a real path is, or lies in, a folder that this conversation made. */
  isInMadeFolder?(path: string): boolean;
  realPath(path: string): string;
  /** None if it is no folder. */
  entriesIn(folder: string): { name: string; kind: "file" | "folder" | "link" }[];
}
