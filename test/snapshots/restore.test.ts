import { hash } from "node:crypto";
import { chmodSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { tempFolder } from "../support/folder.ts";
import { AS_ORDINARY_USER, runApart } from "../system/apart.ts";
import { bench, treeOf } from "./bench.ts";

test("a path that the user changed since is left alone and named, and the rest is restored", async () => {
  const { folder, command, undo } = bench({ a: "1", b: "1", c: "1" });
  await command("echo 2 | tee a b 新");
  for (const name of ["a", "c", "新"]) folder.write(name, "mine");
  expect(undo().kept).toEqual(["changedSince a", "changedSince 新"]);
  expect(["a", "b", "c", "新"].map(folder.text)).toEqual(["mine", "1", "mine", "mine"]);
});

test("undo stops at what the user saved between two steps", async () => {
  const { folder, command, undo } = bench({ a: "1" });
  await command("echo 2 > a");
  folder.write("a", "mine");
  await command("echo 3 > a");
  expect({ kept: undo().kept, content: folder.text("a") }).toEqual({ kept: ["changedSince a"], content: "mine" });
});

test("a file that the user has already restored is not a conflict", async () => {
  const { folder, command, undo } = bench({ a: "1" });
  await command("echo 2 > a");
  folder.write("a", "1");
  expect(undo()).toMatchObject({ changes: [], kept: [] });
});

test("a file saved while the undo preview is open is kept", async () => {
  const { folder, command, restorer, steps, apply } = bench({ a: "1", b: "1" });
  await command("echo 2 | tee a b new");
  const plan = restorer.plan(steps());
  for (const name of ["a", "new"]) folder.write(name, "mine");
  expect(apply(plan)).toMatchObject({ kept: ["changedSince a", "changedSince new"], changes: [{ path: "b" }] });
  expect(["a", "b", "new"].map(folder.text)).toEqual(["mine", "1", "mine"]);
});

test("redo keeps what the user wrote after the undo", async () => {
  const { folder, command, undo, redo } = bench({ a: "1" });
  await command("echo 2 > a");
  const undone = undo();
  folder.write("a", "mine");
  expect({ kept: redo(undone).kept, content: folder.text("a") }).toEqual({ kept: ["changedSince a"], content: "mine" });
});

test("a new folder that contains a user's file is kept, with its mode", async () => {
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
  expect(undo().kept.sort()).toEqual(["changedSince d/changed", "changedSince d/gone"]);
  expect(treeOf(outside.root)).toEqual(before);
});

test("restoring a file that became a hard link leaves its other name alone", async () => {
  const { folder, command, undo } = bench({ a: "1", precious: "mine" });
  await command("ln -f precious a");
  undo();
  expect(["a", "precious"].map(folder.text)).toEqual(["1", "mine"]);
});

const BIG = Buffer.alloc(3e6, "a,b\n");
const withBig = (files = {}) => bench({ big: BIG, ...files }, { capMb: 16 });

test("a file too large to keep is named, and a pipe is never opened", async () => {
  const { folder, command, undo } = withBig();
  await command("echo more >> big; mkfifo pipe");
  expect(undo().kept).toEqual(["noCopy big", "tooLargeToKeep pipe"]);
  expect(folder.bytes("big").length).toBe(BIG.length + 5);
});

test.each([
  [["gzip big"], ["big.gz"]],
  [["split -n 2 big; rm big"], ["xaa", "xab"]],
  [["gzip -k big", "rm big"], ["big.gz"]],
  [["gzip -c big > small; rm big"], ["small"]],
])("after %j, files that may contain the lost data are kept, and other edits are undone", async (lines, held) => {
  const { folder, command, write, undo, recorder } = withBig({ small: "1", code: "1" });
  await write("written", "x");
  for (const line of lines) {
    await sleep(70);
    await command("true");
    await recorder.verify();
    // As after a kill, nothing holds the large file open.
    await command(`${line}; printf 2 > code`, { needs: "nothing" });
  }
  expect(undo().kept).toEqual([...held.map((path) => `mayBeOnlyCopy ${path}`), "noCopy big"]);
  expect({ keepsAll: held.every(folder.has), hasWritten: folder.has("written"), code: folder.text("code") }).toEqual({
    keepsAll: true,
    hasWritten: false,
    code: "1",
  });
});

test("a change to a file with no copy is seen even if it keeps the size and the time", async () => {
  const { sh, command, undo } = withBig();
  sh("touch -t 202001010000 big");
  await sleep(70);
  await command("printf x 1<> big; touch -t 202001010000 big");
  expect(undo().kept).toEqual(["noCopy big"]);
});

test.each([
  "mv big other",
  "mkdir -p x/y; mv big x/y/z",
  "mv big small",
  "mv d e; rm e/f; mkdir d",
  "mv d/node_modules d/old",
])("the rename in %j needs no copy", async (line) => {
  const { command, undo, redo, tree } = withBig({ small: "1", "d/f": "1", "d/big": BIG, "d/node_modules/p": "1" });
  const digest = () => hash("sha1", JSON.stringify(tree()));
  const before = digest();
  await command(line);
  const after = digest();
  const undone = undo();
  expect({ kept: undone.kept, digest: digest() }).toEqual({ kept: [], digest: before });
  expect({ kept: redo(undone).kept, digest: digest() }).toEqual({ kept: [], digest: after });
});

test("files that the user added to a renamed folder move back with it", async () => {
  const { command, undo, folder } = bench({ "app/a": "1", "app/b": "1" });
  await command("mv app web; echo 2 > web/a");
  folder.write("web/b", "mine");
  folder.write("web/c", "mine");
  expect([undo().kept, folder.has("web"), ...["app/a", "app/b", "app/c"].map(folder.text)]).toEqual([
    [],
    false,
    "1",
    "mine",
    "mine",
  ]);
});

test("a rename is not undone if another file now has the old name", async () => {
  const { command, undo, folder } = bench({ a: "1" });
  await command("mv a b");
  folder.write("a", "mine");
  expect([undo().kept, ...["a", "b"].map(folder.text)]).toEqual([["cannotMoveBack b"], "mine", "1"]);
});

test("undo keeps a file that was moved in from outside, even if it replaced another", async () => {
  const outside = tempFolder({ a: "only", b: "only" });
  const { command, undo, folder } = bench({ b: "old" });
  await sleep(100);
  await command(`mv ${outside.path("a")} ${outside.path("b")} .`);
  expect([undo().kept, ...["a", "b"].map(folder.text)]).toEqual([["movedIn a", "movedIn b"], "only", "only"]);
});

test("every name of a hard link gets the old text", async () => {
  const outside = tempFolder();
  const { sh, command, undo } = bench({ a: "old" });
  sh(`ln a ${outside.path("twin")}`);
  await command("echo new > a");
  undo();
  expect(outside.text("twin")).toBe("old");
});

test.each(["\n", "\r\n"])(
  "the user's edits elsewhere in a file with the line end %j survive undo and redo",
  async (end) => {
    const text = (...lines) => Buffer.from(lines.join(end), "latin1");
    const { folder, write, undo, redo } = bench({ a: text("a", "\xff", "c", "d", "e", "f", "g") });
    await write("a", text("A", "\xff", "c", "d", "e", "f", "g"));
    folder.write("a", text("A", "\xff", "mine", "d", "e", "f", "g"));
    await write("a", text("A", "\xff", "mine", "d", "E", "f", "g"));
    folder.write("a", text("A", "\xff", "mine", "d", "E", "f", "mine"));
    const undone = undo();
    expect({ kept: undone.kept, bytes: folder.bytes("a") }).toEqual({
      kept: [],
      bytes: text("a", "\xff", "mine", "d", "e", "f", "mine"),
    });
    expect({ kept: redo(undone).kept, bytes: folder.bytes("a") }).toEqual({
      kept: [],
      bytes: text("A", "\xff", "mine", "d", "E", "f", "mine"),
    });
  },
);

test("the user's repository is not touched", async () => {
  const { folder, sh, command, undo } = bench({ a: "1" });
  sh("git init -q; git add a; git commit -qm first");
  const before = treeOf(folder.path(".git"));
  await command("echo 2 > a");
  undo();
  expect({ gitFolder: treeOf(folder.path(".git")), content: folder.text("a") }).toEqual({
    gitFolder: before,
    content: "1",
  });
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

/** Runs `body` as a non-root user, so that file permissions apply. The script must end by printing its results. */
function asOrdinaryUser(body) {
  const { root } = tempFolder();
  chmodSync(root, 0o777);
  const source = `
    import { execSync } from "node:child_process";
    import { mkdirSync } from "node:fs";
    import { Recorder } from "./src/snapshots/recorder.ts";
    import { Restorer } from "./src/snapshots/restore/restorer.ts";
    import { SnapshotStore } from "./src/snapshots/store.ts";
    ${AS_ORDINARY_USER}
    const workspace = "${root}/work";
    const reinsHome = "${root}/home";
    mkdirSync(workspace);
    const store = new SnapshotStore(reinsHome);
    const done = [];
    const warnings = [];
    const recorder = new Recorder({ workspace, reinsHome, store, isPrivate: () => false, warn: ({ en }) => warnings.push(en) });
    const sh = (line) => execSync(line, { cwd: workspace, encoding: "utf8" });
    const report = ({ record }) => record && done.push({ changes: store.record(record), byCommand: true });
    const onMissingBackups = ({ off }) => warnings.push(off?.en);
    const step = { conversation: "c", seq: 1, signal: new AbortController().signal, named: [], report, onMissingBackups };
    const command = (line) => recorder.aroundCommand(step, async () => sh(line)).then(() => recorder.settled);
    const restorer = new Restorer(workspace, store);
    const undo = () => restorer.begin(restorer.plan(done), step, {})();
    const print = (value) => console.log(JSON.stringify(value));
    ${body}`;
  return runApart(source);
}

test("undo removes a read-only folder that a command created", async () => {
  const found = await asOrdinaryUser(`
    await command("mkdir -p d/e; touch d/e/f; chmod 555 d/e d");
    print([undo().left, sh("ls")]);`);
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

test("commands are not recorded if the workspace cannot be listed", async () => {
  const found = await asOrdinaryUser(`
    sh("chmod 300 .");
    await command("chmod 755 .");
    print(warnings);`);
  expect(found).toEqual([expect.stringContaining("cannot be listed")]);
});

test("when a file cannot be written back, nothing is removed", async () => {
  const { folder, command, steps, store, tree } = bench({ a: "x".repeat(50_000) });
  await command("gzip a");
  const before = tree();
  const { left } = await runApart(
    `import { Restorer } from "./src/snapshots/restore/restorer.ts";
    import { SnapshotStore } from "./src/snapshots/store.ts";
    process.on("SIGXFSZ", () => {});
    const restorer = new Restorer("${folder.root}", new SnapshotStore("${store.folder}"));
    const plan = restorer.plan(${JSON.stringify(steps())});
    console.log(JSON.stringify(restorer.begin(plan, { conversation: "c", seq: 1 }, {})()));`,
    "-f 8",
  );
  expect(left).toMatchObject([
    { path: "a", why: "failed" },
    { path: "a.gz", why: "mayBeOnlyCopy" },
  ]);
  expect(tree()).toEqual(before);
});

test("the user's edit of the next line is kept, and does not stop the undo", async () => {
  const { write, undo, folder } = bench({ a: "1\n2\n3\n" });
  await write("a", "1\ntwo\n3\n");
  folder.write("a", "1\ntwo\nmine\n");
  expect([undo().kept, folder.text("a")]).toEqual([[], "1\n2\nmine\n"]);
});

test.each([
  ["a script", undefined, ["afterKill a"]],
  ["a command that names it", "gzip -c a > made; echo 2 > a", ["afterKill a", "mayBeOnlyCopy made"]],
])("if %s rewrote a file that changed again after a kill, its earlier version is not lost", async (_, line, kept) => {
  const { command, steps, restorer, apply, store } = bench({ a: "first" });
  await command("gzip -c a > made; echo 2 > a", { line });
  const [step] = steps();
  const changes = step.changes.map((change) => (change.path === "a" ? { ...change, doubt: "afterKill" } : change));
  const plan = restorer.plan([{ ...step, changes }]);
  const earlier = store.objects.read(plan.replaced.get("a").slice(-64)).toString();
  expect({ kept: apply(plan).kept, earlier }).toEqual({ kept, earlier: "first" });
});
