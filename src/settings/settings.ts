import { existsSync, mkdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { MODES, type Mode } from "../core/events/decision.ts";
import type { TaskLimits } from "../core/events.ts";
import { tidyRule } from "../policy/rules.ts";
import { tolerate, UNREACHABLE } from "../system/errors.ts";
import { findCopyPlace } from "../system/files/copy-folders.ts";
import { readStrictText } from "../system/files/files.ts";
import { realPath, storeOf } from "../system/files/paths.ts";
import { foldersFromRoot } from "../system/git/repository.ts";
import { resolveTyped } from "../system/platform.ts";
import { type CopyPlace, toOrigin } from "../util/copy-paths.ts";
import { parseGlob } from "../util/path-globs.ts";
import { type Phrase, UserError } from "../util/phrase.ts";
import { withoutQuotes } from "../util/shell-words.ts";
import { messageOf } from "../util/text.ts";
import { listClaudeFiles, type Restrictions, readClaudeRestrictions } from "./claude-settings.ts";
import { asProjectConfig, merge, readConfig } from "./config.ts";
import type { Config } from "./config-schema.ts";
import { type Connection, type Given, Variables } from "./connection.ts";
import { moveSettingsTo } from "./copy-settings.ts";
import { reinsHomeOf } from "./home.ts";
import { type ProjectSettings, readProjectSettings } from "./project-settings.ts";
import { texts } from "./texts.ts";
import { Trust } from "./trust.ts";

/** The limits that were given for this run. */
interface RunLimits extends TaskLimits {
  maxCost?: number;
  maxMinutes?: number;
}

export interface Options extends Given, Partial<RunLimits> {
  workspace?: string;
  addedFolders?: string[];
  mode?: string;
  allow?: string[];
  maxSteps?: number;
  config?: string;
  trust?: boolean;
  /** The name of a copy to work in. */
  worktree?: string;
}

/** The settings from all sources, merged and validated. */
export interface Settings extends Restrictions {
  workspace: string;
  /** Present if the workspace is in a copy that Reins made of the user's folder. */
  copy?: CopyPlace;
  /** If the workspace is a copy, the settings of the original folder. */
  original?: Settings;
  /** The folders that were added at startup. */
  addedFolders: string[];
  startFolder: string;
  reinsHome: string;
  /** The folder for this workspace's stored data, such as its conversations and snapshots. */
  store: string;
  mode: Mode;
  /** The mode was chosen explicitly for this run, and is not a default. */
  modeNamed: boolean;
  /**
   * The model or the endpoint was given as an option, so a resumed conversation does not switch to the model that it
   * last used.
   */
  modelNamed: boolean;
  allow: string[];
  /** Paths that the sandbox would normally hide, and that the user has made readable. */
  sandboxReadable: string[];
  maxSteps: number;
  limits: RunLimits;
  /** The only paths that may change, unless a conversation names its own. */
  only: string[];
  config: Config;
  /** A connection error is stored and not thrown, so that commands that need no model still work. */
  connection: Connection | UserError;
  named(name: string): Connection;
  role?: string;
  pluginFolders: string[];
  mcpFiles: string[];
  /** The files that these settings came from. */
  files: string[];
  keys: [name: string, key: string][];
  /** The environment for programs that Reins starts, without the API keys. */
  env: NodeJS.ProcessEnv;
  /** The environment including API keys. The user's own MCP entries may refer to those variables. */
  wholeEnv: NodeJS.ProcessEnv;
  trust: Trust;
  trusted: boolean;
  warnings: Phrase[];
}

export async function loadSettings(options: Options, env = process.env, cwd = process.cwd()): Promise<Settings> {
  const warnings: Phrase[] = [];
  const startFolder = realPath(cwd);
  const reinsHome = realPath(reinsHomeOf(env, startFolder));
  const workspace = openWorkspace(resolveTyped(startFolder, options.workspace ?? "."));
  const copy = findCopyPlace(workspace, reinsHome);
  if (copy) {
    const original = { ...options, workspace: toOrigin(workspace, copy) };
    const start = toOrigin(startFolder, copy);
    const settings = await loadSettings(original, env, existsSync(start) ? start : startFolder);
    return { ...moveSettingsTo(copy, settings), startFolder };
  }
  const store = storeOf(reinsHome, workspace);
  const variables = new Variables(options, env, startFolder, reinsHome, warnings);

  const extraFile = options.config && resolveTyped(startFolder, options.config);
  const user = (await readConfig(join(reinsHome, "config.toml"), reinsHome, warnings)) ?? {};
  const extra = extraFile
    ? ((await readConfig(extraFile, startFolder, warnings)) ?? throwNoSuchFile(extraFile, "--config"))
    : undefined;

  const folders = foldersFromRoot(workspace);
  const projects = await Promise.all(
    folders.map((folder) => readProjectSettings(folder, folder === workspace ? startFolder : folder, reinsHome)),
  );
  const projectServers = join(workspace, ".mcp.json");
  // Check for `.mcp.json` only once, because a file that is created later has not been trusted.
  const hasServers = existsSync(projectServers);
  const own = projects.at(-1) as ProjectSettings;
  // `.mcp.json` must stay second: the hash that records the user's trust depends on the order of these paths.
  own.paths.splice(1, 0, projectServers);
  if (hasServers) own.details[projectServers] = (await import("./server-file.ts")).summaryOf(projectServers);
  const redirect = variables.redirect(merge(user, extra));
  own.endpoint = redirect && `${variables.folderFile} → ${redirect}`;
  const trust = new Trust(workspace, reinsHome, projects);
  const trusted = options.trust === true || trust.granted;
  const projectConfigs = trusted ? projects.map((project) => loadProjectConfig(project, user, warnings)) : [];
  const config = [...projectConfigs, extra].reduce<Config>(merge, user);
  const addedFolders = (options.addedFolders ?? []).map((typed) => checkedFolder(typed, startFolder));
  const claudeFiles = listClaudeFiles(folders, env);
  const restrictions = await readClaudeRestrictions(claudeFiles, folders, warnings);
  for (const source of [user, extra]) restrict(restrictions, source, [...folders, ...addedFolders]);
  for (const project of projects) restrict(restrictions, project.config, [project.folder], !trusted);

  const { role_file: roleFile, tools_file: toolsFile } = config.context?.system ?? {};
  if (toolsFile && !existsSync(toolsFile)) throwNoSuchFile(toolsFile, "context.system.tools_file");
  const { mode = "ask", allow = [], pass_env = [], sandbox_read = [] } = config.permissions ?? {};
  const keys = variables.keys(config);
  return {
    workspace,
    addedFolders,
    startFolder,
    reinsHome,
    store,
    mode: checkedMode(options.mode ?? mode),
    modeNamed: options.mode !== undefined,
    modelNamed: options.model !== undefined || options.baseUrl !== undefined,
    allow: [...allow, ...(options.allow ?? [])].map(checkedRule),
    ...restrictions,
    sandboxReadable: sandbox_read.map((typed) => resolveTyped(workspace, typed.trim())),
    maxSteps: options.maxSteps ?? 100,
    limits: readLimits(options),
    only: extra?.permissions?.only ?? user.permissions?.only ?? [],
    config,
    connection: orUserError(() => variables.connection(config, trusted)),
    named: (name) => variables.named(name, config),
    role:
      roleFile &&
      (readStrictText(roleFile)?.replace(/\r\n?/g, "\n") ?? throwNoSuchFile(roleFile, "context.system.role_file")),
    pluginFolders: [
      join(reinsHome, "tools"),
      ...(trusted ? projects.flatMap(({ pluginFolder }) => pluginFolder ?? []) : []),
    ],
    mcpFiles: [join(reinsHome, "mcp.json"), ...(trusted && hasServers ? [projectServers] : [])],
    files: [extraFile, roleFile, toolsFile, ...claudeFiles.map(({ path }) => path)].flatMap((path) =>
      path ? realPath(path) : [],
    ),
    keys,
    env: withoutKeys(env, keys, pass_env),
    wholeEnv: env,
    trust,
    trusted,
    warnings,
  };
}

function loadProjectConfig(project: ProjectSettings, user: Config, warnings: Phrase[]): Config | undefined {
  const { config, configFile = "", folder, error } = project;
  if (error) throw error;
  warnings.push(...project.warnings);
  if (!config) return undefined;
  const allowed = asProjectConfig(config, user, configFile, warnings);
  return { ...allowed, hooks: allowed.hooks?.map((hook) => ({ ...hook, folder })) };
}

/**
 * Adds a config's restrictions. `isLenient` skips invalid rules, so that an untrusted folder cannot stop Reins from
 * starting.
 */
function restrict(restrictions: Restrictions, config: Config | undefined, bases: string[], isLenient = false): void {
  const { deny = [], secret = [], protect = [] } = config?.permissions ?? {};
  restrictions.deny.push(...deny.filter((rule) => !isLenient || tidyRule(rule)).map(checkedRule));
  const parse = (typed: string) => parseGlob(typed, bases, realPath(homedir()));
  restrictions.secret.push(...secret.map(parse));
  restrictions.protect.push(...protect.map(parse));
}

function readLimits({ until, protect = [], only = [], maxCost, maxMinutes }: Options): RunLimits {
  // Reject a limit that is empty or not a number, because it would restrict nothing. A script may have passed an unset
  // variable.
  const isBlank = [until, ...protect, ...only].some((text) => text?.trim() === "");
  if (isBlank || [maxCost, maxMinutes].some((amount) => amount !== undefined && !(amount > 0)))
    throw new UserError(texts.badLimit, 2);
  return { until: until?.trim(), protect, only, maxCost, maxMinutes };
}

/** Returns the connection, or throws its error. For code that cannot work without a model. */
export function connectionOf({ connection }: Pick<Settings, "connection">): Connection {
  if (connection instanceof UserError) throw connection;
  return connection;
}

export function checkedMode(typed: string): Mode {
  const mode = MODES.find((name) => name === typed.trim().toLowerCase());
  if (!mode) throw new UserError(texts.badMode(typed, MODES.join(", ")), 2);
  return mode;
}

export function checkedRule(typed: string): string {
  const rule = tidyRule(typed);
  if (!rule) throw new UserError(texts.badRule(typed), 2);
  return rule;
}

/** Resolves a folder to add to the workspace. Unlike the workspace itself, it is not created if it is missing. */
export function checkedFolder(typed: string, from: string): string {
  const path = realPath(resolveTyped(from, withoutQuotes(typed.trim())));
  if (!tolerate(UNREACHABLE, () => statSync(path).isDirectory())) throw new UserError(texts.noSuchFolder(path), 2);
  return path;
}

function openWorkspace(path: string): string {
  try {
    mkdirSync(path, { recursive: true });
    return realPath(path);
  } catch (error) {
    throw new UserError(texts.badWorkspace(path, messageOf(error)), 2);
  }
}

/** Removes the API key variables and any other variable that holds a key, except those named in `passed`. */
function withoutKeys(env: NodeJS.ProcessEnv, keys: Settings["keys"], passed: string[]): NodeJS.ProcessEnv {
  // A short key may be part of an unrelated value by chance, so it must match a whole value. A placeholder never counts.
  const holdsValue = (value: string, key: string): boolean =>
    key.length >= 16 ? value.includes(key) : key.length >= 8 && value === key;
  const holdsKey = (name: string, value = ""): boolean =>
    keys.some(([keyName, key]) => name === keyName || holdsValue(value, key));
  return Object.fromEntries(
    Object.entries(env).filter(([name, value]) => passed.includes(name) || !holdsKey(name, value)),
  );
}

function throwNoSuchFile(path: string, namedBy: string): never {
  throw new UserError(texts.noSuchFile(path, namedBy), 2);
}

function orUserError<Value>(work: () => Value): Value | UserError {
  try {
    return work();
  } catch (error) {
    if (error instanceof UserError) return error;
    throw error;
  }
}
