import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { patternRule, tidyRule, toolRule } from "../policy/rules.ts";
import { realPath } from "../system/files/paths.ts";
import { type PathGlob, parseGlob } from "../util/path-globs.ts";
import { shortPath } from "../util/paths.ts";
import { type Phrase, phraseOf } from "../util/phrase.ts";
import { isObject, lookUp } from "../util/text.ts";
import { texts } from "./texts.ts";

/** Settings that only restrict access. They apply even if the folder is not trusted. */
export interface Restrictions {
  deny: string[];
  /** Paths that must not be read. */
  secret: PathGlob[];
  /** Paths that must not change. */
  protect: PathGlob[];
}

export interface ClaudeFile {
  path: string;
  /** The folder that this file's `/path` rules are relative to. */
  root: string;
}

/** Maps each Claude Code tool to the matching Reins tools. An empty list means that there is nothing to deny. */
const TOOLS: Record<string, string[]> = {
  bash: ["run_command"],
  read: ["read_file", "search"],
  grep: ["search"],
  glob: ["list_files"],
  ls: ["list_files"],
  edit: ["edit_file", "write_file"],
  multiedit: ["edit_file"],
  write: ["write_file"],
  webfetch: ["web_fetch"],
  task: ["delegate"],
  agent: ["delegate"],
  todowrite: ["update_plan"],
  askuserquestion: ["ask_user"],
  websearch: [],
  notebookedit: [],
  notebookread: [],
  powershell: [],
};
const GUARD_HOOKS = ["PreToolUse", "PermissionRequest", "UserPromptSubmit"];

/** The user's settings, and those of each project folder. Some may not exist. */
export function listClaudeFiles(folders: string[], env: NodeJS.ProcessEnv): ClaudeFile[] {
  const own = realPath(env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"));
  const places = [{ folder: own, root: own }, ...folders.map((root) => ({ folder: join(root, ".claude"), root }))];
  return places.flatMap(({ folder, root }) =>
    ["settings.json", "settings.local.json"].map((name) => ({ path: join(folder, name), root })),
  );
}

/** Reads `permissions.deny`, and warns about each restriction that Reins cannot obey. `folders` end with the workspace. */
export async function readClaudeRestrictions(
  files: ClaudeFile[],
  folders: string[],
  warnings: Phrase[],
): Promise<Restrictions> {
  const restrictions: Restrictions = { deny: [], secret: [], protect: [] };
  for (const { path, root } of files.filter((file) => existsSync(file.path))) {
    const name = shortPath(path, folders.at(-1) ?? "");
    const { readLooseJson } = await import("./server-file.ts");
    try {
      const content = readLooseJson(path);
      const { permissions, hooks } = isObject(content) ? content : {};
      const rules = [isObject(permissions) ? (permissions.deny ?? []) : []].flat();
      const ignored = rules.filter((rule) => typeof rule !== "string" || !addRule(rule, root, folders, restrictions));
      if (ignored.length > 0)
        warnings.push(
          texts.denyNotObeyed(
            name,
            ignored.map((rule) => JSON.stringify(rule)),
          ),
        );
      const guards = GUARD_HOOKS.filter((event) => isObject(hooks) && [hooks[event] ?? []].flat().length > 0);
      if (guards.length > 0) warnings.push(texts.guardHooksNotRun(name, guards));
    } catch (error) {
      warnings.push(texts.denyUnreadable(phraseOf(error)));
    }
  }
  return restrictions;
}

/** Returns false if the rule has no equivalent in Reins. */
function addRule(rule: string, root: string, folders: string[], { deny, secret, protect }: Restrictions): boolean {
  const [, name = "", inside = ""] = /^([\w*-]+) *(?:\((.*)\))?$/s.exec(rule.trim()) ?? [];
  const tool = name.toLowerCase();
  const specifier = inside.trim();
  const isWhole = specifier === "" || specifier === "*";
  if (name.includes("*") || tool.startsWith("mcp__")) {
    if (isWhole) deny.push(toolRule(name), toolRule(`${name}__*`));
    return isWhole;
  }
  const tools = lookUp(TOOLS, tool);
  if (tools?.length === 0) return true;
  if (tools && isWhole) deny.push(...tools.map(toolRule));
  else if (tool === "bash") deny.push(...toCommandRules(specifier));
  else if (/^(read|grep|glob|ls)$/.test(tool)) secret.push(toGlob(specifier, root, folders));
  else if (/^(edit|multiedit|write)$/.test(tool)) protect.push(toGlob(specifier, root, folders));
  else if (tool === "webfetch" && /^domain: *[\w*.-]+$/.test(specifier))
    deny.push(specifier.toLowerCase().replace(/^domain: */, "host:"));
  else return false;
  return true;
}

/** A prefix rule also becomes a native Reins rule, so that `git push` matches `git -C app push` too. */
function toCommandRules(specifier: string): string[] {
  const pattern = specifier.replace(/:\*$/, " *");
  const leading = /^([^*]+) \*$/.exec(pattern)?.[1];
  const own = leading && tidyRule(leading);
  return [...(own ? [own] : []), patternRule(pattern)];
}

/**
 * In Claude Code, `//path` is absolute, `/path` is relative to the settings' root, and other paths are relative to the
 * start folder.
 */
function toGlob(specifier: string, root: string, folders: string[]): PathGlob {
  const home = realPath(homedir());
  if (specifier.startsWith("//")) return parseGlob(specifier.slice(1), [], home);
  if (!specifier.startsWith("/")) return parseGlob(specifier, folders, home);
  // People often write an absolute path with one slash. Both readings are denied, since being too strict is safe here.
  const readings = [parseGlob(`.${specifier}`, [root], home), parseGlob(specifier, [], home)];
  return { typed: specifier, matches: (path) => readings.some((glob) => glob.matches(path)) };
}
