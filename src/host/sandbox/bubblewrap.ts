import { existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { isInside } from "../../core/paths.ts";
import type { Layout } from "./layout.ts";
import { unixSockets } from "./sockets.ts";

export interface Mounts extends Layout {
  /** Stands for `/tmp`. */
  temp: string;
  /** Stands for each hidden file. */
  empty: string;
  caches: string[];
}

/** Root keeps its rights over other users' files, as far as the mounts are writable. */
const ROOT_KEEPS = ["CAP_DAC_OVERRIDE", "CAP_FOWNER", "CAP_CHOWN"];
/** The sockets of Docker and the desktop session live here, and they lead out. */
const RUN = "/run";

/** The arguments that confine a command. The network is the one that it is started in. */
export function bubblewrap(mounts: Mounts, folder: string, privileged: boolean): string[] {
  const user = privileged
    ? ROOT_KEEPS.flatMap((capability) => ["--cap-add", capability])
    : ["--unshare-user", "--uid", String(process.getuid?.()), "--gid", String(process.getgid?.())];
  return [
    ["bwrap", "--unshare-ipc", "--unshare-pid", "--unshare-uts", "--unshare-cgroup-try", "--new-session"],
    ["--die-with-parent", "--cap-drop", "ALL", ...user, "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"],
    mountArguments(mounts),
    ["--chdir", folder],
  ].flat();
}

/** Whether a real path lies under a folder that the sandbox replaces, and is not shown there again. */
export function isCovered(path: string, { roots, gitFolders, shown, hidden }: Layout, caches: string[]): boolean {
  const visible = [...roots, ...gitFolders, ...caches, ...shown];
  return [RUN, "/tmp", "/dev", ...hidden].some(
    (cover) => isInside(path, cover) && !visible.some((open) => isInside(open, cover) && isInside(path, open)),
  );
}

function mountArguments({ temp, empty, caches, ...layout }: Mounts): string[] {
  const { roots, gitFolders, readOnly, hidden, shown } = layout;
  const guarded = readOnly.filter(existsSync);
  const hiddenFolders = hidden.filter((path) => statSync(path).isDirectory());
  const blanks = [
    ...hidden.filter((path) => !hiddenFolders.includes(path)),
    ...unixSockets().filter((path) => !isCovered(path, layout, caches)),
  ];
  // As a mount point, a folder of git's cannot be swapped for a copy with other hooks.
  const pinned = guarded.flatMap((path) =>
    foldersBetween(
      gitFolders.find((git) => isInside(path, git)),
      path,
    ),
  );
  const mounts = [
    { path: "/tmp", args: ["--bind", temp] },
    ...[RUN, ...hiddenFolders].map((path) => ({ path, args: ["--tmpfs"] })),
    { path: `${RUN}/current-system`, args: ["--ro-bind-try", `${RUN}/current-system`] },
    ...shown.map((path) => ({ path, args: ["--ro-bind", path] })),
    ...[...new Set([...roots, ...gitFolders, ...caches, ...pinned])].map((path) => ({ path, args: ["--bind", path] })),
    ...guarded.filter((path) => !hidden.includes(path)).map((path) => ({ path, args: ["--ro-bind", path] })),
    ...blanks.map((path) => ({ path, args: ["--ro-bind", empty] })),
  ];
  return [
    // The deepest mount decides.
    ...mounts.sort((a, b) => a.path.length - b.path.length).flatMap(({ path, args }) => [...args, path]),
    // Otherwise a write there would seem to work, and vanish.
    ...hiddenFolders.filter((path) => !roots.includes(path)).flatMap((path) => ["--remount-ro", path]),
  ];
}

const foldersBetween = (top: string | undefined, path: string): string[] =>
  top === undefined || path === top ? [] : [dirname(path), ...foldersBetween(top, dirname(path))];
