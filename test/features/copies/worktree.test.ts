import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { read, write } from "../../support/bench.ts";
import { DONE, serve, shell } from "../../support/endpoint.ts";
import { tempFolder } from "../../support/folder.ts";
import { place } from "../../support/program.ts";

const LINES = "one\ntwo\nthree\nfour\nfive\n";
const onLinux = test.runIf(process.platform === "linux");
const git = (cwd, ...args) =>
  execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], { cwd, encoding: "utf8" });
const commitAll = (cwd) => {
  git(cwd, "init", "-qb", "main");
  git(cwd, "add", "-A");
  git(cwd, "commit", "-qm", "first");
};

async function project(script, files = { "a.txt": LINES }) {
  const endpoint = await serve(script);
  const here = place(endpoint, files);
  const task = (mode = "full", more = {}) => here.run(["-p", "--mode", mode, "--worktree", "fix", "Fix it."], more);
  const inCopy = (path = ".") => {
    const all = here.home.path(".reins/copies");
    return join(all, readdirSync(all)[0], "fix", path);
  };
  const results = () =>
    endpoint.requests.at(-1).body.messages.flatMap(({ role, content }) => (role === "tool" ? content : []));
  return { ...here, endpoint, task, inCopy, results };
}

test("a copy is not disturbed by later edits, and apply merges with them as one step for undo", async () => {
  const { work, run, task, inCopy } = await project(
    [shell("sed -i.bak s/five/FIVE/ a.txt; rm a.txt.bak old; mkdir d; echo new > d/new"), DONE],
    {
      "a.txt": LINES,
      old: "x",
    },
  );
  await task();
  work.write("a.txt", LINES.replace("one", "ONE"));
  expect(readFileSync(inCopy("a.txt"), "utf8")).toBe(LINES.replace("five", "FIVE"));
  expect((await run(["apply", "fix", "--dry-run"])).stdout).toContain("+FIVE");
  expect(work.has("d")).toBe(false);

  const merged = { a: "ONE\ntwo\nthree\nfour\nFIVE\n", old: false, added: true };
  const state = () => ({ a: work.text("a.txt"), old: work.has("old"), added: work.has("d") });
  await run(["apply", "fix"]);
  expect(state()).toEqual(merged);
  expect((await run(["why", "a.txt:5"])).stdout).toMatch(/Fix it\.[\s\S]*sed -i/);
  await run(["undo"]);
  expect(state()).toEqual({ a: LINES.replace("one", "ONE"), old: true, added: false });
  await run(["apply", "fix"]);
  expect(state()).toEqual(merged);
});

test("a second apply brings only what is new, and leaves the user's later edits", async () => {
  const { work, run, task, inCopy } = await project([write("new.txt", LINES), DONE]);
  await task();
  await run(["apply", "fix"]);
  work.write("new.txt", LINES.replace("one", "ONE"));
  expect((await run(["apply", "fix"])).stdout).toContain("no changes");
  writeFileSync(inCopy("new.txt"), LINES.replace("five", "FIVE"));
  await run(["apply", "fix"]);
  expect(work.text("new.txt")).toBe("ONE\ntwo\nthree\nfour\nFIVE\n");
});

test("one conflict stops the whole apply, and each is named", async () => {
  const files = { "a.txt": LINES, gone: "1", edited: "1" };
  const { work, run, task } = await project(
    [shell("echo x > a.txt; echo 2 > gone; rm edited; echo 1 > both; mkdir d; touch d/f fine"), DONE],
    files,
  );
  await task();
  for (const name of ["a.txt", "edited", "both", "d"]) work.write(name, "mine\n");
  rmSync(work.path("gone"));
  const { code, stderr } = await run(["apply", "fix"]);
  expect({ code, applied: work.has("fine") }).toEqual({ code: 1, applied: false });
  for (const name of ["a.txt", "gone", "edited", "both", "d/f"]) expect(stderr).toContain(`  ${name}: `);
});

onLinux.each(["full", "auto"])("in %s mode, the original's path and links to it lead to the copy", async (mode) => {
  const script = [];
  const { work, task, inCopy, results } = await project(script, { "a.txt": LINES, "node_modules/p/i.js": "old" });
  symlinkSync(work.path("a.txt"), work.path("link"));
  const line = `pwd; echo new > ${work.path("node_modules/p/i.js")}; echo linked > link`;
  script.push(shell(line), write(work.path("b.txt"), "b"), read("link"), DONE);
  await task(mode);
  expect(results()[0]).toBe(work.root);
  expect(results()[2]).toContain("linked");
  expect([work.text("a.txt"), work.text("node_modules/p/i.js"), work.has("b.txt")]).toEqual([LINES, "old", false]);
  expect(["node_modules/p/i.js", "b.txt"].map((name) => readFileSync(inCopy(name), "utf8"))).toEqual(["new\n", "b"]);
});

onLinux("secrets stay masked or hidden in a copy, by either path", async () => {
  const script = [];
  const files = {
    "show.sh": 'cat .env private/k.txt "$1"/.reins/copies/*/fix/private/k.txt',
    ".env": "API_TOKEN=fake-9f8e7d6c5b4a3921\n",
    "private/k.txt": "hidden words here\n",
  };
  const { home, work, task, endpoint } = await project(script, files);
  home.write(".reins/config.toml", '[permissions]\nsecret = ["private/k.txt"]\n');
  script.push(shell(`sh show.sh ${home.root}`), read(work.path("private/k.txt")), read("private/k.txt"), DONE);
  await task("auto");
  const sent = JSON.stringify(endpoint.requests.at(-1).body);
  expect(sent).toContain("API_TOKEN=");
  expect(sent).not.toMatch(/9f8e7d6c5b4a3921|hidden words/);
});

test.each(["the top", "a subfolder", "a linked worktree"])(
  "git in a copy of %s cannot move the user's branch",
  async (kind) => {
    const line =
      "git branch --show-current; echo x > x; git add x; git -c user.name=t -c user.email=t@example.com commit -qm x; git checkout -qb other";
    const { work, run, task, results } = await project([shell(line), DONE], { "sub/a.txt": LINES });
    commitAll(work.root);
    const linked = tempFolder().path("topic");
    git(work.root, "worktree", "add", "-q", linked);
    const cwd = { "the top": work.root, "a subfolder": work.path("sub"), "a linked worktree": linked }[kind];
    const state = () => git(cwd, "show-ref", "--head") + git(cwd, "status", "-sb") + git(cwd, "worktree", "list");
    const before = state();
    await task("full", { cwd });
    expect(results()).toEqual([cwd === linked ? "topic" : "main"]);
    expect(state()).toBe(before);
    expect((await run(["apply", "fix"], { cwd })).stdout).toContain("commits and branches stay in the copy");
    expect(git(cwd, "status", "-s")).toBe("?? x\n");
  },
);

test("build output and ignored files that both sides changed do not block an apply", async () => {
  const files = {
    ".gitignore": "dist\n*.log\n.env\n",
    "a.txt": LINES,
    "run.log": "0",
    ".env": "A=1\n",
    ".cache/kept": "1",
  };
  const { work, run, task } = await project(
    [shell("mkdir dist; touch dist/o; echo 1 | tee run.log .cache/kept; echo B=2 >> .env"), DONE],
    files,
  );
  commitAll(work.root);
  await task();
  work.write("run.log", "mine");
  expect((await run(["apply", "fix"])).stdout).toMatch(/git ignores them.*run\.log/);
  expect([work.has("dist"), work.text("run.log"), work.text(".env"), work.text(".cache/kept")]).toEqual([
    false,
    "mine",
    "A=1\nB=2\n",
    "1\n",
  ]);
});

test("a copy keeps modes, times and odd names", async () => {
  const { work, task, inCopy } = await project([DONE], { "目录/a b.txt": "x" });
  work.write("run.sh", "x", 0o755);
  await task();
  const looks = (path) => [statSync(path).mode, Math.round(statSync(path).mtimeMs)];
  for (const name of ["run.sh", "目录/a b.txt"]) expect(looks(inCopy(name))).toEqual(looks(work.path(name)));
});

test("work that was never applied is removed only on request", async () => {
  const { run, task, inCopy } = await project([write("b.txt", "b"), DONE]);
  await task();
  expect((await run(["copies"])).stdout).toMatch(/^fix {2}1 file to apply/);
  expect((await run(["copies", "remove", "fix"])).code).toBe(1);
  expect(existsSync(inCopy("b.txt"))).toBe(true);
  expect((await run(["copies", "remove", "fix", "--force"])).code).toBe(0);
  expect(readdirSync(inCopy(".."))).toEqual([]);
});

test("a conversation in a copy is continued and undone there, also from the copy's own folder", async () => {
  const { run, task, inCopy, endpoint } = await project([write("b.txt", "b"), DONE, DONE]);
  await task();
  await run(["-p", "-c", "More."], { cwd: inCopy() });
  expect(JSON.stringify(endpoint.requests.at(-1).body)).toContain("Fix it.");
  await run(["undo", "--worktree", "fix"]);
  await run(["undo", "--worktree", "fix"]);
  expect(existsSync(inCopy("b.txt"))).toBe(false);
});

test("/worktree moves into a copy, and /apply comes back with its changes", async () => {
  const { work, run } = await project([write("b.txt", "b"), DONE]);
  const { stdout } = await run(["--plain"], { input: "/worktree 修复\nGo.\n/apply\n/worktree\n" });
  expect(stdout).toContain('Applied "修复"');
  expect(work.text("b.txt")).toBe("b");
});

test.each(["../up", ".hidden", "a/b"])("%s is refused as a name", async (name) => {
  const { run } = await project([]);
  expect(await run(["-p", "--worktree", name, "Go."])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("cannot name a copy"),
  });
});

test.skipIf(process.platform === "win32")(
  "without bubblewrap, Reins says so, and points a Python environment at the copy",
  async () => {
    const { work, task, inCopy } = await project([shell("true"), DONE], { "env/pyvenv.cfg": "" });
    const texts = (root) => ({
      "env/bin/pip": `#!${root}/env/bin/python\n`,
      "env/lib/python3.11/site-packages/own.pth": `${root}/src\n${work.root}-other/src\n`,
    });
    for (const [name, text] of Object.entries(texts(work.root))) work.write(name, text);
    const programs = tempFolder();
    programs.write("bwrap", "#!/bin/sh\nexit 1\n", 0o755);
    const { stderr } = await task("full", { env: { PATH: `${programs.root}:${process.env.PATH}` } });
    expect(stderr).toContain("reaches the original");
    for (const [name, text] of Object.entries(texts(inCopy()))) expect(readFileSync(inCopy(name), "utf8")).toBe(text);
    expect(work.text("env/bin/pip")).toContain(work.root);
  },
);

const GENERATED = { ".gitignore": "dist\nnode_modules\n", "dist/old.js": "old", "node_modules/p/i.js": "old" };

test("what a file tool wrote in generated folders is applied, and undo takes it back", async () => {
  const paths = ["dist/new/a.js", "node_modules/p/i.js", "node_modules/q/i.js"];
  const script = [read("node_modules/p/i.js"), ...paths.map((path) => write(path, "new")), DONE];
  const { work, run, task } = await project(script, GENERATED);
  commitAll(work.root);
  await task();
  expect((await run(["apply", "fix"])).stdout).not.toMatch(/not applied/i);
  expect(paths.map(work.text)).toEqual(["new", "new", "new"]);
  expect((await run(["copies", "remove", "fix"])).code).toBe(0);
  await run(["undo"]);
  expect([work.has("dist/new"), work.text("node_modules/p/i.js")]).toEqual([false, "old"]);
});

test("other changes in generated folders are named, and removing them needs a question", async () => {
  const { work, run, task, inCopy } = await project([shell("rm node_modules/p/i.js"), DONE], GENERATED);
  commitAll(work.root);
  await task();
  writeFileSync(inCopy("dist/old.js"), "by hand");
  expect((await run(["apply", "fix"])).stdout).toMatch(/dist\/old\.js[\s\S]*node_modules\//);
  expect((await run(["copies", "remove", "fix"])).code).toBe(1);
});

test("copies that are made at the same time leave each other alone", async () => {
  const { run } = await project(() => DONE);
  const runs = await Promise.all([..."abcd"].map((name) => run(["-p", "--worktree", name, "Hi."])));
  expect(runs.map(({ code }) => code)).toEqual([0, 0, 0, 0]);
});

test("a conflict gives the lines of the workspace's file", async () => {
  const { work, run, task } = await project([shell("printf 'x\\ntwo\\nthree\\ny\\n' > a.txt"), DONE]);
  await task();
  work.write("a.txt", "1\n1\ntwo\nthree\n4\n");
  expect((await run(["apply", "fix"])).stderr).toContain("(lines 1-2, 5 here)");
});

test("after an apply, -c goes on with the user's own conversation", async () => {
  const { run, task, endpoint } = await project([DONE, write("b.txt", "b"), DONE, DONE]);
  await run(["-p", "Remember PLUM."]);
  await task();
  await run(["apply", "fix"]);
  await run(["-p", "-c", "More."]);
  expect(JSON.stringify(endpoint.requests.at(-1).body)).toContain("PLUM");
});
