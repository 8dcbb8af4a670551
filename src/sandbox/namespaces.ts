import { mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Processes } from "../system/processes/processes.ts";

/** Shows `lower` at `target`, and sends every write to `layer`. */
export interface Overlay {
  lower: string;
  /**
   * A folder that holds `upper`, `work` and a link to `lower`. The link is needed because mount options cannot escape
   * every path.
   */
  layer: string;
  target: string;
}

const CAP_SYS_ADMIN_AND_NET_ADMIN = (1n << 21n) | (1n << 12n);

/**
 * A shell script that mounts an overlay for each pair of layer and target arguments, then runs the remaining arguments
 * as a command.
 */
const MOUNT_SCRIPT = `
  overlay() { (cd "$1" && mount -t overlay overlay -o "lowerdir=lower,upperdir=upper,workdir=work,userxattr$throwaway" "$2"); }
  in_memory() { lower=$(readlink "$1/lower") && mount -t tmpfs tmpfs "$1" && mkdir "$1/upper" "$1/work" && ln -s "$lower" "$1/lower"; }
  throwaway=$1; shift
  while [ "$1" != -- ]; do
    { overlay "$1" "$2" || { [ -n "$throwaway" ] && in_memory "$1" && overlay "$1" "$2"; }; } &
    shift 2
  done
  wait; shift; exec "$@"`;

/** A command that prints its process id, and keeps the namespaces that it runs in alive until its stdin closes. */
export const HOLD_NAMESPACES = ["sh", "-c", 'echo "$$"; read -r _'];

/** Bubblewrap's arguments that restore the real user id, because the outer namespace makes an ordinary user root. */
export const AS_REAL_USER = [
  "--unshare-user",
  "--uid",
  String(process.getuid?.()),
  "--gid",
  String(process.getgid?.()),
];

/**
 * Whether to skip the user namespace. Root does not need one, and inside one it would lose its rights over other users'
 * files.
 */
export function isPrivileged(): boolean {
  const held = BigInt(`0x${/^CapEff:\s*(\w+)/m.exec(readFileSync("/proc/self/status", "utf8"))?.[1] ?? 0}`);
  return process.getuid?.() === 0 && (held & CAP_SYS_ADMIN_AND_NET_ADMIN) === CAP_SYS_ADMIN_AND_NET_ADMIN;
}

/**
 * Returns a command prefix that runs a command with a network of its own and with the overlays that can be mounted. A
 * `throwaway` layer is never synced, and goes to memory where the disk cannot hold one, as in a container.
 */
export async function planNamespaces(overlays: Overlay[], processes: Processes, throwaway = false): Promise<string[]> {
  const asRoot = isPrivileged() ? [] : ["--unshare-user", "--uid", "0", "--gid", "0"];
  const base = ["bwrap", ...asRoot, "--unshare-net", "--cap-add", "ALL", "--dev-bind", "/", "/"];
  if (overlays.length === 0) return base;
  for (const overlay of overlays) prepareLayer(overlay);
  if (await succeeds([...base, "mount", "-t", "tmpfs", "tmpfs", "/tmp"], "/", processes)) {
    const pairs = overlays.flatMap(({ layer, target }) => [layer, target]);
    return [...base, "sh", "-c", MOUNT_SCRIPT, "sh", throwaway ? ",volatile" : "", ...pairs, "--"];
  }
  // Ubuntu 25.04 and later deny capabilities to the programs that bubblewrap starts. Since version 0.11, bubblewrap can
  // mount overlays itself.
  const own = overlays.map(({ lower, layer, target }) => [
    ...["--overlay-src", lower],
    ...["--overlay", join(layer, "upper"), join(layer, "work"), target],
  ]);
  const works = await Promise.all(own.map((args) => succeeds([...base, ...args, "true"], "/", processes)));
  return [...base, ...own.filter((_, i) => works[i]).flat()];
}

export async function succeeds(argv: string[], cwd: string, processes: Processes): Promise<boolean> {
  const running = await processes.start({ argv, cwd, env: { PATH: process.env.PATH }, onStdout() {}, onStderr() {} });
  return (await running.exited).code === 0;
}

/** The overlays that are really mounted in a process's mount namespace. */
export function listMounted(overlays: Overlay[], pid: number): Overlay[] {
  const count = (points: string[], target: string): number => points.filter((point) => point === target).length;
  const inside = listMountPoints(pid);
  const outside = listMountPoints("self");
  return overlays.filter(({ target }) => count(inside, target) > count(outside, target));
}

export function listMountPoints(pid: number | "self"): string[] {
  const lines = readFileSync(`/proc/${pid}/mountinfo`, "utf8").trim().split("\n");
  const decode = (path: string): string =>
    path.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
  return lines.map((line) => decode(line.split(" ")[4] ?? ""));
}

/** A command prefix that runs the command in the namespaces of another process. */
export function joinNamespaces(pid: number): string[] {
  const user = isPrivileged() ? [] : ["--user", "--preserve-credentials"];
  return ["nsenter", "--target", String(pid), ...user, "--net", "--mount", "--"];
}

function prepareLayer({ lower, layer, target }: Overlay): void {
  for (const folder of [join(layer, "upper"), join(layer, "work"), target]) mkdirSync(folder, { recursive: true });
  rmSync(join(layer, "lower"), { force: true });
  symlinkSync(lower, join(layer, "lower"));
}
