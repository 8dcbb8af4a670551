import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { tolerate, UNREACHABLE } from "../system/errors.ts";
import { decodeText } from "../system/files/files.ts";
import { walkVisible } from "../system/files/ignores.ts";
import { namesIn } from "../system/files/paths.ts";
import { runGit } from "../system/git/git.ts";
import { findRepository } from "../system/git/repository.ts";
import type { Processes } from "../system/processes/processes.ts";
import { wayTo } from "../util/paths.ts";
import { clip, isObject, printable, tryJson } from "../util/text.ts";

interface ProjectContext {
  workspace: string;
  env: NodeJS.ProcessEnv;
  processes: Processes;
}

/** Size limits in bytes. Together with their labels, the facts stay under 1,000 bytes. */
const ROOM = { branch: 60, changes: 170, checks: 190, tree: 500 };
const GIT_TIMEOUT_MS = 100;
/** A `git status` from start-up is reused if the first message comes within this time. */
const FRESH_MS = 3000;
const STATUS = ["status", "--short", "--no-branch", "--no-renames", "."];
const MAX_FOLDERS = 40;
const MAX_MANIFEST_BYTES = 2 ** 20;
const SOURCE_FOLDER = /^(src|lib|app|pkg|cmd|packages|tests?)\b/;
const NOT_OF_NOTE = /^\.|^(node_modules|__pycache__|LICEN[CS]E.*|.*[.-]lock(\.\w+)?)$/;
const LOCKFILES = { "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun run", "bun.lockb": "bun run" };
const TEST_COMMANDS: [RegExp, string][] = [
  [/^Cargo\.toml$/, "cargo test"],
  [/^go\.mod$/, "go test ./..."],
  [/^pom\.xml$/, "mvn test"],
  [/^gradlew$/, "./gradlew test"],
  [/\.(sln|[cf]sproj)$/, "dotnet test"],
  [/^(pytest\.ini|conftest\.py)$/, "pytest"],
];

/** Facts about the project for the system prompt, so that the model need not spend a request on finding them. */
export class ProjectFacts {
  #status?: { at: number; branch: Promise<string>; lines: Promise<string[] | undefined>; stop: AbortController };

  constructor(private readonly place: ProjectContext) {}

  /** Starts git early, so that the first request need not wait for it. */
  prepare(): void {
    const { workspace: cwd, env, processes } = this.place;
    const repository = findRepository(cwd);
    if (!repository || (this.#status && performance.now() - this.#status.at < FRESH_MS)) return;
    const stop = new AbortController();
    const options = { cwd, env, processes, beforeFirstRequest: true };
    const lines = runGit(STATUS, options, stop.signal).then(({ ok, stdout }) =>
      ok ? stdout.toString().split("\n").filter(Boolean) : undefined,
    );
    const branch = runGit(["symbolic-ref", "--short", "-q", "HEAD"], options).then(
      ({ stdout, error }) => stdout.toString().trim() || (error ? "unknown" : "none"),
    );
    this.#status = { at: performance.now(), branch, lines, stop };
  }

  async read(timeoutMs = GIT_TIMEOUT_MS): Promise<string> {
    this.prepare();
    const { workspace } = this.place;
    const checks = checksIn(workspace);
    const rest = [`Files: ${treeOf(workspace) || "none"}`, checks && `Checks: ${checks}`];
    return printable([await this.#git(timeoutMs), ...rest].filter(Boolean).join("\n"));
  }

  async #git(timeoutMs: number): Promise<string> {
    const repository = findRepository(this.place.workspace);
    const status = this.#status;
    this.#status = undefined;
    if (!repository || !status) return "No git repository.";
    const lines = await Promise.race([status.lines, sleep(timeoutMs, undefined, { ref: false })]);
    status.stop.abort();
    const branch = listed([await status.branch], ROOM.branch);
    if (!lines) return `Git branch: ${branch}`;
    const changes = lines.map((line) => line.trim());
    return `Git branch: ${branch}. Uncommitted: ${listed(changes, ROOM.changes, ", ") || "nothing"}`;
  }
}

/** Lists as many items as fit, and the number of the others. */
function listed(items: string[], room: number, separator = " "): string {
  const shown: string[] = [];
  let size = 0;
  for (const item of items) {
    size += Buffer.byteLength(item + separator);
    if (size > room - 12) return [...shown, `+${items.length - shown.length} more`].join(separator);
    shown.push(item.replace(/\s/g, " "));
  }
  return shown.join(separator);
}

/** Lists the top-level entries, then the contents of folders (source folders first) until the size limit. */
function treeOf(workspace: string): string {
  const folders: { path: string; names: string[] }[] = [];
  for (const { path, entries } of walkVisible(workspace, workspace, ({ name }) => !NOT_OF_NOTE.test(name))) {
    const names = entries.map(({ name, kind }) => (kind === "folder" ? `${name}/` : name)).sort();
    const foldersFirst = [
      ...names.filter((name) => name.endsWith("/")),
      ...names.filter((name) => !name.endsWith("/")),
    ];
    if (folders.push({ path: wayTo(path, workspace), names: foldersFirst }) === MAX_FOLDERS) break;
  }
  const [top, ...below] = folders;
  let tree = listed(top?.names ?? [], ROOM.tree * 0.7);
  const rank = ({ path }: { path: string }): number => Number(!SOURCE_FOLDER.test(path));
  for (const { path, names } of below.sort((a, b) => rank(a) - rank(b))) {
    const start = `; ${path.replace(/\s/g, " ")}/: `;
    const room = Math.min(ROOM.tree - Buffer.byteLength(tree + start), ROOM.tree * 0.4);
    // A folder that contains only one subfolder needs no line, because the subfolder's line names it.
    const saysSomething = names.length > 1 || (names.length === 1 && !names[0]?.endsWith("/"));
    if (saysSomething && room > 40) tree += start + listed(names, room);
  }
  return tree;
}

function checksIn(workspace: string): string {
  const names = namesIn(workspace);
  const read = (name: string): string =>
    tolerate(UNREACHABLE, () => {
      const stats = statSync(join(workspace, name));
      return stats.isFile() && stats.size < MAX_MANIFEST_BYTES ? decodeText(readFileSync(join(workspace, name))) : "";
    }) ?? "";
  const usesPytest = ["pyproject.toml", "setup.cfg", "tox.ini"].some((name) => read(name).includes("pytest"));
  const commands = [
    ...scriptsIn(tryJson(read("package.json")), names),
    ...TEST_COMMANDS.filter(([file]) => names.some((name) => file.test(name))).map(([, command]) => command),
    ...(usesPytest ? ["pytest"] : []),
    ...[...read("Makefile").matchAll(/^(test|check|lint):/gm)].map(([, target]) => `make ${target}`),
  ];
  const inVenv = [".venv", "venv"].find((folder) => namesIn(join(workspace, folder, "bin")).includes("pytest"));
  const located = commands.map((command) => (command === "pytest" && inVenv ? `${inVenv}/bin/pytest` : command));
  return listed([...new Set(located)], ROOM.checks, "; ");
}

function scriptsIn(manifest: unknown, names: string[]): string[] {
  if (!isObject(manifest) || !isObject(manifest.scripts)) return [];
  const { scripts } = manifest;
  const runner = Object.entries(LOCKFILES).find(([file]) => names.includes(file))?.[1] ?? "npm run";
  const others = ["lint", "typecheck", "check", "build"].filter((name) => name in scripts);
  const test = typeof scripts.test === "string" && !scripts.test.includes("no test specified") && scripts.test;
  return [
    ...(test ? [`${runner.replace("npm run", "npm")} test (${clip(test, 70)})`] : []),
    ...others.map((name) => `${runner} ${name}`),
  ];
}
