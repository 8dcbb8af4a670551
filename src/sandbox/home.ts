import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { readTextFile } from "../system/files/files.ts";
import { entriesIn, namesIn, resolveLinks } from "../system/files/paths.ts";
import { holdsCredentials } from "../util/credentials.ts";
import { folded, isInside } from "../util/paths.ts";

// The sandbox hides the home folder. This file lists the parts of it that commands still need.

/** Where version managers and installers keep programs, and the files that say which version to use. */
const TOOLCHAINS = `.nvm .fnm .volta .nodenv .bun/bin .bun/install/global .deno/bin .npm-global .node-gyp
  .pyenv .virtualenvs .rye .pixi miniconda3 anaconda3 miniforge3 micromamba .conda/envs .local/lib .local/pipx
  .local/share/uv/python .local/share/uv/tools .local/share/pipx .local/share/virtualenvs .local/share/pypoetry
  .local/share/fnm .local/share/mise .local/share/gem .local/state/mise .config/mise .asdf .rbenv .rvm .gem
  .rustup .goenv .gvm sdk .sdkman .jenv .jdks .dotnet .ghcup .opam .julia .pub-cache .m2/toolchains.xml
  .tool-versions .python-version .nvmrc .node-version .ruby-version .editorconfig
  .config/git/ignore .config/git/attributes .gitignore .gitignore_global
  Library/Python Library/Java Library/pnpm Library/Android/sdk`.split(/\s+/);

/** Variables that name a toolchain's folder, or a file of certificates. */
const PATH_VARIABLES = `JAVA_HOME MAVEN_HOME M2_HOME GRADLE_HOME GOROOT RUSTUP_HOME VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT
  UV_PYTHON_INSTALL_DIR NVM_DIR DOTNET_ROOT ANDROID_HOME SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS
  REQUESTS_CA_BUNDLE CURL_CA_BUNDLE`.split(/\s+/);

/**
 * These files name mirrors and the commit's author, and may hold logins too. The sandbox gets copies without the
 * logins.
 */
const SETTINGS = `.npmrc .yarnrc .yarnrc.yml .config/pnpm/rc .bunfig.toml .pip/pip.conf .config/pip/pip.conf
  .config/uv/uv.toml .condarc .cargo/config .cargo/config.toml .config/go/env .m2/settings.xml
  .gradle/gradle.properties .gradle/init.gradle .gemrc`.split(/\s+/);
const GIT_SETTINGS = [".gitconfig", ".config/git/config"];
const GIT_REFERENCE =
  /^\s*(path|excludesfile|attributesfile|hookspath|template|templatedir)\s*=\s*"?([^"\r\n]*[^"\s])/gim;

/**
 * Other programs' logins. An approval card never offers them, and they are hidden even if the workspace is the home
 * folder.
 */
const LOGINS = `.docker .config/gcloud .config/gh .config/git/credentials .claude .claude.json .codex .gemini .qwen
  .cursor .local/share/opencode .local/share/keyrings .local/share/fish .m2/settings-security.xml`.split(/\s+/);

const PREFIX_PARTS = ["lib", "lib64", "libexec", "pkg"];
const MAX_GIT_FILES = 50;

export interface HomeParts {
  /** The folders and files that the sandbox shows read-only. For a link, both the link and its target are listed. */
  shown: string[];
  settings: string[];
}

/**
 * Finds the parts of the home folder that commands need, including the Python of a virtual environment in `workspace`.
 */
export function findHomeParts(home: string, env: NodeJS.ProcessEnv, workspace: string): HomeParts {
  const isInHome = (path: string): boolean => path !== home && isInside(path, home);
  // Paths in /tmp count as hidden too, because the sandbox has its own /tmp and people create virtual environments
  // there.
  const isHidden = (path: string): boolean => isInHome(path) || (path.startsWith("/tmp/") && !isInside(home, path));
  const inHome = (names: string[]): string[] => names.map((name) => join(home, name));
  const onPath = (env.PATH ?? "").split(":").filter(isAbsolute);
  const binFolders = [...new Set([...onPath, ...onPath.map(resolveLinks)])].filter(isHidden);
  const programs = [
    process.execPath,
    ...[".venv", "venv"].map((name) => join(workspace, name, "bin/python")),
    ...binFolders.flatMap(listLinks),
  ];
  const git = findGitSettings(home, env);
  const wanted = [
    ...inHome(TOOLCHAINS),
    ...PATH_VARIABLES.flatMap((name) => env[name] ?? []).filter(isAbsolute),
    ...binFolders.flatMap((folder) => findInstallation(folder, home)),
    ...programs
      .map(resolveLinks)
      .filter(isHidden)
      .flatMap((program) => findProgramParts(program, home)),
    ...git.shown,
  ].filter(existsSync);
  const shown = [...new Set([...wanted, ...wanted.map(resolveLinks)])].filter(isHidden);
  return {
    shown: shown.filter((path) => !shown.some((outer) => path.startsWith(`${outer}/`))),
    settings: [...inHome(SETTINGS), ...git.settings].filter((path) => isInHome(path) && existsSync(path)),
  };
}

export const listLogins = (home: string): string[] => [
  ...LOGINS.map((name) => join(home, name)).filter(existsSync),
  ...listSecretsIn(home),
];

/** Tools keep their logins at the top of their own folder, as in `~/.cargo/credentials.toml`. */
export const listSecretsIn = (folder: string): string[] =>
  namesIn(folder)
    .filter((name) => holdsCredentials([folded(name)]) && !/^(\.npmrc|(cacert|ca-bundle|ca)\.pem)$/.test(name))
    .map((name) => join(folder, name));

const listLinks = (folder: string): string[] =>
  entriesIn(folder).flatMap(({ name, kind }) => (kind === "link" ? join(folder, name) : []));

/**
 * Returns the folders that the programs in `bin` need, which is usually its whole parent folder. If the parent may hold
 * more than programs, as a project or `~/.local` does, only `bin` and its known sibling folders are returned.
 */
function findInstallation(bin: string, home: string): string[] {
  const prefix = dirname(bin);
  if (!/^(s?bin|shims)$/.test(basename(bin)) || isInside(home, prefix) || prefix === "/tmp") return [bin];
  const names = namesIn(prefix);
  const parts = PREFIX_PARTS.filter((name) => names.includes(name));
  const isOnlyPrograms = parts.length > 0 && !names.includes(".git") && prefix !== join(home, ".local");
  // A `cache` folder in `bin` marks Flutter, which is installed by cloning its repository and needs all of it.
  if (isOnlyPrograms || existsSync(join(bin, "cache"))) return [prefix];
  return [bin, ...parts.map((name) => join(prefix, name))];
}

function findProgramParts(program: string, home: string): string[] {
  const packages = /^.*?\/node_modules(?=\/)/.exec(program)?.[0];
  if (packages) return [packages];
  return basename(dirname(program)) === "bin" ? findInstallation(dirname(program), home) : [program];
}

/** Git's settings with the files that they include, and the hooks, templates and ignore lists that they name. */
function findGitSettings(home: string, env: NodeJS.ProcessEnv): HomeParts {
  const named = [env.GIT_CONFIG_GLOBAL, env.XDG_CONFIG_HOME && join(env.XDG_CONFIG_HOME, "git/config")];
  const settings = new Set([...GIT_SETTINGS.map((name) => join(home, name)), ...named.flatMap((path) => path || [])]);
  const shown: string[] = [];
  for (const file of settings) {
    for (const [, key = "", value = ""] of (readTextFile(file) ?? "").matchAll(GIT_REFERENCE)) {
      const path = value.replace(/^~(?=\/)/, () => home);
      const isInclude = key.toLowerCase() === "path";
      if (!isInclude && isAbsolute(path)) shown.push(path);
      if (isInclude && settings.size < MAX_GIT_FILES) settings.add(isAbsolute(path) ? path : join(dirname(file), path));
    }
  }
  return { shown, settings: [...settings] };
}
