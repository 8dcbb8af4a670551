import type { Mode } from "../core/events.ts";

/** All that a verdict depends on. */
export interface PolicyContext {
  mode: Mode;
  workspace: string;
  userHome: string;
  reinsHome: string;
  allow: readonly string[];
  deny: readonly string[];
  sandboxReady: boolean;
  /** Folders outside the workspace that may be read unasked. */
  readable: readonly string[];
  /** Settings in use. Changing one would steer a later run. */
  settingsFiles: readonly string[];
  realPath(path: string): string;
}
