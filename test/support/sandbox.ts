import { spawnSync } from "node:child_process";
import { onTestFinished } from "vitest";
import { NOTHING_OPEN, Sandbox } from "../../src/sandbox/sandbox.ts";
import { Shell } from "../../src/sandbox/shell.ts";
import { Secrets } from "../../src/secrets/secrets.ts";
import { Processes } from "../../src/system/processes/processes.ts";

export const sandboxStarts =
  spawnSync("bwrap", ["--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]).status === 0;

/** Since version 0.11. */
export const mountsOverlays = sandboxStarts && String(spawnSync("bwrap", ["--help"]).stdout).includes("--overlay-src");

const OVERLAY =
  "mount -t tmpfs tmpfs /tmp; cd /tmp; mkdir a b c; mount -t overlay overlay -o lowerdir=a,upperdir=b,workdir=c,userxattr a";
export const rehearsalWorks = sandboxStarts && spawnSync("unshare", ["-Urm", "sh", "-c", OVERLAY]).status === 0;

/** A shell in `workspace`, with a sandbox to which nothing is open unless `options` says so. */
export function shellIn(workspace, reinsHome, env, options = {}) {
  const processes = new Processes();
  const warnings = [];
  const secrets = new Secrets({
    roots: () => [workspace],
    reinsHome,
    isForbidden: () => false,
    listed() {},
    warn() {},
  });
  const sandbox = new Sandbox({
    ...NOTHING_OPEN,
    roots: () => [workspace],
    readWithoutLogins: (path) => secrets.readWithoutLogins(path),
    keepIn: `${reinsHome}/outputs`,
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
