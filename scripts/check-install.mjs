// Installs the package as a user would, from a tarball and from git (the last commit), and uses it there.
// Each argument is the folder of another `node` to run the demo with.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { cleanUp, tempFolder } from "./support/stage.mjs";

const MAX_MB = 30;
const checkout = join(import.meta.dirname, "..");
const run = (file, args, options) => execFileSync(file, args, { encoding: "utf8", stdio: "pipe", ...options }).trim();

const USER_OF_LIBRARY = `
import { createAgent, type Event } from "reins";
const agent = await createAgent({ baseUrl: "http://127.0.0.1:9/v1", model: "unused" });
agent.subscribe((event: Event) => event.type === "reply" && event.text.length);
// @ts-expect-error: the types are real, not \`any\`.
const _wrong = () => agent.chat(1);
await agent.close();
`;

const packed = tempFolder();
const tarball = run("npm", ["pack", "--silent", "--pack-destination", packed], { cwd: checkout });
check("tarball", join(packed, tarball));
check("git", `git+${pathToFileURL(checkout)}`);
cleanUp();

function check(name, source) {
  const prefix = tempFolder();
  run("npm", ["install", "--global", "--install-links", "--no-audit", "--prefix", prefix, source], { cwd: prefix });
  const installed = join(prefix, "lib/node_modules/reins");
  const megabytes = Number.parseInt(run("du", ["-sk", installed]), 10) / 1024;
  assert.ok(megabytes <= MAX_MB, `${megabytes} MB are installed.`);
  assert.match(readFileSync(join(installed, "dist/LICENSES.txt"), "utf8"), /^ink \d/m);
  const versions = [dirname(process.execPath), ...process.argv.slice(2)].map((folder) => runDemo(prefix, folder));
  useLibrary(installed);
  console.log(
    `From ${name}: ${megabytes.toFixed(1)} MB. The demo runs on ${versions.join(", ")}. The library imports.`,
  );
}

function runDemo(prefix, nodeFolder) {
  const work = tempFolder();
  const env = { HOME: tempFolder(), PATH: `${nodeFolder}:/usr/bin:/bin` };
  run(join(prefix, "bin/reins"), ["demo", "--workspace", work, "--allow", "node"], { cwd: work, env });
  assert.match(readFileSync(join(work, "result.txt"), "utf8"), /^It is .*\d:\d\d/);
  return run("node", ["--version"], { env });
}

function useLibrary(installed) {
  const cwd = tempFolder({ "use.mts": USER_OF_LIBRARY });
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(installed, join(cwd, "node_modules/reins"));
  run(join(checkout, "node_modules/.bin/tsc"), ["--strict", "--module", "nodenext", "use.mts"], { cwd });
  run(process.execPath, ["use.mjs"], { cwd, env: { HOME: tempFolder() } });
}
