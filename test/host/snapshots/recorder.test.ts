import { rmSync, truncateSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { diffOf, netChanges } from "../../../src/host/snapshots/describe.ts";
import { LARGEST_FILE } from "../../../src/host/snapshots/store.ts";
import { tempFolder } from "../../support/folder.ts";
import { bench, NEVER } from "./bench.ts";

afterEach(() => vi.unstubAllEnvs());

const pathsIn = (changes) => changes?.files.map(({ path }) => path).sort();
/** Until file times are old enough to be trusted. */
const age = () => sleep(70);

test("a command's report lists its files, with the diffs of those that are text and not private", async () => {
  const { command } = bench({ a: "one\n", gone: "bye\n" });
  const changes = await command("echo two > a; rm gone; mkdir d; printf '\\0' > d/bin; echo KEY=1 > .env");
  expect(Object.fromEntries(changes.files.map(({ path, change }) => [path, change]))).toEqual({
    a: "changed",
    gone: "removed",
    "d/bin": "added",
    ".env": "added",
  });
  expect(changes).toMatchObject({ total: 4, byCommand: true });
  expect(changes.diff).toContain("-one\n+two\n");
  expect(changes.diff).toContain("-bye\n");
  expect(changes.diff).not.toMatch(/KEY|bin/);
});

test("a long list is cut in the report, and whole in the record", async () => {
  const { command, undo, tree } = bench();
  const changes = await command("mkdir d{1..40}; for i in {1..210}; do echo $i > f$i; done");
  expect([changes.files.length, changes.total, changes.diff.match(/^@@/gm).length]).toEqual([200, 210, 30]);
  undo();
  expect(tree()).toEqual({});
});

test("what the user saved before a command is theirs, and a command that changes nothing reports nothing", async () => {
  const { recorder, folder, command } = bench({ a: "1" });
  await recorder.warm();
  folder.write("a", "mine");
  expect(await command("cat a")).toBeUndefined();
  folder.write("b", "mine");
  expect(await command("true")).toBeUndefined();
});

test("commands that follow each other at once each get their own changes, under the newest ignore rules", async () => {
  const { recorder, sh, report, reports } = bench({ ".gitignore": "c\n", c: "1" });
  for (const line of ["touch a", "touch b", ": > .gitignore", "echo 2 > c"])
    await recorder.aroundCommand(NEVER, async () => sh(line), report);
  await recorder.settled;
  expect(reports.map(pathsIn)).toEqual([["a"], ["b"], [".gitignore"], ["c"]]);
  expect(reports[3].files[0].change).toBe("changed");
});

test("a change that keeps the size and the modification time is seen", async () => {
  const { command, sh } = bench({ a: "1" });
  sh("touch -t 202001010000 a");
  await age();
  expect(pathsIn(await command("printf 2 > a; touch -t 202001010000 a"))).toEqual(["a"]);
});

test("two folders of one age that swap places are told apart", async () => {
  const { command } = bench({ "a/d/f": "1", "b/d/f": "2" });
  await age();
  expect(pathsIn(await command("mv a c; mv b a; mv c b"))).toEqual(["a/d/f", "b/d/f"]);
});

test("ignored files, dependencies and git's own files are left out of a command's changes", async () => {
  const { command } = bench({ ".gitignore": "*.log\nout/\n日志\n", "sub/.gitignore": "!keep.log\n" });
  const line = "git init -q sub; mkdir out node_modules; touch a.log 日志 out/a node_modules/a sub/keep.log sub/b.log";
  expect(pathsIn(await command(line))).toEqual(["sub/keep.log"]);
});

test("a file that a command stopped ignoring is not taken for its work", async () => {
  const { folder, command, undo } = bench({ ".gitignore": "notes\n", notes: "mine" });
  await command("rm .gitignore");
  await command("true");
  undo();
  expect([folder.text("notes"), folder.has(".gitignore")]).toEqual(["mine", true]);
});

test.each([
  ["*.log\n", ["a"]],
  ["*.log\nwork/\n", ["a", "b.log"]],
  ["*.log\nwork/*\n", ["a", "b.log"]],
])("below a repository that ignores %j, a command changes %j", async (ignored, seen) => {
  const folder = tempFolder({ ".git/HEAD": "", ".gitignore": ignored, "work/old": "" });
  const { command } = bench({}, { folder, workspace: folder.path("work") });
  expect(pathsIn(await command("touch a b.log"))).toEqual(seen);
});

test("Reins's own folder is left out when it lies in the workspace", async () => {
  const folder = tempFolder();
  const home = { root: folder.path("state"), path: (name) => folder.path(`state/${name}`) };
  const { command } = bench({}, { folder, home });
  expect(pathsIn(await command("mkdir -p state; touch a state/b"))).toEqual(["a"]);
});

test("a file tool is covered in ignored places too, with the folders made for it", async () => {
  const { write, undo, tree } = bench({ ".gitignore": "out\n" });
  const before = tree();
  const changes = await write("out/deep/新", "x");
  expect(changes).toEqual({ files: [{ path: "out/deep/新", change: "added" }], total: 1, record: expect.any(String) });
  undo();
  expect(tree()).toEqual(before);
});

test("a write outside the workspace is reported as not covered", async () => {
  expect(await bench().write(tempFolder().path("a"), "x")).toEqual({ files: [], total: 0, uncovered: true });
});

test.each(["aroundCommand", "aroundWrite"])("%s records a step that fails halfway", async (method) => {
  const { recorder, folder, report, reports } = bench();
  const work = async () => {
    folder.write("a", "half");
    throw new Error("broke");
  };
  await expect(recorder[method](method === "aroundWrite" ? folder.path("a") : NEVER, work, report)).rejects.toThrow(
    "broke",
  );
  await recorder.settled;
  expect(reports.map(pathsIn)).toEqual([["a"]]);
});

test("a report that throws does not break later steps", async () => {
  const { recorder, sh, command, warnings } = bench();
  await recorder.aroundCommand(
    NEVER,
    async () => sh("touch a"),
    () => JSON.parse("{"),
  );
  expect([pathsIn(await command("touch b")), warnings.length]).toEqual([["b"], 1]);
});

test("a command interrupted while it waits for the scan never runs", async () => {
  const { recorder, sh, report, command, folder } = bench();
  await expect(recorder.aroundCommand(AbortSignal.abort(), async () => sh("touch a"), report)).rejects.toThrow();
  expect([pathsIn(await command("touch b")), folder.has("a")]).toEqual([["b"], false]);
});

test.each([
  ["a commit", "", "git commit -qm second --allow-empty", true],
  [
    "a commit with no reflog",
    "git config core.logAllRefUpdates false; rm .git/logs/HEAD",
    "git commit -qm second --allow-empty",
    true,
  ],
  ["a change of branch", "", "git switch -qc other", true],
  ["a stash", "echo 2 > a", "git stash -q", undefined],
  ["packing the refs", "", "git pack-refs --all", undefined],
])("whether HEAD moved is known after %s", async (_, setUp, line, moved) => {
  const { sh, command } = bench({ a: "1" });
  sh(`git init -q; git add a; git commit -qm first; ${setUp}`);
  expect((await command(line))?.headMoved).toBe(moved);
});

test("a moved HEAD is seen from a folder inside a linked worktree", async () => {
  const main = bench({ "sub/a": "1" });
  main.sh("git init -q; git add sub; git commit -qm first; git worktree add -q linked");
  const { command } = bench({}, { folder: main.folder, workspace: main.folder.path("linked/sub") });
  expect(await command("git commit -qm second --allow-empty")).toMatchObject({ headMoved: true, total: 0 });
});

test.each([
  ["the home folder", (folder) => vi.stubEnv("HOME", folder.root)],
  [
    "over a gigabyte",
    (folder) => Array.from({ length: 52 }, (_, i) => truncateSync(folder.write(`f${i}`, ""), LARGEST_FILE)),
  ],
])("in a workspace that is %s, undo narrows to the file tools and says so once", async (_, arrange) => {
  const { folder, home, command, write, undo, warnings } = bench();
  arrange(folder);
  expect(await command("touch a")).toEqual({ files: [], total: 0, byCommand: true, uncovered: true });
  await command("touch b");
  expect(home.has("snapshots/objects")).toBe(false);
  await write("c", "x");
  undo();
  expect(["a", "c"].map(folder.has)).toEqual([true, false]);
  expect(warnings).toEqual([expect.stringContaining("Undo covers the file tools here")]);
});

test("a store that cannot be written stops no step", async () => {
  const { folder, command, write } = bench({ a: "1" }, { home: tempFolder({ snapshots: "in the way" }) });
  expect([(await command("touch b")).uncovered, (await write("a", "2")).uncovered]).toEqual([true, true]);
  expect([folder.has("b"), folder.text("a")]).toEqual([true, "2"]);
});

test.each([
  ["as it was", () => {}],
  ["without its contents", (home) => rmSync(home.path("snapshots/objects"), { recursive: true })],
  ["with a damaged index", (home) => home.write("snapshots/index.json", '{"files":[1,')],
])("a later run that finds the store %s can undo", async (_, between) => {
  const { folder, home, recorder } = bench({ a: "1", b: "1" });
  await age();
  await recorder.warm();
  folder.write("b", "2");
  between(home);
  const { command, undo } = bench({}, { folder, home });
  await command("rm a b");
  undo();
  expect(["a", "b"].map(folder.text)).toEqual(["1", "2"]);
});

test("the net diff goes from each file's first state to its last", async () => {
  const { command, recorded, store } = bench({ a: "1\n" });
  await command("echo 2 > a; touch passing");
  await command("echo 3 > a; rm passing");
  expect(netChanges(recorded()).map(({ path }) => path)).toEqual(["a"]);
  expect(diffOf(netChanges(recorded()), store, 1000)).toBe("--- a\n+++ a\n@@ -1,1 +1,1 @@\n-1\n+3\n");
});
