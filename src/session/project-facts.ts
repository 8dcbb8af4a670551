import { setTimeout as sleep } from "node:timers/promises";
import { walkVisible } from "../system/files/ignores.ts";
import { runGit } from "../system/git/git.ts";
import { HeadReader } from "../system/git/head.ts";
import { findRepository } from "../system/git/repository.ts";
import type { Processes } from "../system/processes/processes.ts";
import { wayTo } from "../util/paths.ts";
import { anyOf } from "../util/patterns.ts";
import { printable } from "../util/text.ts";
import { listProjectChecks } from "./project-checks.ts";

interface ProjectContext {
  workspace: string;
  env: NodeJS.ProcessEnv;
  processes: Processes;
}

interface Folder {
  path: string;
  names: string[];
}

/** Size limits in bytes. Together with their labels, the facts stay under 1,000 bytes. */
const ROOM = { branch: 60, changes: 170, checks: 400, checksAndTree: 690, tree: 500, shortTree: 280 };
const GIT_TIMEOUT_MS = 100;
/** A `git status` from start-up is reused if the first message comes within this time. */
const FRESH_MS = 3000;
const STATUS = ["status", "--short", "--no-branch", "--no-renames", "."];
const MAX_FOLDERS = 40;
const SOURCE_FOLDER = /^(src|lib|app|pkg|cmd|packages|tests?)\b/;
const NOT_OF_NOTE = anyOf([
  /^\.|^(?:node_modules|__pycache__|.*[.-]lock(?:\.\w+)?|tsconfig\..+\.json)$/,
  /^(?:LICEN[CS]E|CONTRIBUT|SECURITY|CODE.OF.CONDUCT|AUTHORS|NOTICE|GOVERNANCE|MAINTAINERS)/,
]);

/** Facts about the project for the system prompt, so that the model need not spend a request on finding them. */
export class ProjectFacts {
  #status?: { at: number; lines: Promise<string[] | undefined>; stop: AbortController };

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
    this.#status = { at: performance.now(), lines, stop };
  }

  /** `namesFiles` also lists the first names of a folder that does not fit, for a model that is poor at searching. */
  async read({ namesFiles = false, timeoutMs = GIT_TIMEOUT_MS } = {}): Promise<string> {
    this.prepare();
    const { workspace } = this.place;
    const checks = listed(listProjectChecks(workspace), ROOM.checks, "; ");
    const treeRoom = Math.min(ROOM.tree, ROOM.checksAndTree - Buffer.byteLength(checks));
    const rest = [`Files: ${treeOf(workspace, treeRoom, namesFiles) || "none"}`, checks && `Checks: ${checks}`];
    return printable([await this.#git(timeoutMs), ...rest].filter(Boolean).join("\n"));
  }

  async #git(timeoutMs: number): Promise<string> {
    const { workspace, env } = this.place;
    const repository = findRepository(workspace);
    const status = this.#status;
    this.#status = undefined;
    if (!repository || !status) return "";
    const lines = await Promise.race([status.lines, sleep(timeoutMs, undefined, { ref: false })]);
    status.stop.abort();
    const state = new HeadReader(workspace, env).read();
    const branch = listed([state ? (state.head.branch ?? "none") : "unknown"], ROOM.branch);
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

function treeOf(workspace: string, size: number, namesFiles: boolean): string {
  const folders: Folder[] = [];
  for (const { path, entries } of walkVisible(workspace, workspace, ({ name }) => !NOT_OF_NOTE.test(name))) {
    const names = entries.map(({ name, kind }) => (kind === "folder" ? `${name}/` : name)).sort();
    const foldersFirst = [...names.filter(isFolderName), ...names.filter((name) => !isFolderName(name))];
    if (folders.push({ path: wayTo(path, workspace), names: foldersFirst }) === MAX_FOLDERS) break;
  }
  const tree = describeFiles(folders, size);
  // A list that stops in the middle of the alphabet saves a capable model no search, so it gets only the folders.
  return namesFiles || (tree.length <= ROOM.shortTree && !/\+\d+ more/.test(tree)) ? tree : describeLayout(folders);
}

const isFolderName = (name: string): boolean => name.endsWith("/");

function describeLayout([top, ...below]: Folder[]): string {
  const start = listed(top?.names ?? [], ROOM.shortTree * 0.8);
  const inner = below.filter(({ path }) => SOURCE_FOLDER.test(path) && !path.includes("/"));
  const paths = inner.flatMap(({ path, names }) => names.filter(isFolderName).map((name) => `${path}/${name}`));
  const rest = listed(paths, ROOM.shortTree - Buffer.byteLength(start));
  return rest && !rest.startsWith("+") ? `${start}; ${rest}` : start;
}

/** Lists the top-level entries, then the contents of folders (source folders first) until the size limit. */
function describeFiles(folders: Folder[], size: number): string {
  const [top, ...below] = folders;
  let tree = listed(top?.names ?? [], size * 0.7);
  const rank = ({ path }: { path: string }): number => Number(!SOURCE_FOLDER.test(path));
  for (const { path, names } of below.sort((a, b) => rank(a) - rank(b))) {
    const start = `; ${path.replace(/\s/g, " ")}/: `;
    const room = Math.min(size - Buffer.byteLength(tree + start), size * 0.4);
    // A folder that contains only one subfolder needs no line, because the subfolder's line names it.
    const saysSomething = names.length > 1 || (names.length === 1 && !names[0]?.endsWith("/"));
    if (saysSomething && room > 40) tree += start + listed(names, room);
  }
  return tree;
}
