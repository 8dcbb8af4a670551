import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Obstacle, Rehearsal } from "../../core/events/changes.ts";
import type { CommandEffect, Run } from "../../core/tool.ts";
import { bubblewrap, type Mounts } from "../../sandbox/bubblewrap.ts";
import { Caches } from "../../sandbox/caches.ts";
import type { Layout } from "../../sandbox/layout.ts";
import { SANDBOX_ENV } from "../../sandbox/linux.ts";
import { isPrivileged } from "../../sandbox/namespaces.ts";
import { searchPathIn } from "../../sandbox/search-path.ts";
import { PLATFORM, shellArgv, UNATTENDED } from "../../system/platform.ts";
import { Output } from "../../system/processes/output.ts";
import { finished, type Processes } from "../../system/processes/processes.ts";
import { isInside } from "../../util/paths.ts";
import { UserError } from "../../util/phrase.ts";
import { rehearsalTexts } from "../../views/texts/rehearsal.ts";
import { ThrowawayCopy } from "./copy.ts";
import type { Foreseen } from "./foreseen.ts";
import { describeContents, isWorthShowing, listForeseen } from "./foreseen.ts";
import { findObstacles } from "./obstacles.ts";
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

const SECONDS = { usual: 120, background: 5 };
const PREVIEW_EVERY_MS = 100;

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
    const foreseen = await listForeseen(copy, roots, setting, run.signal);
    const shown = foreseen.filter((file) => isWorthShowing(file, copy));
    const obstacles = findObstacles(ran.output, effect.folder ?? setting.workspace, mounts, copy.triedTheNetwork);
    const isSeen = (path: string): boolean => [...roots, ...layout.shown].some((root) => isInside(path, root));
    const unseen = (setting.namedPaths ?? []).filter(
      (path) =>
        path.startsWith("/tmp/") && !isSeen(path) && existsSync(path) && !obstacles.some((each) => each.path === path),
    );
    obstacles.push(...[...new Set(unseen)].map((path): Obstacle => ({ kind: "temp", path })));
    const files = shown.map(({ name, change }) => ({ path: name, change }));
    return {
      foreseen,
      rehearsal: { ...ran, obstacles, files, total: files.length, ...describeContents(shown, copy, setting.isPrivate) },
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
