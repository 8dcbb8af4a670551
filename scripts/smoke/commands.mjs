import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { call, shell } from "../support/endpoint.mjs";
import { inBash, project } from "./project.mjs";

const FULL = ["--mode", "full"];
/** It ends by itself after a minute, in case nothing ends it. */
const WAITER = `require("fs").writeFileSync("pid", String(process.pid)); setTimeout(() => {}, 60_000);`;
const SHUFFLER = `const fs = require("fs");
fs.renameSync("src", "lib");
fs.rmSync("gone.txt");
fs.renameSync("case.txt", "CASE.txt");
fs.writeFileSync("kept.txt", "changed");
fs.writeFileSync("新.txt", "");`;
const SERVER = `require("fs").writeFileSync("pid", String(process.pid));
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const results = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } },
    "tools/list": { tools: [{ name: "ping", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: "pong" }] },
  };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] }));
});`;

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

async function hasEnded(pid) {
  for (let tries = 0; tries < 50 && isAlive(pid); tries++) await sleep(100);
  return !isAlive(pid);
}

async function timesOut(command) {
  const reins = await project({ "wait.cjs": WAITER });
  let outlived;
  const meanwhile = async () => {
    outlived = !(await hasEnded(Number(reins.read("pid"))));
    return shell("echo next");
  };
  const [result] = await reins.turn([call("run_command", { command, timeout_s: 5 }), meanwhile], ...FULL);
  assert.match(result, /timed out/);
  assert(reins.read("pid"));
  assert.equal(outlived, false);
}

export const commandChecks = [
  {
    name: "bash gets the line exactly as it was judged",
    async check() {
      const reins = await project();
      const text = `a\\\\b "c" %PATH% 中文 ${"x".repeat(9000)}`;
      const [, place, failure] = await reins.turn(
        [shell(`printf %s '${text}' > out`), shell("test -f out && echo here"), shell("echo bad >&2; exit 3")],
        ...FULL,
      );
      assert.equal(reins.read("out"), text);
      assert.match(place, /here/);
      assert.match(failure, /exit code 3.*bad/s);
    },
  },
  {
    name: "rules hold for paths as bash writes them",
    async check() {
      const reins = await project({ "src/a.txt": "", ".env": "" });
      const lines = [`cd ${inBash(reins.work)}/src && echo ran`, `cd ${inBash(reins.home)} && echo ran`, "echo .[e]*"];
      const [inside, ...others] = await reins.turn(lines.map(shell), "--allow", "echo");
      assert.match(inside, /ran$/);
      for (const result of others) assert.match(result, /denied|not run|approv/i);
    },
  },
  {
    name: "undo takes back what a command did",
    async check() {
      const files = { "src/a.txt": "a", "gone.txt": "g", "case.txt": "c", "kept.txt": "k", "run.cjs": SHUFFLER };
      const reins = await project(files);
      const before = readdirSync(reins.work).sort();
      await reins.turn([shell("exec node run.cjs")], ...FULL);
      assert.equal(reins.read("lib/a.txt"), "a");
      await reins.run(["undo"]);
      assert.deepEqual(readdirSync(reins.work).sort(), before);
      for (const [name, text] of Object.entries(files)) assert.equal(reins.read(name), text);
    },
  },
  { name: "a timeout ends the program", check: () => timesOut("exec node wait.cjs") },
  { name: "a timeout ends what a command started", check: () => timesOut("node wait.cjs; true") },
  { name: "a timeout ends a pipeline", needs: "pipes in bash", check: () => timesOut("node wait.cjs | cat") },
  {
    name: "undo takes back a commit",
    needs: "git",
    async check() {
      const reins = await project({ "a.txt": "a" });
      const commit = "git add . && git -c user.name=A -c user.email=a@example.test commit -qm";
      await reins.turn([shell(`git init -q && ${commit} first`)], ...FULL);
      await reins.turn([shell(`echo b > a.txt && ${commit} second`)], ...FULL);
      await reins.run(["undo"]);
      assert.deepEqual(await reins.turn([shell("git log --format=%s && git status --short")], ...FULL), ["first"]);
    },
  },
  {
    name: "a command of the user's own gets their aliases",
    async check() {
      const homeFiles = { ".bashrc": "alias greet='echo aliased'", ".bash_profile": ". ~/.bashrc" };
      const reins = await project({}, { homeFiles });
      assert.match(await reins.typeOnScreen("!greet\r", "aliased"), /aliased/);
    },
  },
  {
    name: "an MCP server starts through npx",
    async check() {
      const server = { command: "npx", args: ["--offline", "-c", "node server.cjs"] };
      const homeFiles = { ".reins/mcp.json": JSON.stringify({ mcpServers: { local: server } }) };
      const env = { npm_config_update_notifier: "false" };
      const reins = await project({ "server.cjs": SERVER }, { homeFiles, env });
      assert.deepEqual(await reins.turn([call("mcp__local__ping", {})], ...FULL), ["pong"]);
      assert(await hasEnded(Number(reins.read("pid"))));
    },
  },
  {
    name: "doctor finds bash and ripgrep",
    async check() {
      const reins = await project();
      assert.match(await reins.doctor(), /✓ bash.*✓ ripgrep/s);
    },
  },
  {
    name: "without Git Bash, Reins says how to get it",
    needs: "Windows",
    async check() {
      const reins = await project({}, { env: { PATH: join(process.env.SystemRoot, "System32"), ProgramFiles: "" } });
      const [result] = await reins.turn([shell("echo hi")], ...FULL);
      assert.match(result, /Install Git for Windows/);
      assert.match(await reins.doctor(), /Install Git for Windows/);
    },
  },
];
