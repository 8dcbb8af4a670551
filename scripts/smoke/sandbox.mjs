import assert from "node:assert/strict";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { DONE, shell } from "../support/endpoint.mjs";
import { tempFolder } from "../support/stage.mjs";
import { project } from "./project.mjs";

const LOOPBACK = `const server = require("http").createServer((_, response) => response.end("served"));
server.listen(0, "127.0.0.1", () =>
  require("http").get("http://127.0.0.1:" + server.address().port, (response) =>
    response.on("data", (text) => process.stdout.write(text, () => process.exit()))));`;

export const sandboxChecks = [
  {
    name: "the sandbox gives the workspace, TMPDIR and loopback, and no more",
    needs: "a sandbox",
    async check() {
      const parent = join(tempFolder(), "odd [a-z]*?");
      mkdirSync(parent);
      const reins = await project({ "serve.cjs": LOOPBACK }, { parent });
      const outside = join(reins.home, "escaped");
      const lines = [
        "echo in > in",
        'echo temp > "$TMPDIR/a" && cat "$TMPDIR/a"',
        "node serve.cjs",
        `touch ${outside}`,
      ];
      const [, temp, served] = await reins.turn(lines.map(shell), "--mode", "auto");
      assert.equal(reins.read("in"), "in\n");
      assert.equal(temp, "temp");
      assert.equal(served, "served");
      assert(!existsSync(outside));
    },
  },
  {
    name: "auto mode asks, and points to WSL",
    needs: "Windows",
    async check() {
      const reins = await project();
      await reins.turn([shell("echo ran > ran")], "--mode", "auto");
      assert.equal(reins.read("ran"), undefined);
      const { stdout, stderr } = await reins.start(["-p", "Go on.", "--mode", "auto"]);
      assert(stdout.includes(DONE.text));
      assert.match(stderr, /WSL/);
    },
  },
];
