import { spawn } from "node:child_process";
import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { resolve } from "node:path";
import { buildSync } from "esbuild";
import { onTestFinished } from "vitest";
import { tempFolder } from "../support/folder.ts";

/** Root can read and write anything, so a script that needs a permission error starts with this. */
export const AS_ORDINARY_USER = "if (process.getuid() === 0) process.setuid(65534);";

/** Runs a module, whose imports start at the repository's root, in a process of its own, under `ulimit` if given. */
export function startApart(source, ulimit = "") {
  const root = resolve(import.meta.dirname, "../..");
  const folder = tempFolder();
  symlinkSync(resolve(root, "node_modules"), folder.path("node_modules"));
  const outfile = folder.path("script.mjs");
  buildSync({
    stdin: { contents: source, resolveDir: root },
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
    banner: { js: 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);' },
  });
  const line = `${ulimit && `ulimit ${ulimit};`} exec "$0" "$1"`;
  const child = spawn("bash", ["--norc", "-c", line, process.execPath, outfile], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  return { child, ended: once(child, "exit") };
}

/** What the module prints, as JSON. */
export async function runApart(source, ulimit = "") {
  const { child } = startApart(source, ulimit);
  return JSON.parse(Buffer.concat(await child.stdout.toArray()).toString());
}
