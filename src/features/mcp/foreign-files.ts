import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Settings } from "../../settings/settings.ts";
import { PLATFORM } from "../../system/platform.ts";

export interface ForeignFile {
  assistant: "Claude Code" | "Codex" | "Cursor" | "VS Code";
  path: string;
}

/** Where other assistants keep the user's servers. Their logins are in other files, which Reins never opens. */
export function usersForeignFiles({ env }: Settings): ForeignFile[] {
  const home = homedir();
  const byPlatform: Partial<Record<NodeJS.Platform, string>> = {
    darwin: join(home, "Library/Application Support"),
    win32: env.APPDATA || join(home, "AppData/Roaming"),
  };
  const editor = join(byPlatform[PLATFORM] ?? (env.XDG_CONFIG_HOME || join(home, ".config")), "Code/User");
  return keepExisting([
    { assistant: "Claude Code", path: join(env.CLAUDE_CONFIG_DIR || home, ".claude.json") },
    { assistant: "Codex", path: join(env.CODEX_HOME || join(home, ".codex"), "config.toml") },
    { assistant: "Cursor", path: join(home, ".cursor/mcp.json") },
    { assistant: "VS Code", path: join(editor, "mcp.json") },
    { assistant: "VS Code", path: join(editor, "settings.json") },
    { assistant: "VS Code", path: join(home, ".vscode-server/data/User/mcp.json") },
  ]);
}

/**
 * Lists other assistants' MCP files in the project. They are never loaded directly, because folder trust and write
 * protection cover only `.mcp.json`.
 */
export function projectsForeignFiles({ workspace }: Settings): ForeignFile[] {
  if (workspace === homedir()) return [];
  return keepExisting([
    { assistant: "Cursor", path: join(workspace, ".cursor/mcp.json") },
    { assistant: "VS Code", path: join(workspace, ".vscode/mcp.json") },
  ]);
}

const keepExisting = (files: ForeignFile[]): ForeignFile[] => files.filter(({ path }) => existsSync(path));
