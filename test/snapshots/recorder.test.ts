import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, describe, expect, test, vi } from "vitest";
import { isUsersFile } from "../../src/core/events/changes.ts";
import { texts } from "../../src/snapshots/texts.ts";
import { tempFolder } from "../support/folder.ts";
import { bench, REPOSITORY } from "./bench.ts";

afterEach(() => vi.unstubAllEnvs());

const pathsIn = (changes) => changes?.files.map(({ path }) => path).sort();
/** Waits until file timestamps are old enough to be reliable. */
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

test("a long file list is truncated in the report, but complete in the record", async () => {
  const { command, undo, tree } = bench();
  const changes = await command("mkdir d{1..40}; for i in {1..210}; do echo $i > f$i; done");
  expect({ listed: changes.files.length, total: changes.total, hunks: changes.diff.match(/^@@/gm).length }).toEqual({
    listed: 200,
    total: 210,
    hunks: 30,
  });
  undo();
  expect(tree()).toEqual({});
});

test("edits that the user saved before a command are not attributed to it, and a command that changes nothing reports nothing", async () => {
  const { recorder, folder, command } = bench({ a: "1" });
  await recorder.warm();
  folder.write("a", "mine");
  expect(await command("cat a")).toBeUndefined();
  folder.write("b", "mine");
  expect(await command("true")).toBeUndefined();
});

test("commands that follow each other at once each get their own changes", async () => {
  const { recorder, sh, step, reports } = bench({ c: "1" });
  for (const line of ["touch a", "touch b", "echo 2 > c"]) await recorder.aroundCommand(step(), async () => sh(line));
  await recorder.settled;
  expect(reports.map(pathsIn)).toEqual([["a"], ["b"], ["c"]]);
});

test("a change that keeps the size and the modification time is seen", async () => {
  const { command, sh } = bench({ a: "1" });
  sh("touch -t 202001010000 a");
  await age();
  expect(pathsIn(await command("printf 2 > a; touch -t 202001010000 a"))).toEqual(["a"]);
});

test("undo restores two folders with the same timestamps that were swapped", async () => {
  const { command, undo, tree } = bench({ "a/d/f": "1", "b/d/f": "2" });
  await age();
  const before = tree();
  await command("mv a c; mv b a; mv c b");
  expect({ kept: undo().kept, tree: tree() }).toEqual({ kept: [], tree: before });
});

test("ignored files are recorded, and a generated folder or a repository counts as one entry", async () => {
  const { command } = bench({ ".gitignore": "*.log\nout/\n" });
  const line = "git init -q sub; mkdir out node_modules; touch a.log out/a node_modules/{a,b}";
  expect(pathsIn(await command(line))).toEqual(["a.log", "node_modules/", "out/a", "sub/.git/"]);
});

test.each([
  ["node_modules", {}],
  ["env", { "env/pyvenv.cfg": "" }],
])("%s is listed and not copied, so a change deep inside it is named", async (name, files) => {
  const { command, undo, folder } = bench({ ...files, [`${name}/p/q/index`]: "old" });
  await age();
  await command(`echo new > ${name}/p/q/index; touch ${name}/more made`);
  expect({ kept: undo().kept, hasMade: folder.has("made"), hasMore: folder.has(`${name}/more`) }).toEqual({
    kept: [`toolFolder ${name}/`],
    hasMade: false,
    hasMore: true,
  });
});

test.each(["target", "node_modules/.vite", "src/__pycache__"])(
  "a change to %s never makes an undo partial",
  async (name) => {
    const { command, undo, folder } = bench({ "Cargo.toml": "", [`${name}/a`]: "old", [`${name}/b`]: "old" });
    await age();
    await command(`echo new > ${name}/a; rm ${name}/b; echo x > made`);
    expect({ kept: undo().kept, hasMade: folder.has("made") }).toEqual({ kept: [], hasMade: false });
  },
);

test("build output that git ignores is listed as one entry, is not counted, and is still restored", async () => {
  const { sh, command, undo, folder } = bench({ ".gitignore": "dist\n", "dist/a": "old", "build/script": "old" });
  sh(REPOSITORY);
  const { files } = await command("echo new | tee dist/a dist/b build/script .eslintcache; git tag v1");
  expect(files.map(({ path }) => path)).toEqual(["build/script", ".git/", ".eslintcache", "dist/"]);
  expect(files.filter(isUsersFile)).toHaveLength(1);
  folder.write("dist/b", "built again");
  expect({ kept: undo().kept, content: folder.text("dist/a") }).toEqual({ kept: [], content: "old" });
});

test("undo keeps a file that was moved out of a generated folder and then edited", async () => {
  const { command, undo, folder } = bench({ "node_modules/ideas.md": "only copy" });
  await age();
  await command("mv node_modules/ideas.md notes.md; sed -i s/only/ONLY/ notes.md");
  expect({ kept: undo().kept[0], content: folder.text("notes.md") }).toEqual({
    kept: "mayBeOnlyCopy notes.md",
    content: "ONLY copy",
  });
});

test("the user's changes in a generated folder are not attributed to the next command", async () => {
  const { command, folder } = bench({ "node_modules/p/index": "old" });
  await age();
  await command("true");
  folder.write("node_modules/p/index", "mine");
  folder.write("node_modules/q/index", "mine");
  await age();
  expect(await command("true")).toBeUndefined();
});

test("a package install is undone and redone completely, any number of times", async () => {
  const { command, undo, redo, tree } = bench();
  await command("mkdir -p node_modules/p; echo 1 > node_modules/p/index; ln -s p node_modules/q");
  const after = tree();
  await age();
  expect({ kept: redo(undo()).kept, tree: tree() }).toEqual({ kept: [], tree: after });
  expect({ kept: undo().kept, tree: tree() }).toEqual({ kept: [], tree: {} });
});

test.each(["--index-version 4", "--split-index"])(
  "a tracked file in a generated folder is copied with %s",
  async (option) => {
    const { sh, command, undo, folder } = bench({ no: "", "node_modules/own/a.js": "old" });
    sh(`${REPOSITORY}; git update-index ${option}`);
    await command("echo new > node_modules/own/a.js");
    expect({ kept: undo().kept, content: folder.text("node_modules/own/a.js") }).toEqual({ kept: [], content: "old" });
  },
);

test("a command that only looks at a repository reports nothing", async () => {
  const { sh, command } = bench({ a: "1" });
  sh(`${REPOSITORY}; touch -d yesterday a`);
  expect(await command("git status; git log; git diff")).toBeUndefined();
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

test.each(["aroundCommand", "aroundWrite"])("%s records a step that fails halfway", async (method) => {
  const { recorder, folder, step, reports } = bench();
  const work = async () => {
    folder.write("a", "half");
    throw new Error("broke");
  };
  await expect(recorder[method](step(), ...(method === "aroundWrite" ? [folder.path("a")] : []), work)).rejects.toThrow(
    "broke",
  );
  await recorder.settled;
  expect(reports.map(pathsIn)).toEqual([["a"]]);
});

test("a report that throws does not break later steps", async () => {
  const { command, warnings } = bench();
  await command("touch a", { report: () => JSON.parse("{") });
  expect({ paths: pathsIn(await command("touch b")), warnings: warnings.length }).toEqual({
    paths: ["b"],
    warnings: 1,
  });
});

test("a command interrupted while it waits for the scan never runs", async () => {
  const { command, folder } = bench();
  await expect(command("touch a", { signal: AbortSignal.abort() })).rejects.toThrow();
  expect({ paths: pathsIn(await command("touch b")), hasA: folder.has("a") }).toEqual({ paths: ["b"], hasA: false });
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
  expect(await command("git commit -qm second --allow-empty")).toMatchObject({
    headMoved: true,
    files: [{ path: "../../.git/" }],
  });
});

test("in the home folder, a command says that it is not covered, and the next turn tries again", async () => {
  const { folder, home, recorder, command, write, undo, gaps } = bench();
  vi.stubEnv("HOME", folder.root);
  expect(await command("touch a")).toEqual({ files: [], total: 0, byCommand: true, uncovered: true });
  expect({ reason: gaps[0].off.en, hasListings: home.has("snapshots/listings") }).toEqual({
    reason: expect.stringContaining("home folder"),
    hasListings: false,
  });
  await write("b", "x");
  vi.unstubAllEnvs();
  await recorder.endTurn("");
  await command("touch c");
  undo();
  expect(["a", "b", "c"].map(folder.has)).toEqual([true, false, false]);
});

test("a file that is too large is named before the command runs", async () => {
  const { command, recorder, gaps } = bench({ "big.dump": Buffer.alloc(3e6), small: "1" }, { capMb: 16 });
  const expected = { skipped: ["big.dump"], causes: [texts.overFileLimit(2)], skippedCount: 1, waiting: 0 };
  await command(() => expect(gaps).toEqual([expected]));
  expect(await recorder.gaps()).toEqual(expected);
});

describe("another conversation in the same folder", () => {
  const LINES = "1\n2\n3\n4\n5\n6\n";
  function pair() {
    const one = bench({ theirs: "old", both: LINES });
    return { one, other: bench({}, one) };
  }

  test("keeps what its file tools wrote while a command ran, even in the same file", async () => {
    const { one, other } = pair();
    await one.command(async () => {
      one.sh("touch mine; sed -i s/1/mine/ both");
      await other.write("theirs", "new");
      await other.write("both", one.folder.text("both").replace("6", "theirs"));
    });
    expect(one.undo().kept).toEqual([]);
    expect([one.folder.has("mine"), ...["theirs", "both"].map(one.folder.text)]).toEqual([
      false,
      "new",
      LINES.replace("6", "theirs"),
    ]);
  });

  test("keeps what its commands may have written, and that is named", async () => {
    const { one, other } = pair();
    await one.command(async () => {
      one.sh("sed -i s/1/mine/ both");
      await age();
      await other.command("echo new > theirs");
    });
    expect({ keptInOne: one.undo().kept, keptInOther: other.undo().kept }).toEqual({
      keptInOne: ["otherWriter theirs"],
      keptInOther: ["otherWriter theirs"],
    });
    expect(["theirs", "both"].map(one.folder.text)).toEqual(["new\n", LINES]);
  });
});

test("changes made while a background command runs are reported, and the turn's own steps are still undone", async () => {
  const { command, write, recorder, step, folder, reports, undo } = bench();
  await command("touch started", { jobOf: () => ({}) });
  folder.write("server.log", "listening");
  await write("edited", "x");
  await command("touch later");
  await recorder.endTurn(step().conversation);
  expect({ background: reports.at(-1).background, kept: undo().kept }).toEqual({
    background: true,
    kept: ["background server.log"],
  });
  expect(["started", "edited", "later", "server.log"].map(folder.has)).toEqual([false, false, false, true]);
});

test("steps still run if the store cannot be written", async () => {
  const { folder, command, write } = bench({ a: "1" }, { home: tempFolder({ snapshots: "in the way" }) });
  expect({
    commandUncovered: (await command("touch b")).uncovered,
    writeUncovered: (await write("a", "2")).uncovered,
  }).toEqual({ commandUncovered: true, writeUncovered: true });
  expect({ hasB: folder.has("b"), contentOfA: folder.text("a") }).toEqual({ hasB: true, contentOfA: "2" });
});

test.each([
  ["as it was", () => {}],
  ["without its contents", (home) => rmSync(home.path("snapshots/objects"), { recursive: true })],
  ["with a damaged listing", (home) => home.write("snapshots/listings/last.jsonl", '{"version":1,"rows":[["a",')],
])("a later run that finds the store %s can undo", async (_, between) => {
  const { folder, home, recorder } = bench({ a: "1", b: "1" });
  await age();
  await recorder.gaps();
  await recorder.close();
  folder.write("b", "2");
  between(home);
  const { command, undo } = bench({}, { folder, home });
  await command("rm a b");
  undo();
  expect(["a", "b"].map(folder.text)).toEqual(["1", "2"]);
});
