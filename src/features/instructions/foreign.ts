import { basename, join } from "node:path";
import type { Settings } from "../../settings/settings.ts";
import { namesIn } from "../../system/files/paths.ts";
import { lookUp } from "../../util/text.ts";
import { foreign } from "./foreign-texts.ts";
import { finderIn, otherHomes, placesIn } from "./places.ts";
import type { GuidanceEntry } from "./reader.ts";

type Reason = keyof typeof foreign;

/** Other assistants' configuration folders. Reins reports what it skips in them, except for `IGNORED_PATHS`. */
const OWN_FOLDERS = [".claude", ".codex", ".cursor", ".gemini", ".qwen", ".windsurf", ".roo", ".kiro", ".opencode"];
/** Paths that other code reads, or that are not configuration. */
const IGNORED_PATHS = /[\\/](\.claude[\\/](agents|worktrees)|\.[^\\/]*|readme[^\\/]*)$/i;

/** Why a file is not loaded. The key is the file's name, in lower case and without its extension. */
const REASONS: Record<string, Reason> = {
  settings: "settings",
  config: "settings",
  opencode: "settings",
  aider: "settings",
  hooks: "hooks",
  mcp: "servers",
  plugins: "plugins",
  "claude-plugin": "plugins",
  "cursor-plugin": "plugins",
  rules: "rules",
  steering: "rules",
  clinerules: "rules",
  junie: "rules",
  commands: "commands",
  command: "commands",
  workflows: "commands",
  cursorignore: "ignore",
  geminiignore: "ignore",
  aiderignore: "ignore",
};

const ELSEWHERE =
  `.claude-plugin .cursor-plugin .vscode/mcp.json .github/hooks .github/agents .github/chatmodes .clinerules
  .junie .continue .aider.conf.yml opencode.json opencode.jsonc .cursorignore .geminiignore .aiderignore`.split(/\s+/);

/** Lists other assistants' configuration in a project folder that Reins does not load. No file is opened. */
export function foreignIn(folder: string): GuidanceEntry[] {
  const find = finderIn(folder);
  const { instructions, rules, commands, skills } = placesIn(folder);
  const taken = [...instructions.flat(), ...rules, ...commands, ...skills];
  const inside = find(...OWN_FOLDERS).flatMap((own) => namesIn(own).map((name) => join(own, name)));
  const left = inside.filter((path) => !taken.includes(path) && !IGNORED_PATHS.test(path));
  return [...left, ...find(...ELSEWHERE)].map(entryFor);
}

/** Lists other assistants' files in the user's home. Their folders also contain logins and histories, which are not reported. */
export function usersForeign(settings: Pick<Settings, "env">): GuidanceEntry[] {
  const { claude, codex } = otherHomes(settings);
  const inClaude = finderIn(claude)("settings.json", "hooks", "plugins", "output-styles");
  return [...inClaude, ...finderIn(codex)("config.toml", "hooks.json")].map(entryFor);
}

function entryFor(path: string): GuidanceEntry {
  const stem = /[^.]+/.exec(basename(path).toLowerCase())?.[0] ?? "";
  return { kind: "skipped", path, remarks: [foreign[lookUp(REASONS, stem) ?? "other"]] };
}
