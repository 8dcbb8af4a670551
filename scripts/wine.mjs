// Runs smoke.mjs with Windows's Node and bash under Wine. docs/platforms.md says what that shows, and what it needs.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, cpSync, existsSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DONE, serve } from "./support/endpoint.mjs";
import { openTerminal } from "./support/terminal.mjs";

const checkout = join(import.meta.dirname, "..");
/** Kept between runs: making it takes a minute and some downloads. */
const folder = join(checkout, "node_modules/.cache/wine");
const at = (...names) => join(folder, ...names);
const onDriveZ = (path) => `Z:${path.replaceAll("/", "\\")}`;
const env = {
  ...process.env,
  WINEPREFIX: at("prefix"),
  WINEDEBUG: "-all",
  WINEDLLOVERRIDES: "mscoree,mshtml=",
  WINEPATH: [at("node"), at("bash/Library/usr/bin")].map(onDriveZ).join(";"),
  LC_ALL: "C.UTF-8",
};

function run(file, args, cwd = folder) {
  try {
    // Wine's services would hold a pipe open.
    execFileSync(file, args, { cwd, env, stdio: ["ignore", "ignore", file.startsWith("wine") ? "ignore" : 2] });
  } catch (error) {
    if (error.code !== "ENOENT") throw error;
    console.error(`${file} is missing. docs/platforms.md lists what to install.`);
    process.exit(2);
  }
}

function fetchForWindows(name, spec) {
  if (existsSync(at(name, "conda-meta/history"))) return;
  rmSync(at(name), { recursive: true, force: true });
  run("micromamba", ["create", "-y", "-p", at(name), "--platform", "win-64", "-c", "conda-forge", spec]);
}

function makePrefix() {
  const library = at("prefix/drive_c/windows/system32/bcryptprimitives.dll");
  if (existsSync(library)) return;
  run("wineboot", ["-i"]);
  run("winecfg", ["-v", "win10"]);
  if (existsSync(library)) return;
  // Wine 8 lacks the library from which ripgrep gets random numbers.
  writeFileSync(at("random.def"), "EXPORTS\nProcessPrng=advapi32.SystemFunction036\n");
  run("x86_64-w64-mingw32-ld", ["--shared", "-e", "0", "random.def", "-o", library]);
}

function installReins() {
  for (const name of ["dist", "scripts"]) {
    rmSync(at("reins", name), { recursive: true, force: true });
    cpSync(join(checkout, name), at("reins", name), { recursive: true });
  }
  const { type, dependencies } = JSON.parse(readFileSync(join(checkout, "package.json"), "utf8"));
  writeFileSync(at("reins/package.json"), JSON.stringify({ type, dependencies }));
  run("npm", ["install", "--os=win32", "--cpu=x64", "--ignore-scripts", "--no-audit", "--no-fund"], at("reins"));
}

/** In Wine's own console, which has no title. It counts escape codes as text, so the layout there tells nothing. */
async function startsInConsole() {
  const endpoint = await serve(() => DONE);
  const more = { REINS_BASE_URL: endpoint.url, REINS_MODEL: "none", REINS_HOME: "C:\\console-home" };
  const args = [at("node/node.exe"), "dist/reins.js", "--workspace", "C:\\console", "--lang", "en"];
  const terminal = openTerminal("wine", args, { cwd: at("reins"), env: { ...env, ...more } });
  try {
    await terminal.until("Ask anything");
  } finally {
    terminal.kill();
    endpoint.close();
  }
}

mkdirSync(folder, { recursive: true });
fetchForWindows("node", "nodejs=22");
fetchForWindows("bash", "m2-bash");
// These start other programs, through pipes, on which this bash hangs under Wine.
for (const name of ["profile", "bash.bashrc"]) rmSync(at("bash/Library/etc", name), { force: true });
// Every forked bash would wait for this helper to open a console window, which Wine cannot do without a display.
rmSync(at("bash/Library/usr/bin/cygwin-console-helper.exe"), { force: true });
makePrefix();
installReins();
await startsInConsole();
console.log("passed  the screen starts in a console with no title");

// Windows's Node cannot write to a Unix pipe.
const output = openSync(at("output.txt"), "w");
const args = [at("node/node.exe"), "scripts/smoke.mjs", "--wine", ...process.argv.slice(2)];
const [code] = await once(spawn("wine", args, { cwd: at("reins"), env, stdio: ["ignore", output, output] }), "exit");
closeSync(output);
process.stdout.write(readFileSync(at("output.txt")));
process.exitCode = code ?? 1;
