import { hash } from "node:crypto";
import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { realPath } from "../system/files/paths.ts";
import { isInside } from "../util/paths.ts";
import type { CacheMount } from "./caches.ts";
import { mirrorMounts } from "./copy-view.ts";
import type { Layout } from "./layout.ts";
import { AS_REAL_USER } from "./namespaces.ts";
import { unixSockets } from "./sockets.ts";

export interface Mounts extends Layout {
  /**
   * A folder outside the sandbox. Its `tmp` subfolder is mounted as `/tmp`, and it also holds the files that replace
   * hidden ones.
   */
  scratch: string;
  caches: CacheMount[];
}

interface Mount {
  path: string;
  args: string[];
}

/**
 * The capabilities that root keeps in the sandbox, so that it can still change other users' files on writable mounts.
 */
const ROOT_KEEPS = ["CAP_DAC_OVERRIDE", "CAP_FOWNER", "CAP_CHOWN"];
/**
 * This folder is hidden, because it has the sockets of Docker and the desktop session, which would let a command escape
 * the sandbox.
 */
const RUN = "/run";
/** Limits on the number of mounts that hide forbidden paths, because bubblewrap takes at most 9,000 arguments. */
const MAX_FORBIDDEN = { named: 300, outermost: 1500 };

/**
 * Returns the bubblewrap arguments that confine a program. The program stays in the network namespace in which it is
 * started.
 */
export function bubblewrap(mounts: Mounts, folder: string, privileged: boolean): string[] {
  const user = privileged ? ROOT_KEEPS.flatMap((capability) => ["--cap-add", capability]) : AS_REAL_USER;
  return [
    ["bwrap", "--unshare-ipc", "--unshare-pid", "--unshare-uts", "--unshare-cgroup-try", "--new-session"],
    ["--die-with-parent", "--cap-drop", "ALL", ...user, "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"],
    listMountArguments(mounts),
    ["--chdir", folder],
  ].flat();
}

/** Whether a path lies under a folder that the sandbox replaces, and is not shown there again. */
export function isCovered(path: string, layout: Layout, caches: CacheMount[]): boolean {
  const { roots, gitFolders, shown, hidden, settings } = layout;
  const visible = [...roots, ...gitFolders, ...[...caches, ...settings].map((each) => each.path), ...shown];
  if (layout.copy) visible.push(layout.copy.originTop);
  return [RUN, "/tmp", "/dev", ...hidden].some(
    (cover) => isInside(path, cover) && !visible.some((open) => isInside(open, cover) && isInside(path, open)),
  );
}

function listMountArguments({ scratch, caches, ...layout }: Mounts): string[] {
  const { roots, gitFolders, readOnly, withoutCopy, shown, settings } = layout;
  const hidden = [...layout.hidden, ...caches.flatMap(({ logins = [] }) => logins)].filter(existsSync);
  const guarded = [...readOnly, ...withoutCopy].filter((path) => existsSync(path) && !hidden.includes(path));
  const forbidden = splitForbidden(layout.forbidden);
  const hiddenFolders = [...hidden.filter(isFolder), ...forbidden.folders];
  const sockets = unixSockets().filter((path) => !isCovered(path, layout, caches));
  const blanks = [...hidden.filter((path) => !isFolder(path)), ...sockets];
  // Make each git folder a mount point, so that a command cannot replace it with a copy that has other hooks.
  const pinned = guarded.flatMap((path) =>
    listFoldersBetween(
      gitFolders.find((git) => isInside(path, git)),
      path,
    ),
  );
  // Mount a path only if its folder is hidden. In a visible folder the path may be a link, and bubblewrap cannot mount
  // on a link.
  const needsPlace = (path: string): boolean => isCovered(dirname(path), layout, caches);
  const copyTops = layout.copy && !roots.includes(layout.copy.top) ? [layout.copy.top] : [];
  const bindRoot = layout.onlyReads ? "--ro-bind" : "--bind";
  const mounts: Mount[] = [
    { path: "/tmp", args: ["--bind", join(scratch, "tmp")] },
    ...[RUN, ...hiddenFolders].map((path) => ({ path, args: ["--tmpfs"] })),
    ...[`${RUN}/current-system`, ...shown.filter(needsPlace)].map((path) => ({ path, args: ["--ro-bind-try", path] })),
    ...copyTops.map((path) => ({ path, args: ["--ro-bind", path] })),
    ...caches.map(({ path, source, isReadOnly }) => ({ path, args: [isReadOnly ? "--ro-bind" : "--bind", source] })),
    ...[...new Set([...roots, ...gitFolders, ...pinned])].map((path) => ({ path, args: [bindRoot, path] })),
    ...guarded.map((path) => ({ path, args: ["--ro-bind-try", path] })),
    ...blanks.map((path) => ({ path, args: ["--ro-bind", writeStandIn(scratch, "")] })),
    ...settings.map(({ path, text }) => ({
      path: needsPlace(path) ? path : realPath(path),
      args: ["--ro-bind", writeStandIn(scratch, text)],
    })),
    // Cover each forbidden file with a device that cannot be opened. If the file looked empty instead, git would commit
    // it as empty.
    ...forbidden.files.map((path) => ({ path, args: ["--ro-bind", "/dev/null"] })),
  ];
  const stillHidden = hiddenFolders.filter((path) => !roots.includes(path)).map((path) => ({ path }));
  return [
    // Sort the mounts so that deeper paths come later and override their parents.
    ...mirrorMounts(mounts, layout.copy)
      .sort((a, b) => a.path.length - b.path.length)
      .flatMap(({ path, args }) => [...args, path]),
    // Hidden folders are made read-only. Otherwise a write to one would seem to work, and then be lost.
    ...mirrorMounts(stillHidden, layout.copy).flatMap(({ path }) => ["--remount-ro", path]),
  ];
}

/** A forbidden folder is hidden whole. The names of its files are put back if they are few, or git would see them as deleted. */
function splitForbidden(paths: string[]): { folders: string[]; files: string[] } {
  const all = new Set(paths);
  const outermost = paths.filter((path) => !all.has(dirname(path)));
  if (outermost.length > MAX_FORBIDDEN.outermost)
    throw new Error(
      `the sandbox cannot hide more than ${MAX_FORBIDDEN.outermost} separate paths. Tell the user to name folders, not files, in their secret rules.`,
    );
  const named = paths.length > MAX_FORBIDDEN.named ? outermost : paths;
  return { folders: outermost.filter(isFolder), files: named.filter((path) => !isFolder(path)) };
}

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

function writeStandIn(scratch: string, text: string): string {
  const path = join(scratch, "files", hash("sha1", text));
  if (existsSync(path)) return path;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: 0o600 });
  return path;
}

const listFoldersBetween = (top: string | undefined, path: string): string[] =>
  top === undefined || path === top ? [] : [dirname(path), ...listFoldersBetween(top, dirname(path))];
