import { readFileSync } from "node:fs";

const CAP_SYS_ADMIN_AND_NET_ADMIN = (1n << 21n) | (1n << 12n);

/** Root needs no user namespace, and in one it would lose its rights over other users' files. */
export function isPrivileged(): boolean {
  const held = BigInt(`0x${/^CapEff:\s*(\w+)/m.exec(readFileSync("/proc/self/status", "utf8"))?.[1] ?? 0}`);
  return process.getuid?.() === 0 && (held & CAP_SYS_ADMIN_AND_NET_ADMIN) === CAP_SYS_ADMIN_AND_NET_ADMIN;
}

/** The arguments with which `bwrap` gives a program a network of its own, and the right to mount. */
export function newNamespaces(privileged: boolean): string[] {
  const asRoot = privileged ? [] : ["--unshare-user", "--uid", "0", "--gid", "0"];
  return [...asRoot, "--unshare-net", "--cap-add", "ALL", "--dev-bind", "/", "/"];
}

/** Put before a command, it runs that in the namespaces of such a program. */
export function joining(pid: number, privileged: boolean): string[] {
  const user = privileged ? [] : ["--user", "--preserve-credentials"];
  return ["nsenter", "--target", String(pid), ...user, "--net", "--mount", "--"];
}
