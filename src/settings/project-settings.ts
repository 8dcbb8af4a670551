import { existsSync } from "node:fs";
import { join } from "node:path";
import { realPath } from "../system/files/paths.ts";
import { oneLine } from "../util/format.ts";
import type { Phrase } from "../util/phrase.ts";
import { readConfig } from "./config.ts";
import type { Config } from "./config-schema.ts";
import type { NeedsTrust } from "./trust.ts";

/** What one folder between the repository's root and the workspace has set up for Reins. */
export interface ProjectSettings extends NeedsTrust {
  configFile?: string;
  pluginFolder?: string;
  /** The folder's parsed settings. Absent if there is no settings file, or it cannot be read. */
  config?: Config;
  /** Why the file cannot be read. Like `warnings`, this is reported only if the folder is trusted. */
  error?: unknown;
  warnings: Phrase[];
}

/** Reads a folder's settings. Paths in them are relative to `base`. Reading them runs no code, so it needs no trust. */
export async function readProjectSettings(folder: string, base: string, reinsHome: string): Promise<ProjectSettings> {
  const own = join(folder, ".reins");
  // In the home folder, `.reins` holds the user's settings, and not a project's.
  const find = (name: string): string | undefined =>
    existsSync(join(own, name)) && realPath(own) !== reinsHome ? join(own, name) : undefined;
  const configFile = find("config.toml");
  const pluginFolder = find("tools");
  // Trust covers all of `.reins`, because a plugin may import any file in it.
  const paths = configFile || pluginFolder ? [own] : [];
  const project: ProjectSettings = { folder, configFile, pluginFolder, paths, details: {}, warnings: [] };
  if (!configFile) return project;
  try {
    project.config = await readConfig(configFile, base, project.warnings);
  } catch (error) {
    project.error = error;
  }
  const { role_file, tools_file } = project.config?.context?.system ?? {};
  paths.push(...[role_file, tools_file].filter((path) => path !== undefined));
  const hooks = project.config?.hooks?.map(({ on, command }) => `${on}: ${oneLine(command)}`).join("; ");
  if (hooks) project.details[configFile] = ` (${hooks})`;
  return project;
}
