import assert from "node:assert/strict";
import { closeSync, openSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { call, DONE, shell } from "../support/endpoint.mjs";
import { PROGRAM, tempFolder } from "../support/stage.mjs";
import { inBash, project } from "./project.mjs";

const read = (path) => call("read_file", { path });
const write = (path, content = "new\n") => call("write_file", { path, content });
const DENIED = /denied|not run|approv/i;
/** libuv's flag for opening a file that no other program may open. */
const EXCLUSIVE = 0x10000000;
const FILES = {
  "src/a.ts": "one\r\ntwo\r\n",
  "src/deep/b.ts": "two\n",
  "文档/说明.md": "two\n",
  "src/deep/out/c.ts": "two\n",
  ".gitignore": "src/deep/out/\n",
  ".env": "PLACE=two\n",
};

async function fileToolsAndUndo(parent) {
  const reins = await project(FILES, { parent });
  const [text, , , listed, found, below] = await reins.turn([
    read("src/a.ts"),
    call("edit_file", { path: "src/a.ts", old: "one", new: "uno" }),
    write("made/新.txt"),
    call("list_files", { glob: "src/**/*.ts" }),
    call("search", { pattern: "two" }),
    call("search", { pattern: "two", path: "src", glob: "deep/*.ts" }),
  ]);
  assert.match(text, /one/);
  assert.equal(reins.read("src/a.ts"), "uno\r\ntwo\r\n");
  assert.equal(listed, "src/a.ts\nsrc/deep/b.ts");
  assert.match(found, /文档\/说明\.md/);
  assert.doesNotMatch(found, /\.env|c\.ts/);
  assert.match(below, /src\/deep\/b\.ts/);
  await reins.run(["undo"]);
  assert.equal(reins.read("src/a.ts"), FILES["src/a.ts"]);
  assert(!readdirSync(reins.work).includes("made"));
  await reins.run(["redo"]);
  assert.equal(reins.read("made/新.txt"), "new\n");
}

export const fileChecks = [
  { name: "file tools, globs, undo and redo", check: () => fileToolsAndUndo() },
  { name: "the same on the program's own drive", check: () => fileToolsAndUndo(dirname(PROGRAM)) },
  {
    name: "secret, protected and outside paths ask",
    async check() {
      const reins = await project(FILES);
      const outside = join(tempFolder({ "a.txt": "outside" }), "a.txt");
      const calls = [read(".env"), read(".ENV"), write(".GIT/config"), read(outside), read(PROGRAM), write(outside)];
      for (const result of await reins.turn(calls)) assert.match(result, DENIED);
    },
  },
  {
    name: "a running conversation can be read, and not taken",
    async check() {
      const reins = await project(FILES);
      const seen = {};
      const meanwhile = async () => {
        seen.trace = await reins.start(["trace"]);
        seen.second = await reins.start(["-c", "-p", "Me too."]);
        return DONE;
      };
      await reins.turn([read("src/a.ts"), meanwhile]);
      assert.match(seen.trace.stdout, /read_file/);
      assert.match(seen.second.stderr, /another/i);
    },
  },
  {
    name: "either slash, either case, /c/ and the long form",
    needs: "Windows",
    async check() {
      const reins = await project(FILES);
      const path = join(reins.work, "src/a.ts");
      const [noDrive] = await reins.turn([read("Q:\\a.ts")]);
      assert.match(noDrive, DENIED);
      const forms = ["src\\a.ts", path, path.toUpperCase(), inBash(path), `\\\\?\\${path}`];
      for (const result of await reins.turn(forms.map(read))) assert.match(result, /one/);
      const globs = ["src\\deep\\*.ts", join(reins.work, "src\\deep\\*.ts")].map((glob) =>
        call("list_files", { glob }),
      );
      assert.deepEqual(await reins.turn(globs), ["src/deep/b.ts", "src/deep/b.ts"]);
      await reins.turn([read("src/deep/b.ts"), write("SRC\\DEEP\\B.TS")]);
      assert.deepEqual(readdirSync(join(reins.work, "src/deep")).sort(), ["b.ts", "out"]);
      await reins.run(["undo"]);
      assert.equal(reins.read("src/deep/b.ts"), "two\n");
    },
  },
  {
    name: "reserved names and streams are refused",
    needs: "Windows",
    async check() {
      const reins = await project();
      const calls = [write("nul"), write("src/COM1.txt"), write("a."), write("ab:c"), read(".env::$DATA")];
      for (const result of await reins.turn(calls, "--mode", "full")) assert.match(result, /cannot be used/);
      assert.deepEqual(readdirSync(reins.work), []);
    },
  },
  {
    name: "a file that is open elsewhere is written and put back; a locked one is named",
    needs: "Windows",
    async check() {
      const reins = await project({ open: "old\n", locked: "old\n" });
      const held = [openSync(join(reins.work, "open"), "r"), openSync(join(reins.work, "locked"), EXCLUSIVE)];
      try {
        const [, , refused] = await reins.turn([read("open"), write("open"), write("locked")]);
        assert.equal(reins.read("open"), "new\n");
        assert.match(refused, /locked by another program/);
        await reins.run(["undo"]);
        assert.equal(reins.read("open"), "old\n");
        await reins.turn([shell("echo made > made")], "--mode", "full");
        await reins.run(["undo"]);
        assert.deepEqual(readdirSync(reins.work).sort(), ["locked", "open"]);
      } finally {
        for (const file of held) closeSync(file);
      }
    },
  },
];
