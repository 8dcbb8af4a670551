import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { ChangedFile, Obstacle, Rehearsal } from "../../core/events/changes.ts";
import type { CommandEffect, Run } from "../../core/tool.ts";
import { bubblewrap, type Mounts } from "../../sandbox/bubblewrap.ts";
import { Caches } from "../../sandbox/caches.ts";
import { findSandboxDenials } from "../../sandbox/denials.ts";
import type { Layout } from "../../sandbox/layout.ts";
import { SANDBOX_ENV } from "../../sandbox/linux.ts";
import { isPrivileged } from "../../sandbox/namespaces.ts";
import { searchPathIn } from "../../sandbox/search-path.ts";
import { onDisk, readable } from "../../snapshots/change.ts";
import { isGitNoise, isGitObject } from "../../snapshots/folders.ts";
import { stageTheSame } from "../../snapshots/git/staged.ts";
import { statsAt } from "../../snapshots/store.ts";
import { unifiedDiff } from "../../system/diff/diff.ts";
import { tolerate, UNREACHABLE } from "../../system/errors.ts";
import { toRaw } from "../../system/files/ignores.ts";
import { PLATFORM, shellArgv, UNATTENDED } from "../../system/platform.ts";
import { Output } from "../../system/processes/output.ts";
import { finished, type Processes } from "../../system/processes/processes.ts";
import { decodeIfText } from "../../util/binary.ts";
import { isInside } from "../../util/paths.ts";
import { UserError } from "../../util/phrase.ts";
import { compareText } from "../../util/text.ts";
import { createYielder } from "../../util/yielding.ts";
import { rehearsalTexts } from "../../views/texts/rehearsal.ts";
import { ThrowawayCopy } from "./copy.ts";
import { readLayer, type Touched } from "./layer.ts";
import { socketFilter } from "./socket-filter.ts";
import { texts } from "./texts.ts";

export interface Setting {
  workspace: string;
  /** The workspace and the added folders, none inside another. */
  roots: string[];
  /** The paths that the sandbox would make visible. */
  layout: Layout;
  /** The paths that the command seems to name. */
  namedPaths?: string[];
  reinsHome: string;
  /** The folder for the temporary layers. */
  layers: string;
  env: NodeJS.ProcessEnv;
  processes: Processes;
  isPrivate(path: string): boolean;
}

/**
 * A change that the rehearsal predicts. `path` is relative to `root`, with one character for each byte. `name` is for
 * display, and relative to the workspace.
 */
export type Foreseen = Touched & { root: string; name: string };

const SECONDS = { usual: 120, background: 5 };
const PREVIEW_EVERY_MS = 100;
const MAX_DIFFED = { files: 200, bytes: 500_000, characters: 1_000_000, ms: 20 };
const ORDER: ChangedFile["change"][] = ["removed", "changed", "added"];
const OBSTACLE_PATTERNS: [Obstacle["kind"], RegExp][] = [
  ["socket", /(listen|connect) EPERM|socket[^\n]{0,80}not permitted|\.sock[^\n]{0,80}not permitted/i],
  ["rename", /\bEXDEV\b|cross-device link/i],
  ["owner", /\bEOVERFLOW\b|value too large for defined data type/i],
];

/** Runs a command on an overlay of the workspace, with no network, no sockets and nothing else to write to. */
export async function rehearse(
  effect: CommandEffect,
  setting: Setting,
  run: Omit<Run, "sandboxed">,
): Promise<{ rehearsal: Rehearsal; foreseen: Foreseen[] }> {
  const filter = socketFilter();
  if (PLATFORM !== "linux" || !filter) throw new UserError(rehearsalTexts.linuxOnly);
  const layout = { ...setting.layout, readOnly: [], withoutCopy: [] };
  const outside = layout.gitFolders.filter((git) => !setting.roots.some((root) => isInside(git, root)));
  const roots = [...setting.roots, ...outside];
  const copy = new ThrowawayCopy(setting.layers, roots);
  try {
    const caches = new Caches(join(copy.scratch, "caches"), setting.env, roots);
    await copy.open(caches.overlays, setting.processes);
    const mounts = { ...layout, scratch: copy.scratch, caches: caches.listMounts(copy.mounted) };
    writeFileSync(join(copy.scratch, "filter"), filter);
    const ran = await runIn(copy, effect, mounts, { ...setting, env: { ...setting.env, ...caches.env } }, run);
    const foreseen = await changesIn(copy, roots, setting, run.signal);
    const shown = foreseen.filter((file) => isWorthShowing(file, copy));
    const obstacles = obstaclesIn(ran.output, effect.folder ?? setting.workspace, mounts, copy.triedTheNetwork);
    const isSeen = (path: string): boolean => [...roots, ...layout.shown].some((root) => isInside(path, root));
    const unseen = (setting.namedPaths ?? []).filter(
      (path) =>
        path.startsWith("/tmp/") && !isSeen(path) && existsSync(path) && !obstacles.some((each) => each.path === path),
    );
    obstacles.push(...[...new Set(unseen)].map((path): Obstacle => ({ kind: "temp", path })));
    const files = shown.map(({ name, change }) => ({ path: name, change }));
    return {
      foreseen,
      rehearsal: { ...ran, obstacles, files, total: files.length, ...contentsOf(shown, copy, setting) },
    };
  } finally {
    await copy.close();
  }
}

async function runIn(
  copy: ThrowawayCopy,
  { line, folder: given, timeout, background }: CommandEffect,
  mounts: Mounts,
  { workspace, env, processes }: Setting,
  { signal, show }: Omit<Run, "sandboxed">,
): Promise<Pick<Rehearsal, "exitCode" | "ms" | "output">> {
  const folder = given ?? workspace;
  const withFilter = ["sh", "-c", 'exec "$@" 9<"$0"', join(copy.scratch, "filter")];
  const confined = [...bubblewrap(mounts, folder, isPrivileged()), "--seccomp", "9"];
  const searchPath = searchPathIn(env, mounts, mounts.caches).env;
  const output = new Output();
  const startedAt = performance.now();
  const running = await processes.start({
    argv: [...withFilter, ...copy.join, ...confined, ...shellArgv(`exec 2>&1; ${line}`)],
    cwd: "/",
    env: { ...env, ...searchPath, ...UNATTENDED, ...SANDBOX_ENV, PWD: folder },
    onStdout: (chunk) => output.add(chunk),
  });
  const previews = setInterval(() => show(output.preview), PREVIEW_EVERY_MS);
  const timer = setTimeout(running.stop, (background ? SECONDS.background : (timeout ?? SECONDS.usual)) * 1000);
  const { code } = await finished(running, signal);
  clearInterval(previews);
  clearTimeout(timer);
  signal.throwIfAborted();
  const text = output.take().trimEnd();
  if (code !== 0 && /^(bwrap|nsenter): [^\n]*$/.test(text))
    throw new UserError(texts.noOverlay({ en: text, zh: text }));
  return { exitCode: code, ms: Math.round(performance.now() - startedAt), output: text };
}

async function changesIn(
  copy: ThrowawayCopy,
  roots: string[],
  setting: Setting,
  signal: AbortSignal,
): Promise<Foreseen[]> {
  let foreseen: Foreseen[] = [];
  for (const root of roots) {
    const { merged, upper } = copy.placesOf(root);
    const touched = await readLayer({ lower: toRaw(root), merged: toRaw(merged), upper }, createYielder(signal));
    const prefix = root === setting.workspace ? "" : `${relative(setting.workspace, root)}/`;
    const own = touched.filter(({ path }) => !isInside(join(root, readable(path)), setting.reinsHome));
    foreseen = foreseen.concat(own.map((file) => ({ ...file, root, name: prefix + readable(file.path) })));
  }
  return foreseen.sort((a, b) => ORDER.indexOf(a.change) - ORDER.indexOf(b.change) || compareText(a.name, b.name));
}

export const isInGit = ({ name }: Foreseen): boolean => /(^|\/)\.git\//.test(name);

const bytesAt = (folder: string, path: string, most = Infinity): Buffer | undefined => {
  const place = onDisk(`${toRaw(folder)}/${path}`);
  const stats = statsAt(place);
  return stats?.isFile() && stats.size <= most ? tolerate(UNREACHABLE, () => readFileSync(place)) : undefined;
};

/** Among git's own files, only refs and lost files are shown. New objects and logs are just their side effects. */
function isWorthShowing(file: Foreseen, copy: ThrowawayCopy): boolean {
  const { name, path, root, change } = file;
  if (!isInGit(file)) return true;
  if (name.endsWith("/") || (isGitNoise(name) && !name.includes("/refs/"))) return false;
  if (change === "removed") return true;
  if (name.endsWith("/index")) {
    const index = join(root, readable(path));
    return !stageTheSame(dirname(index), index, join(copy.placesOf(root).upper, readable(path)));
  }
  return !isGitObject(name) && !/\/logs\/(?!refs\/stash)|\/ORIG_HEAD$/.test(name);
}

function contentsOf(files: Foreseen[], copy: ThrowawayCopy, { isPrivate }: Setting): Pick<Rehearsal, "diff" | "sizes"> {
  const textAt = (folder: string, path: string): string | undefined => {
    const bytes = bytesAt(folder, path, MAX_DIFFED.bytes);
    return decodeIfText(bytes);
  };
  // The diff of a changed file is more useful than the full text of an added or deleted one.
  const wanted = files.toSorted((a, b) => Number(b.change === "changed") - Number(a.change === "changed"));
  const sizeAt = (folder: string, path: string): number => statsAt(onDisk(`${toRaw(folder)}/${path}`))?.size ?? 0;
  const sizes: Rehearsal["sizes"] = [];
  let diff = "";
  for (const { root, path, name, change } of wanted.slice(0, MAX_DIFFED.files)) {
    if (diff.length > MAX_DIFFED.characters || isPrivate(join(root, readable(path)))) continue;
    const before = change === "added" ? "" : textAt(root, path);
    const after = change === "removed" ? "" : textAt(copy.placesOf(root).upper, path);
    if (before !== undefined && after !== undefined) diff += unifiedDiff(name, before, after, MAX_DIFFED.ms);
    else if (change === "changed" && !name.endsWith("/"))
      sizes.push({ path: name, before: sizeAt(root, path), after: sizeAt(copy.placesOf(root).upper, path) });
  }
  return { diff, ...(sizes.length > 0 && { sizes }) };
}

function obstaclesIn(output: string, folder: string, mounts: Mounts, triedTheNetwork: boolean): Obstacle[] {
  const walls = findSandboxDenials(output, folder, mounts, { caches: mounts.caches });
  const met = (kind: string): boolean => walls.some((denial) => denial.kind === kind);
  const told = OBSTACLE_PATTERNS.filter(([kind, words]) => met(kind) || words.test(output.slice(-50_000)));
  const places = walls.flatMap((denial): Obstacle | [] => {
    if (denial.kind === "hidden" || denial.kind === "forbidden") return { kind: "hidden", path: denial.path };
    return denial.kind === "readOnly" || denial.kind === "protected" ? { kind: "write", path: denial.path } : [];
  });
  const offline = triedTheNetwork || met("network");
  return [...(offline ? [{ kind: "network" } as const] : []), ...told.map(([kind]) => ({ kind })), ...places];
}
