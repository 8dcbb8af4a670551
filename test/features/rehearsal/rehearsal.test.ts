import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync, watch } from "node:fs";
import { createServer } from "node:net";
import { join, relative } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { socketFilter } from "../../../src/features/rehearsal/socket-filter.ts";
import { takeBack } from "../../../src/features/undo/actions.ts";
import { foldToFolders } from "../../../src/views/folded-files.ts";
import { findingsOf, sectionsOf } from "../../../src/views/rehearsal.ts";
import { warningIn } from "../../../src/views/warnings.ts";
import { bench } from "../../support/bench.ts";
import { DONE, serve, shell } from "../../support/endpoint.ts";
import { tempFolder } from "../../support/folder.ts";
import { place } from "../../support/program.ts";
import { rehearsalWorks } from "../../support/sandbox.ts";
import { site } from "../../support/site.ts";

const GIT = "git -c user.name=a -c user.email=a@example.com";
const listed = ({ files }) => files.map(({ change, path }) => `${change} ${path}`);

/** Rehearses `line`, and then gives `allowed` as the answer. */
async function rehearsed(line, { allowed = false, prepare = "", between = () => {}, ...options } = {}) {
  let rehearsal = null;
  const approve = async (request, signal) => {
    rehearsal = await request.rehearse({ signal, show() {} });
    between(it);
    return { allowed };
  };
  const it = await bench([shell("sh go.sh"), DONE], { approve, ...options });
  it.work.write("go.sh", line);
  execFileSync("sh", ["-c", prepare], { cwd: it.work.root });
  await it.say();
  return { ...it, rehearsal };
}

describe.skipIf(!rehearsalWorks)("a rehearsal", () => {
  test("says that it cannot see a file in the real /tmp", async () => {
    const outside = tempFolder({ kept: "x" });
    let told = [];
    const approve = async (request, signal) => {
      told = findingsOf(await request.rehearse({ signal, show() {} }), "en");
      return { allowed: false };
    };
    await (await bench([shell(`test -e ${outside.path("kept")} && touch seen`), DONE], { approve })).say();
    const isHidden = outside.root.startsWith("/tmp/");
    expect(told.some(({ text }) => text.includes("separate /tmp"))).toBe(isHidden);
  });

  test("gives the sizes of a binary file that would change", async () => {
    const { rehearsal } = await rehearsed("printf 'abc' >> app.db", { files: { "app.db": "\0\0" } });
    expect(sectionsOf(rehearsal, "en")[0].text).toBe("M app.db · no text diff: 2 → 5 bytes");
  });

  test("shows deleted, changed and added files in that order, and leaves no trace", async () => {
    const files = {
      "gone.db": "x",
      "a.txt": "1\n",
      same: "s",
      "dir/old": "x",
      "dir/sub/deep": "x",
      "run.sh": "",
      "名 字": "x",
      ".env": "A=1",
    };
    const line =
      "rm gone.db; echo 2 > a.txt; touch same; rm -r dir; mkdir dir empty; echo x > dir/new; chmod +x run.sh; mv '名 字' moved; echo B=2 > .env; echo SAID-$((1+1)); exit 3";
    const { rehearsal, work, workspace, endpoint } = await rehearsed(line, { files });
    expect(listed(rehearsal)).toEqual([
      ...["dir/old", "dir/sub/deep", "gone.db", "名 字"].map((name) => `removed ${name}`),
      ...[".env", "a.txt", "run.sh"].map((name) => `changed ${name}`),
      ...["dir/new", "empty/", "moved"].map((name) => `added ${name}`),
    ]);
    expect(rehearsal).toMatchObject({
      exitCode: 3,
      output: "SAID-2",
      obstacles: [],
      diff: expect.stringContaining("-1\n+2"),
    });
    expect([rehearsal.diff.includes("B=2"), endpoint.last.raw.includes("SAID-2")]).toEqual([false, false]);
    expect(Object.keys(files).map(work.text)).toEqual(Object.values(files));
    expect(readdirSync(join(workspace.settings.store, "rehearsals"))).toEqual([]);
  });

  test("names git's refs, and not its new objects", async () => {
    const prepare = `git init -qb main && git add -A && ${GIT} commit -qm first && git branch old`;
    const { rehearsal } = await rehearsed(`git status; git branch -D old; ${GIT} commit --allow-empty -qm second`, {
      prepare,
    });
    expect(listed(rehearsal).filter((line) => line.includes(".git/refs/") || line.includes("objects"))).toEqual([
      "removed .git/refs/heads/old",
      "changed .git/refs/heads/main",
    ]);
  });

  test("reaches no file, host or socket outside, and says that it tried", async () => {
    const outside = mkdtempSync("/var/tmp/reins-test-");
    onTestFinished(() => rmSync(outside, { recursive: true }));
    const web = await site((_, response) => response.end());
    let connections = 0;
    // Bound by a relative name, it is in no table under its real one.
    const socket = createServer(() => connections++).listen(relative(process.cwd(), join(outside, "app.sock")));
    await once(socket, "listening");
    onTestFinished(() => void socket.close());
    const connect = (to) => `${process.execPath} -e 'require("net").connect(${to})'`;
    const line = `touch ${outside}/mark; ${connect(`"${outside}/app.sock"`)}; ${connect(`${web.port}, "127.0.0.1"`)} 2>/dev/null; true`;
    const { rehearsal } = await rehearsed(line);
    expect([readdirSync(outside), web.hits, connections]).toEqual([["app.sock"], [], 0]);
    expect(rehearsal.obstacles.map(({ kind }) => kind)).toEqual(["network", "socket", "write"]);
    expect(
      findingsOf(rehearsal, "en")
        .map(({ text }) => text)
        .join(),
    ).not.toContain("changed no file");
  });

  test("after a yes, undo covers the predicted changes in node_modules, and a matching run gets no warning", async () => {
    const files = { "node_modules/p/patched.js": "by hand", "node_modules/q/index.js": "q" };
    const between = ({ work }) => work.write("node_modules/p/patched.js", "by hand, again");
    const { conversation, work, all } = await rehearsed("rm -r node_modules", { files, between, allowed: true });
    expect([work.has("node_modules"), all("notice")]).toEqual([false, []]);
    expect((await takeBack(conversation)).left).toEqual([]);
    expect(Object.keys(files).map(work.text)).toEqual(["by hand, again", "q"]);
  });

  test("a real run that differs from the rehearsal gets a warning", async () => {
    const line = "if [ -e flag ]; then touch other; echo 2 > both; exit 1; else touch planned; echo 1 > both; fi";
    const { all } = await rehearsed(line, { allowed: true, between: ({ work }) => work.write("flag", "") });
    expect(warningIn(all("notice")[0]).en).toMatch(
      /Exit code 1, but 0.*real run: A other.*in the rehearsal: A planned.*from the rehearsal: A both/s,
    );
  });

  test("works in --plain, and by a setting before the question", async () => {
    const here = place(await serve([shell("rm a.txt"), DONE, shell("rm a.txt"), DONE]), { "a.txt": "text\n" });
    const asked = await here.run(["--plain"], { input: "Go\nr\nd\nn\n" });
    expect(asked.stdout).toMatch(/Answer y.*r \(rehearse\).*Run this command\?.*Deletes 1: a.txt.*-text.*Answer y/s);
    here.home.write(".reins/config.toml", "[permissions]\nrehearse = true");
    expect((await here.run(["--plain"], { input: "Go\nn\n" })).stdout).toMatch(/Deletes 1: a.txt[^?]*Answer y/);
    expect(here.work.has("a.txt")).toBe(true);
  });

  test("leaves no layer and no process after Reins is killed", async () => {
    const mark = `${process.pid}.731`;
    const here = place(await serve([shell(`touch made; sleep ${mark}`)]));
    const { child } = here.start(["--plain"], { input: null });
    child.stdin.write("Go\nr\n");
    const isRunning = () => spawnSync("pgrep", ["-f", `^sleep ${mark}`]).status === 0;
    const layers = () =>
      readdirSync(here.home.root, { recursive: true }).filter((path) => path.includes("rehearsals/"));
    await vi.waitFor(() => expect(isRunning()).toBe(true), 20_000);
    child.kill("SIGKILL");
    await vi.waitFor(() => expect([isRunning(), layers()]).toEqual([false, []]), 20_000);
    expect(here.work.has("made")).toBe(false);
  });

  test("leaves nothing if Reins is killed the moment that the layer's folder appears", async () => {
    const here = place(await serve([shell("touch made"), DONE, shell("touch made")]));
    await here.run(["--plain"], { input: "Go\nr\ny\n" });
    const found = readdirSync(here.home.root, { recursive: true }).find((path) => path.endsWith("/rehearsals"));
    const layers = join(here.home.root, found);
    const { child } = here.start(["--plain"], { input: null });
    const watcher = watch(layers, () => child.kill("SIGKILL"));
    child.stdin.write("Go\nr\n");
    await once(child, "exit");
    watcher.close();
    await vi.waitFor(() => expect(readdirSync(layers)).toEqual([]), 20_000);
  });
});

test("the socket filter exists for the two usual processors", () => {
  expect(["x64", "arm64", "riscv64"].map((arch) => socketFilter(arch)?.length)).toEqual([120, 120, undefined]);
});

test("thousands of files fold to their folders, and the few are still named", () => {
  const many = Array.from({ length: 3000 }, (_, i) => `out/deep/pkg${i % 100}/${i}.js`);
  expect(foldToFolders([".env", ...many, "src/a.o", "src/b.o"], 12)).toEqual([
    { path: ".env", count: 1 },
    { path: "out/deep/", count: 3000 },
    { path: "src/a.o", count: 1 },
    { path: "src/b.o", count: 1 },
  ]);
});
