import { spawnSync } from "node:child_process";
import { onTestFinished } from "vitest";
import { Processes } from "../../src/host/processes.ts";
import { Sandbox } from "../../src/host/sandbox/sandbox.ts";
import { Shell } from "../../src/host/shell.ts";

export const sandboxStarts =
  spawnSync("bwrap", ["--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]).status === 0;

const OVERLAY =
  "mount -t tmpfs tmpfs /tmp; cd /tmp; mkdir a b c; mount -t overlay overlay -o lowerdir=a,upperdir=b,workdir=c,userxattr a";
export const rehearsalWorks = sandboxStarts && spawnSync("unshare", ["-Urm", "sh", "-c", OVERLAY]).status === 0;

/** A shell in `workspace`, with a sandbox to which nothing is open unless `options` says so. */
export function shellIn(workspace, reinsHome, env, options = {}) {
  const processes = new Processes();
  const warnings = [];
  const sandbox = new Sandbox({
    roots: () => [workspace],
    readable: () => [],
    allows: () => false,
    localPorts: () => [],
    warn: ({ en }) => warnings.push(en),
    layers: `${reinsHome}/caches`,
    reinsHome,
    env,
    processes,
    ...options,
  });
  onTestFinished(() => processes.close().then(() => sandbox.close()));
  return { processes, sandbox, warnings, shell: new Shell(workspace, env, processes, sandbox) };
}
