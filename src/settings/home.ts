import { homedir } from "node:os";
import { join } from "node:path";
import { resolveTyped } from "../system/platform.ts";

export const reinsHomeOf = (env: NodeJS.ProcessEnv, startFolder: string): string =>
  resolveTyped(startFolder, env.REINS_HOME || join(homedir(), ".reins"));
