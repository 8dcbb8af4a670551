import { chmodSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { LARGEST_FILE } from "../../../src/host/snapshots/store.ts";
import { tempFolder } from "../../support/folder.ts";
import { AS_ORDINARY_USER, runApart } from "../apart.ts";
import { bench, treeOf } from "./bench.ts";

test("a path that the user changed since is left alone and named, and the rest is restored", async () => {
  const { folder, command, undo } = bench({ a: "1", b: "1", c: "1" });
  await command("echo 2 | tee a b 新");
  for (const name of ["a", "c", "新"]) folder.write(name, "mine");
  expect(undo().kept.sort()).toEqual(["a", "新"]);
  expect(["a", "b", "c", "新"].map(folder.text)).toEqual(["mine", "1", "mine", "mine"]);
});

test("undo stops at what the user saved between two steps", async () => {
  const { folder, command, undo } = bench({ a: "1" });
  await command("echo 2 > a");
  folder.write("a", "mine");
  await command("echo 3 > a");
  expect([undo().kept, folder.text("a")]).toEqual([["a"], "mine"]);
});

test("a file that the user put back is no conflict", async () => {
  const { folder, command, undo } = bench({ a: "1" });
  await command("echo 2 > a");
  folder.write("a", "1");
  expect(undo()).toEqual({ changes: [], kept: [] });
});

test("a save made while the preview is on show survives", async () => {
  const { folder, command, restorer, recorded } = bench({ a: "1", b: "1" });
  await command("echo 2 | tee a b new");
  const plan = restorer.plan(recorded());
  for (const name of ["a", "new"]) folder.write(name, "mine");
  expect(restorer.apply(plan)).toMatchObject({ kept: ["a", "new"], changes: [{ path: "b" }] });
  expect(["a", "b", "new"].map(folder.text)).toEqual(["mine", "1", "mine"]);
});

test("redo keeps what the user wrote after the undo", async () => {
  const { folder, command, undo, redo } = bench({ a: "1" });
  await command("echo 2 > a");
  const undone = undo();
  folder.write("a", "mine");
  expect([redo(undone).kept, folder.text("a")]).toEqual([["a"], "mine"]);
});

test("a new folder that holds a file of the user's stays, with its mode", async () => {
  const { folder, command, undo, tree } = bench();
  await command("mkdir -m 750 d; touch d/made");
  folder.write("d/mine", "mine");
  expect(undo().kept).toEqual([]);
  expect(tree()).toEqual({ "/d": "40750 ", "/d/mine": expect.stringContaining("mine") });
});

test("nothing is restored through a folder that has since become a link", async () => {
  const outside = tempFolder({ changed: "2\n" });
  const { command, undo, sh } = bench({ "d/changed": "1", "d/gone": "1" });
  await command("echo 2 > d/changed; rm d/gone");
  sh(`mv d moved; ln -s ${outside.root} d`);
  const before = treeOf(outside.root);
  expect(undo().kept.sort()).toEqual(["d/changed", "d/gone"]);
  expect(treeOf(outside.root)).toEqual(before);
});

test("restoring a file that became a hard link leaves its other name alone", async () => {
  const { folder, command, undo } = bench({ a: "1", precious: "mine" });
  await command("ln -f precious a");
  undo();
  expect(["a", "precious"].map(folder.text)).toEqual(["1", "mine"]);
});

test("a file too large to keep is named, and a pipe is never opened", async () => {
  const { folder, command, undo } = bench({ big: "" });
  truncateSync(folder.path("big"), LARGEST_FILE + 1);
  await command("echo more >> big; mkfifo pipe");
  expect(undo().kept.sort()).toEqual(["big", "pipe"]);
  expect(folder.bytes("big").length).toBe(LARGEST_FILE + 6);
});

test("the user's repository is not touched", async () => {
  const { folder, sh, command, undo } = bench({ a: "1" });
  sh("git init -q; git add a; git commit -qm first");
  const before = treeOf(folder.path(".git"));
  await command("echo 2 > a");
  undo();
  expect([treeOf(folder.path(".git")), folder.text("a")]).toEqual([before, "1"]);
});

const edit = (path, from, to) => writeFileSync(path, readFileSync(path, "utf8").replace(from, to));

test.each([
  ["a content is missing", ({ object }) => rmSync(object)],
  ["a content is altered", ({ object }) => edit(object, "z", "y")],
  ["a record is missing", ({ record }) => rmSync(record)],
  ["a record is cut short", ({ record }) => truncateSync(record, 30)],
  ["a path in a record is altered", ({ record }) => edit(record, '"z"', '"y"')],
])("when %s, undo fails and changes nothing", async (_, damage) => {
  const { command, undo, tree, store, recorded } = bench({ a: "aaa", z: "zzz" });
  const { record } = await command("echo 2 > a; touch new; rm z");
  const id = recorded()
    .find(({ path }) => path === "z")
    .before.slice(-64);
  damage({
    object: `${store.folder}/objects/${id.slice(0, 2)}/${id.slice(2)}`,
    record: `${store.folder}/records/${record}.json`,
  });
  const before = tree();
  expect(undo).toThrow("damaged or has expired");
  expect(tree()).toEqual(before);
});

/** Runs `body` with the real parts as a user whom permissions bind. It ends by printing its findings. */
function asOrdinaryUser(body) {
  const { root } = tempFolder();
  chmodSync(root, 0o777);
  const source = `
    import { execSync } from "node:child_process";
    import { mkdirSync } from "node:fs";
    import { Recorder } from "./src/host/snapshots/recorder.ts";
    import { Restorer } from "./src/host/snapshots/restore.ts";
    import { SnapshotStore } from "./src/host/snapshots/store.ts";
    ${AS_ORDINARY_USER}
    const workspace = "${root}/work";
    const reinsHome = "${root}/home";
    mkdirSync(workspace);
    const store = new SnapshotStore(reinsHome);
    const done = [];
    const warnings = [];
    const recorder = new Recorder({ workspace, reinsHome, store, isPrivate: () => false, warn: ({ en }) => warnings.push(en) });
    const sh = (line) => execSync(line, { cwd: workspace, encoding: "utf8" });
    const command = (line) => recorder
      .aroundCommand(new AbortController().signal, async () => sh(line), ({ record }) => record && done.push(...store.record(record)))
      .then(() => recorder.settled);
    const restorer = new Restorer(workspace, store);
    const undo = () => restorer.apply(restorer.plan(done));
    const print = (value) => console.log(JSON.stringify(value));
    ${body}`;
  return runApart(source);
}

test("a read-only folder that a command made is taken back", async () => {
  const found = await asOrdinaryUser(`
    await command("mkdir -p d/e; touch d/e/f; chmod 555 d/e d");
    print([undo().kept, sh("ls")]);`);
  expect(found).toEqual([[], ""]);
});

test.each(["000", "400"])("files that a command only made visible (from mode %s) are not deleted", async (mode) => {
  const found = await asOrdinaryUser(`
    sh("mkdir -p d/e; echo mine > d/f; echo too > d/e/g; chmod ${mode} d");
    await command("chmod 755 d");
    undo();
    print(sh("chmod 755 d; cat d/f d/e/g"));`);
  expect(found).toBe("mine\ntoo\n");
});

test("a workspace that cannot be listed narrows undo", async () => {
  const found = await asOrdinaryUser(`
    sh("chmod 300 .");
    await command("chmod 755 .");
    print(warnings);`);
  expect(found).toEqual([expect.stringContaining("cannot be snapshotted")]);
});

test("what an undo removed before its write failed comes back with redo", async () => {
  const { folder, command, recorded, store, redo, tree } = bench({ a: "x".repeat(50_000) });
  await command("rm a; ln -s elsewhere a");
  const undone = await runApart(
    `import { Restorer } from "./src/host/snapshots/restore.ts";
    import { SnapshotStore } from "./src/host/snapshots/store.ts";
    const restorer = new Restorer("${folder.root}", new SnapshotStore("${store.folder}"));
    console.log(JSON.stringify(restorer.apply(restorer.plan(${JSON.stringify(recorded())}))));`,
    "-f 8",
  );
  expect(undone.kept).toEqual(["a"]);
  redo(undone);
  expect(tree()).toEqual({ "/a": "-> elsewhere" });
});
