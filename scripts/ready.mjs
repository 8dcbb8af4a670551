// Installs and builds whatever is missing or stale, so that `npm start` and `npm test` work on a fresh clone.
import { execFileSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

process.chdir(join(import.meta.dirname, ".."));
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
// Progress goes to stderr, since stdout may be the program's answer.
const run = (file, args, options) => execFileSync(file, args, { stdio: ["ignore", 2, 2], ...options });

if (
  !changedAt("node_modules/esbuild") ||
  changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json") - 5000
) {
  // During `npm install --global` from git, the outer npm's settings would make this install global too.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_config_(global|location|prefix|omit|dry_run)$/i.test(name)),
  );
  const install = "npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error";
  // On Windows, npm is a batch file.
  run(install, [], { env, shell: true });
}

const inputs = [
  "package.json",
  "package-lock.json",
  "scripts/build.mjs",
  "scripts/support/assets.mjs",
  "scripts/support/substitutes.mjs",
  ...readdirSync("src", { recursive: true }).map((name) => join("src", name)),
];
if (inputs.some((path) => changedAt(path) > changedAt("dist/LICENSES.txt")))
  run(process.execPath, ["scripts/build.mjs"]);
