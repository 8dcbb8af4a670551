import { homedir } from "node:os";
import { join } from "node:path";
import type { Settings } from "../../settings/settings.ts";
import { namesIn, realPath } from "../../system/files/paths.ts";

/**
 * Where the user, or one folder of a project, keeps instructions and skills. If two skills have the same name, the
 * later wins.
 */
export interface Places {
  /** The folder that the rules' glob patterns are relative to. */
  base: string;
  usersOwn: boolean;
  /**
   * Groups of instruction files. Only the first group that has a file is used. The others are usually copies made for
   * other assistants.
   */
  instructions: string[][];
  rules: string[];
  commands: string[];
  skills: string[];
}

const FALLBACKS = ["GEMINI.md", "QWEN.md", ".github/copilot-instructions.md", ".cursorrules", ".windsurfrules"];

/**
 * Finds the instruction and skill paths that exist in a folder. One directory listing rules out nearly all candidates.
 */
export function placesIn(folder: string): Places {
  const find = finderIn(folder);
  const override = find("AGENTS.override.md");
  const agents = find("AGENTS.md");
  const claude = find("CLAUDE.md", ".claude/CLAUDE.md");
  const main = [...(override.length > 0 ? override : agents), ...claude];
  const groups = [main, override.length > 0 ? agents : [], ...FALLBACKS.map((name) => find(name))];
  const [first = [], ...others] = groups.filter((group) => group.length > 0);
  return {
    base: folder,
    usersOwn: false,
    instructions: [[...first, ...find("CLAUDE.local.md")], ...others],
    rules: find(".claude/rules", ".cursor/rules", ".github/instructions"),
    commands: find(".github/prompts", ".cursor/commands", ".claude/commands", ".agents/commands"),
    skills: find(...[".github", ".gemini", ".cursor", ".codex", ".claude", ".agents"].map((name) => `${name}/skills`)),
  };
}

export function usersPlaces(settings: Pick<Settings, "workspace" | "reinsHome" | "env">): Places {
  const reins = finderIn(settings.reinsHome);
  const agents = finderIn(realPath(join(homedir(), ".agents")));
  const homes = otherHomes(settings);
  const claude = finderIn(homes.claude);
  const codex = finderIn(homes.codex);
  const groups = [reins("AGENTS.md", "CLAUDE.md"), claude("CLAUDE.md"), codex("AGENTS.md")];
  const inEach = (name: string): string[] => [claude, agents, reins].flatMap((find) => find(name));
  return {
    base: settings.workspace,
    usersOwn: true,
    instructions: groups.filter((group) => group.length > 0),
    rules: claude("rules"),
    commands: [...codex("prompts"), ...inEach("commands")],
    skills: [...codex("skills"), ...inEach("skills")],
  };
}

export const otherHomes = ({ env }: Pick<Settings, "env">): { claude: string; codex: string } => ({
  claude: realPath(env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude")),
  codex: realPath(env.CODEX_HOME || join(homedir(), ".codex")),
});

/** Returns a function that keeps the relative paths that exist, ignoring letter case. */
export function finderIn(folder: string): (...paths: string[]) => string[] {
  const listings = new Map<string, Map<string, string>>();
  const step = (parent: string | undefined, name: string): string | undefined => {
    if (parent === undefined) return undefined;
    // If two names differ only in letter case, the upper-case name wins.
    const listing = listings.get(parent) ?? new Map(namesIn(parent).reverse().map(byLowerCase));
    listings.set(parent, listing);
    const saved = listing.get(name.toLowerCase());
    return saved && join(parent, saved);
  };
  return (...paths) => paths.flatMap((path) => path.split("/").reduce(step, folder) ?? []);
}

const byLowerCase = (name: string): [string, string] => [name.toLowerCase(), name];
