import type { Mode } from "../core/events/decision.ts";
import type { PathGlob } from "../util/path-globs.ts";
import type { Platform } from "../util/paths.ts";

/** Everything that the permission policy needs in order to judge a call. */
export interface PolicyContext {
  /** The operating system whose path rules apply. The default is the current one. */
  platform?: Platform;
  mode: Mode;
  workspace: string;
  /** Other folders that count as part of the workspace. */
  addedFolders: readonly string[];
  userHome: string;
  reinsHome: string;
  allow: readonly string[];
  deny: readonly string[];
  /** Paths that must not be read, in any mode. */
  secret: readonly PathGlob[];
  /** Paths that must not change, in any mode. */
  protect: readonly PathGlob[];
  /** If this list is not empty, only these paths may change, in any mode. */
  only?: readonly PathGlob[];
  /**
   * The `host:` rules that the user approved for fetching in this conversation. They give commands no network access.
   */
  fetchedHosts?: readonly string[];
  sandboxReady: boolean;
  /** The user chose "run in the sandbox from now on" on an approval card. */
  sandboxChosen: boolean;
  /** Folders outside the workspace that may be read without asking. */
  readable: readonly string[];
  /** The settings files in use. Changing one of them would affect later runs. */
  settingsFiles: readonly string[];
  /** Whether a real path is, or is inside, a folder that this conversation created. */
  isInMadeFolder?(path: string): boolean;
  realPath(path: string): string;
  /** Lists a folder's entries. Returns an empty list if the path is not a folder. */
  entriesIn(folder: string): { name: string; kind: "file" | "folder" | "link" }[];
}
