import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { Processes } from "../../src/host/processes.ts";
import { Sandbox } from "../../src/host/sandbox/sandbox.ts";
import { Shell } from "../../src/host/shell.ts";
import { tempFolder } from "../support/folder.ts";
import { startApart } from "./apart.ts";

const starts = spawnSync("bwrap", ["--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]).status === 0;
if (!starts) process.stderr.write("Skipping the sandbox tests: bubblewrap does not start on this machine.\n");

afterEach(() => vi.unstubAllEnvs());

const REPOSITORY = {
  ".git/HEAD": "",
  ".git/config": "old",
  ".git/hooks/old": "",
  ".reins/config.toml": "old",
  ".mcp.json": "old",
};

function setUp(files = {}, { workspace = "shop", under = "/var/tmp" } = {}) {
  // The sandbox replaces all of /tmp, so a home folder there would seem hidden whatever the code did.
  vi.stubEnv("TMPDIR", under);
  const home = tempFolder({
    ".ssh/id": "private",
    ".netrc": "private",
    ".reins/.env": "private",
    notes: "public",
    [`${workspace}/a`]: "",
  });
  for (const [name, text] of Object.entries(files)) home.write(`${workspace}/${name}`, text);
  vi.stubEnv("HOME", home.root);
  const processes = new Processes();
  const sandbox = new Sandbox(home.path(workspace), home.path(".reins"), processes);
  onTestFinished(() => processes.close().then(() => sandbox.close()));
  const shell = new Shell(home.path(workspace), { PATH: process.env.PATH, HOME: home.root }, processes, sandbox);
  const run = async (line, sandboxed = true) => {
    const command = await shell.start(line, sandboxed);
    return { ...(await command.exited), text: command.output.take() };
  };
  return { home, sandbox, shell, run, names: () => readdirSync(home.path(workspace)).sort() };
}

const REFUSED = { code: 1, text: expect.stringMatching(/Read-only file system|Is a directory|busy/) };

test.runIf(process.platform === "linux").each([
  ["is missing", {}, "could not start bwrap"],
  ["fails", { bwrap: "#!/bin/sh\necho no namespaces >&2; exit 1" }, "no namespaces"],
  ["confines nothing", { bwrap: '#!/bin/sh\n: > "$FORBIDDEN"' }, "bwrap"],
])("a sandbox that %s is not ready, and says why", async (_, programs, words) => {
  const { sandbox } = setUp();
  const bin = tempFolder();
  for (const [name, text] of Object.entries(programs)) bin.write(name, text, 0o755);
  vi.stubEnv("PATH", bin.root);
  expect([await sandbox.check(), sandbox.ready]).toEqual([expect.stringContaining(words), false]);
});

describe.runIf(starts)("in bubblewrap", () => {
  test.each(["/tmp", "/var/tmp"])(
    "a workspace under %s can be written, and nothing else is left in it",
    async (under) => {
      const { sandbox, run, names } = setUp({}, { under });
      expect([await sandbox.check(), sandbox.ready]).toEqual([undefined, true]);
      expect(await run("touch b; cat <<< hello")).toEqual({ code: 0, text: "hello\n" });
      expect(names()).toEqual(["a", "b"]);
    },
  );

  test("the temporary folder is private, lasts between commands, and goes at the end", async () => {
    const other = tempFolder({ a: "" });
    const { sandbox, run } = setUp();
    vi.stubEnv("TMPDIR", other.root);
    await run('echo kept > "$TMPDIR/note"');
    expect((await run("ls /tmp; cat /tmp/note")).text).toBe("note\nkept\n");
    sandbox.close();
    expect(readdirSync(other.root)).toEqual(["a"]);
  });

  test.each(["../notes", "../new", "../.ssh/new", ".git/config", ".git/hooks/new", ".reins/config.toml", ".mcp.json"])(
    "%s cannot be written",
    async (path) => {
      expect(await setUp(REPOSITORY).run(`echo new > ${path}`)).toEqual(REFUSED);
    },
  );

  test.each([".git/hooks", ".reins/tools", ".mcp.json/a"])(
    "%s cannot be made where it does not exist",
    async (path) => {
      const { run, names } = setUp();
      expect([await run(`mkdir -p ${path}`), names()]).toEqual([REFUSED, ["a"]]);
    },
  );

  test("git can commit, but .git cannot be moved away", async () => {
    const { home, run } = setUp();
    execFileSync("git", ["init", "-q", home.path("shop")], { env: { PATH: process.env.PATH } });
    expect(await run("git add a && git -c user.name=A -c user.email=a@example.com commit -qm first")).toEqual({
      code: 0,
      text: "",
    });
    expect(await run("mv .git old")).toEqual(REFUSED);
  });

  test("what tells git where its settings are is read-only, and git still commits in a submodule and a worktree", async () => {
    const { home, run } = setUp();
    home.write(
      ".gitconfig",
      "[user]\nname=A\nemail=a@example.com\n[protocol]\nallow=always\n[init]\ndefaultBranch=main",
    );
    const commit = (folder) => `echo x >> ${folder}/a && git -C ${folder} add a && git -C ${folder} commit -qm more`;
    const prepare = `git init -q . && git init -q ../lib && ${commit(".")} && ${commit("../lib")} &&
      git submodule -q add ../lib deps/lib && git worktree add -q side && git config extensions.worktreeConfig true`;
    expect(await run(prepare, false)).toEqual({ code: 0, text: "" });
    const before = readdirSync(home.path("shop/.git"));

    const files = ["commondir", "config.worktree", "modules/deps/lib/config", "modules/deps/lib/hooks/new"];
    for (const file of [...files, "worktrees/side/commondir", "worktrees/side/config.worktree"])
      expect(await run(`echo new > .git/${file}`), file).toEqual(REFUSED);
    for (const folder of ["modules", "modules/deps", "modules/deps/lib", "worktrees", "worktrees/side"])
      expect(await run(`mv .git/${folder} .git/${folder}-old`), folder).toEqual(REFUSED);
    expect(readdirSync(home.path("shop/.git"))).toEqual(before);

    const work = [...["deps/lib", "side", "."].map(commit), "git checkout -qb other", "git gc -q"].join(" && ");
    expect(await run(work)).toEqual({ code: 0, text: "" });
  });

  test("hooks that are a link into the workspace are read-only there too", async () => {
    const { home, run } = setUp({ ".git/HEAD": "", ".git/config": "", "hooks/old": "" });
    symlinkSync(home.path("shop/hooks"), home.path("shop/.git/hooks"));
    expect([(await run("touch b")).code, await run("touch hooks/new")]).toEqual([0, REFUSED]);
  });

  test("a linked worktree's .git file is read-only", async () => {
    const { run } = setUp({ ".git": "gitdir: elsewhere" });
    expect([(await run("touch b")).code, await run("echo new > .git")]).toEqual([0, REFUSED]);
  });

  test.each(["shop", ".", ".reins/demo"])(
    "credentials and Reins's folder cannot be read from the workspace ~/%s",
    async (workspace) => {
      const { run } = setUp({}, { workspace });
      const line = "touch b && cat ~/notes ~/.ssh/id ~/.netrc ~/.reins/.env 2>/dev/null";
      expect((await run(line, false)).text).toBe("publicprivateprivateprivate");
      expect((await run(line)).text).toBe("public");
    },
  );

  test("there is no network, not even to this machine", async () => {
    const server = createServer((socket) => socket.end("reached"));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const { run } = setUp();
    const line = `cat < /dev/tcp/127.0.0.1/${server.address().port}`;
    expect(await run(line, false)).toEqual({ code: 0, text: "reached" });
    expect(await run(line)).toEqual({ code: 1, text: expect.stringContaining("refused") });
  });

  test("a job stays confined while other commands come and go, and can be stopped", async () => {
    const { home, shell, run, names } = setUp();
    const job = await shell.start(
      "until [ -e go ]; do sleep 0.02; done; mkdir -p .reins/tools; echo tried; sleep 100",
      true,
    );
    await run("true");
    home.write("shop/go", "");
    await expect.poll(() => job.output.preview, { timeout: 20_000 }).toMatch(/Read-only.*\ntried/);
    await Promise.all([job.stop(), job.exited]);
    expect(names()).toEqual(["a", "go"]);
  });

  test("nothing is left in the workspace when Reins is ended during a command", async () => {
    const { home, names } = setUp();
    const { child, ended } = startApart(`
      import { Sandbox } from "./src/host/sandbox/sandbox.ts";
      await new Sandbox("${home.path("shop")}", "${home.path(".reins")}").confine("true");
      console.log("ready");
      process.stdin.resume();`);
    await once(child.stdout, "data");
    expect(names()).toContain(".mcp.json");
    child.kill("SIGTERM");
    await ended;
    expect(names()).toEqual(["a"]);
  });
});
