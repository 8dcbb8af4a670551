import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, readdirSync, symlinkSync } from "node:fs";
import { createServer as createWebServer } from "node:http";
import { createServer } from "node:net";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { tempFolder } from "../support/folder.ts";
import { mountsOverlays, shellIn, sandboxStarts as starts } from "../support/sandbox.ts";

if (!starts) process.stderr.write("Skipping the sandbox tests: bubblewrap does not start on this machine.\n");

const REPOSITORY = {
  ".git/HEAD": "",
  ".git/config": "old",
  ".git/hooks/old": "",
  ".reins/config.toml": "old",
  ".mcp.json": "old",
};

/** npm adds folders of the checkout, which would bring a warning if that lies where the sandbox cannot see. */
const SEEN_PATH = process.env.PATH.split(":")
  .filter((folder) => !/^\/(tmp|run|dev)\//.test(folder))
  .join(":");

function setUp(files = {}, { workspace = "shop", under = "/var/tmp", PATH = SEEN_PATH, onPath = [], ...options } = {}) {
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
  const env = { PATH: [...onPath.map((name) => home.path(name)), PATH].join(":"), HOME: home.root };
  const { sandbox, shell, warnings } = shellIn(home.path(workspace), home.path(".reins"), env, options);
  const run = async (line, sandboxed = true) => {
    const command = await shell.start(line, { sandboxed });
    const exit = await command.exited;
    const text = command.output.take();
    walls.splice(0, Infinity, ...command.walls(text));
    return { ...exit, text };
  };
  const walls = [];
  return { home, sandbox, shell, run, walls, warnings, names: () => readdirSync(home.path(workspace)).sort() };
}

/** A web server of this machine's, outside the sandbox. */
async function site(host = "127.0.0.1") {
  const hits = [];
  const server = createWebServer((request, response) => response.end(`page ${hits.push(request.url)}`));
  await once(server.listen(0, host), "listening");
  onTestFinished(() => void server.close());
  return { hits, port: server.address().port, close: () => server.close() };
}

const GIT_USER = "[user]\nname=A\nemail=a@example.com\n[protocol]\nallow=always\n[init]\ndefaultBranch=main";
const get = (port) => `node -e 'http.get("http://127.0.0.1:${port}", (r) => r.pipe(process.stdout))'`;
const proxied = (address) =>
  `node -e 'http.get(process.env.HTTP_PROXY, { path: "http://${address}/" }, (r) => r.pipe(process.stdout))'`;

const REFUSED = { code: 1, text: expect.stringMatching(/Read-only file system|Is a directory|busy/) };

test.runIf(process.platform === "linux").each([
  ["is missing", {}, "could not start bwrap"],
  ["fails", { bwrap: "#!/bin/sh\necho no namespaces >&2; exit 1" }, "no namespaces"],
])("a sandbox that %s is not ready, and says why", async (_, programs, words) => {
  const { sandbox } = setUp();
  const bin = tempFolder();
  for (const [name, text] of Object.entries(programs)) bin.write(name, text, 0o755);
  vi.stubEnv("PATH", bin.root);
  expect([await sandbox.check(), sandbox.ready]).toEqual([expect.stringContaining(words), false]);
});

describe.runIf(starts)("in bubblewrap", () => {
  test("a sandbox that confines nothing is not ready", async () => {
    const bin = tempFolder();
    const { sandbox } = setUp({}, { PATH: `${bin.root}:${SEEN_PATH}` });
    // It passes over bubblewrap, and starts the supervisor with the real folder of pipes.
    const script = `while [ "$3" != /run/reins ]; do shift; done; control=$2; shift 7; exec bash -c "\${1//\\/run\\/reins/$control}"`;
    bin.write("nsenter", `#!/bin/bash\n${script}`, 0o755);
    expect([await sandbox.check(), sandbox.ready]).toEqual(["a write outside the sandbox was not stopped", false]);
  });

  test.each(["/tmp", "/var/tmp"])(
    "a workspace under %s can be written, and nothing else is left in it",
    async (under) => {
      const { sandbox, run, names } = setUp({}, { under });
      expect([await sandbox.check(), sandbox.ready]).toEqual([undefined, true]);
      expect(await run("touch b; cat <<< hello")).toEqual({ code: 0, text: "hello\n" });
      expect(names()).toEqual(["a", "b"]);
    },
  );

  test("programs on PATH run from /tmp and through links in it, while the rest of /tmp stays hidden", async () => {
    vi.stubEnv("TMPDIR", "/var/tmp");
    const installed = tempFolder();
    installed.write("bin/linked", "#!/bin/sh\necho found", 0o755);
    vi.stubEnv("TMPDIR", "/tmp");
    const covered = tempFolder({ "notes.txt": "private" });
    covered.write("venv/bin/own", "#!/bin/sh\necho own", 0o755);
    symlinkSync(installed.root, covered.path("shell"));
    const PATH = [...["shell/bin", "venv/bin", "gone"].map((name) => covered.path(name)), SEEN_PATH].join(":");
    const { run, warnings } = setUp({}, { PATH });
    const { text } = await run(`linked; own; cat ${covered.path("notes.txt")} 2>/dev/null`);
    expect([text, warnings]).toEqual(["found\nown\n", []]);
  });

  test("the home folder shows its toolchains, build caches and git's settings, and nothing else", async () => {
    const shown = ["opt/go/bin/go", "opt/go/pkg/a", ".rustup/a", ".cache/pip/a", "go/pkg/a", "other/bin/a", "dot/git"];
    const hidden = [".bash_history", ".codex/auth.json", ".config/git/credentials", ".cache/huggingface/token"];
    hidden.push("go/src/app/.env", "other/.env", ".gem/credentials", ".local/share/a", ".m2/settings.xml");
    const { home, run } = setUp({}, { PATH: SEEN_PATH, onPath: ["opt/go/bin", "other/bin", ".local/bin"] });
    for (const name of [...shown, ".local/share/tool/bin/tool"]) home.write(name, "# shown\n");
    for (const name of hidden) home.write(name, "<servers>hidden</servers>");
    home.write(".gitconfig", "[include]\npath = ~/dot/git\n[github]\ntoken = hidden\n");
    home.write(".local/bin/a", "");
    symlinkSync(home.path(".local/share/tool/bin/tool"), home.path(".local/bin/tool"));
    const { text } = await run(`cd; cat .gitconfig .local/bin/tool ${[...shown, ...hidden].join(" ")} 2>/dev/null`);
    expect(text).toBe(`[include]\npath = ~/dot/git\n[github]\n${"# shown\n".repeat(shown.length + 1)}`);
  });

  test.each([
    ["cat ~/notes", "notes", "notes"],
    ["ls ../lib/", "lib", "lib"],
    ["cat ~/.ssh/id", ".ssh/id", undefined],
    ["cat ~/.codex/config.toml", ".codex/config.toml", undefined],
  ])("%j is told what is hidden, and what one key would open", async (line, path, open) => {
    const readable = [];
    const { home, run, walls } = setUp({}, { readable: () => readable });
    for (const name of ["lib/a", ".codex/config.toml"]) home.write(name, "");
    await run(line);
    expect(walls).toEqual([{ kind: "hidden", path: home.path(path), open: open && home.path(open) }]);
    readable.push(...(open ? [home.path(open)] : []));
    expect((await run(line)).code).toBe(open ? 0 : 1);
  });

  test("a child that is left running lives on, and a later command can stop it", async () => {
    const { run } = setUp();
    await run("nohup sleep 100 >/dev/null 2>&1 & echo $! > pid");
    expect(await run("kill $(cat pid) && echo stopped")).toEqual({ code: 0, text: "stopped\n" });
  });

  test("a command that kills all that it can does not break the next one", async () => {
    const { run } = setUp();
    await run("kill -TERM 0");
    expect(await run("echo fine; exit 3")).toEqual({ code: 3, text: "fine\n" });
  });

  test("a guarded file that the user replaces is guarded again", async () => {
    const { home, run } = setUp(REPOSITORY);
    await run("true");
    await run("cp .git/config new && mv new .git/config", false);
    expect([await run("echo new > .git/config"), home.text("shop/.git/config")]).toEqual([REFUSED, "old"]);
  });

  test.each(["rm big.db", "echo new > big.db", "mv a big.db"])(
    "%j cannot harm a file that undo has no copy of",
    async (line) => {
      const { home, run, walls } = setUp({ "big.db": "old" }, { withoutCopy: () => [home.path("shop/big.db")] });
      await run(line);
      expect([home.text("shop/big.db"), walls]).toEqual(["old", [{ kind: "noCopy", path: home.path("shop/big.db") }]]);
    },
  );

  test("a file that is moved into the private /tmp is kept when that is deleted", async () => {
    const { home, sandbox, run, walls } = setUp({ "notes.txt": "mine" });
    await run("echo junk > /tmp/junk; mkdir /tmp/old; mv notes.txt /tmp/old/");
    expect(walls).toEqual([{ kind: "movedToTemp", path: "/tmp/old/notes.txt", to: expect.any(String) }]);
    const [{ to }] = walls;
    expect([readdirSync(to), home.text(`${to}/old/notes.txt`)]).toEqual([["old"], "mine"]);
    await run("echo ' and more' >> /tmp/old/notes.txt");
    sandbox.close();
    expect(home.text(`${to}/old/notes.txt`)).toBe("mine and more\n");
  });

  test.each([
    ["git checkout -q wide", false],
    ["sh -c 'git -c a.b=c merge -q wide'", false],
    ["git reset -q --hard wide", false],
    ["git cherry-pick wide", false],
    ["git checkout -q narrow", true],
    ["git switch -qc new && echo x > a && git stash -q && git stash pop -q && git checkout -q a", true],
  ])("from a subfolder, %j works whole or not at all", async (line, works) => {
    const { home, run, walls } = setUp({}, { workspace: "shop/app" });
    home.write(".gitconfig", GIT_USER);
    const branch = (name, files) => `git switch -qc ${name} main && echo 2 | tee ${files} && git commit -qam ${name}`;
    const start = "git init -q .. && touch ../top && git add .. && git commit -qm first";
    await run(`${start} && ${branch("wide", "a ../top")} && ${branch("narrow", "a")} && git switch -q main`, false);
    const { code } = await run(line);
    const offered = walls.map(({ folder }) => folder);
    expect({ code, offered, status: (await run("git status --short", false)).text }).toEqual({
      code: works ? 0 : 1,
      offered: works ? [] : [home.path("shop")],
      status: "",
    });
  });

  test.runIf(mountsOverlays)("the caches get their layer where programs inside bubblewrap may not mount", async () => {
    const { home, run, warnings } = setUp();
    home.write(".npm/old", "old\n");
    home.write("bin/mount", "#!/bin/sh\nexit 32", 0o755);
    vi.stubEnv("PATH", `${home.path("bin")}:${process.env.PATH}`);
    expect((await run("echo new >> ~/.npm/old; cat ~/.npm/old")).text).toBe("old\nnew\n");
    expect([home.text(".npm/old"), warnings]).toEqual(["old\n", []]);
  });

  test("the temporary folder is private, lasts between commands, and goes at the end", async () => {
    const other = tempFolder({ a: "" });
    const { sandbox, run } = setUp();
    vi.stubEnv("TMPDIR", other.root);
    await run('echo kept > "$TMPDIR/note"');
    expect((await run("ls /tmp; cat /tmp/note")).text).toBe("note\nkept\n");
    sandbox.close();
    expect(readdirSync(other.root)).toEqual(["a"]);
  });

  test.each(["../notes", "../new", ".git/config", ".git/hooks/new", ".reins/config.toml", ".mcp.json"])(
    "%s cannot be written",
    async (path) => {
      expect(await setUp(REPOSITORY).run(`echo new > ${path}`)).toEqual(REFUSED);
    },
  );

  test.each([
    ["mkdir -p .reins/tools", ".reins"],
    ["echo {} > .mcp.json", ".mcp.json"],
    ["echo gitdir: ../notes > .git", ".git"],
    ["git init -q && git config core.fsmonitor ./a", ".git/config"],
    ["git init -q && touch .git/hooks/pre-commit", ".git/hooks"],
  ])("what %j makes is set aside, and named", async (line, name) => {
    const { home, run, walls } = setUp();
    await run(line);
    const path = home.path(`shop/${name}`);
    expect(walls).toEqual([{ kind: "setAside", path, to: `${path}.from-sandbox` }]);
    expect([home.has(path), home.has(`${path}.from-sandbox`)]).toEqual([false, true]);
  });

  test("git makes a repository, stashes and rebases, and finds nothing of the sandbox's in its way", async () => {
    const { home, run, walls } = setUp();
    home.write(".gitconfig", GIT_USER);
    expect([await run("git init -q && git add a && git commit -qm first"), walls]).toEqual([{ code: 0, text: "" }, []]);
    const work = `touch new && git stash -uq && git stash pop >/dev/null && git status --short && git switch -qc topic && git add new &&
      git commit -qm second && git switch -q main && git commit -q --allow-empty -m third && git rebase -q main topic`;
    expect(await run(work)).toEqual({ code: 0, text: "?? new\n" });
    expect(readdirSync(home.path("shop/.git"))).not.toContain("commondir");
  });

  test.each([
    ["a subfolder", "shop/app", "git init -q .. && git commit -q --allow-empty -m first", "shop"],
    [
      "a linked worktree",
      "side",
      "git init -q ../main && cd ../main && git commit -q --allow-empty -m first && rm ../side/a && git worktree add -q ../side",
      "main",
    ],
  ])("git commits from %s, whose hooks and settings stay read-only", async (_, workspace, prepare, main) => {
    const { home, run, walls } = setUp({}, { workspace });
    home.write(".gitconfig", GIT_USER);
    await run(prepare, false);
    expect(await run("touch b && git add b && git commit -qm second")).toEqual({ code: 0, text: "" });
    for (const name of ["config", "hooks/new"]) {
      const path = home.path(`${main}/.git/${name}`);
      expect([await run(`echo new > ${path}`), walls]).toEqual([REFUSED, [{ kind: "protected", path }]]);
    }
    expect(await run(`touch ${home.path(`${main}/other`)}`)).toEqual(REFUSED);
  });

  test("a .git file cannot make somebody else's repository writable", async () => {
    const { home, run } = setUp({ ".git": "gitdir: ../other/.git" }, { readable: () => [home.path("other")] });
    execFileSync("git", ["init", "-q", home.path("other")], { env: { PATH: process.env.PATH } });
    expect(await run("touch ../other/.git/new")).toEqual(REFUSED);
  });

  test("the user's caches are read, and what is written there lasts for the sandbox alone", async () => {
    const { home, run, warnings } = setUp();
    home.write(".npm/old", "old\n");
    home.write(".cargo/credentials.toml", "private");
    expect((await run("echo new >> ~/.npm/old; echo go > ~/go/mod")).code).toBe(0);
    expect((await run("cat ~/.npm/old ~/go/mod ~/.cargo/credentials.toml")).text).toBe("old\nnew\ngo\n");
    expect([home.text(".npm/old"), home.has("go"), warnings]).toEqual(["old\n", false, []]);
  });

  test("npm knows its mirror, and not its logins", async () => {
    const { home, run } = setUp();
    home.write(
      ".npmrc",
      "registry=http://127.0.0.1:1/\r\n//127.0.0.1:1/:_authToken=private\r\n@a:registry=http://u:private@127.0.0.1:1/",
    );
    expect(await run("cat ~/.npmrc")).toEqual({
      code: 0,
      text: "registry=http://127.0.0.1:1/\n@a:registry=http://u:[masked:URL_PASSWORD]@127.0.0.1:1/",
    });
  });

  test("a skill's script runs, and the rest of Reins's folder stays hidden", async () => {
    const { home, run } = setUp({}, { readable: () => [`${process.env.HOME}/.reins/skills`] });
    home.write(".reins/skills/greet/run.sh", "#!/bin/sh\necho hello", 0o755);
    expect((await run("~/.reins/skills/greet/run.sh; cat ~/.reins/.env 2>/dev/null")).text).toBe("hello\n");
  });

  test("this machine's Unix sockets are out of reach, and a command's own work", async () => {
    const { home, run, walls } = setUp();
    const server = createServer((socket) => socket.end("reached"));
    await once(server.listen(home.path("daemon.sock")), "listening");
    onTestFinished(() => void server.close());
    const dial = (path) => `net.connect("${path}").pipe(process.stdout)`;
    expect((await run(`node -e '${dial(home.path("daemon.sock"))}'`, false)).text).toBe("reached");
    expect((await run(`node -e '${dial(home.path("daemon.sock"))}'`)).code).toBe(1);
    expect(walls).toEqual([{ kind: "socket" }]);
    const own = `net.createServer((s) => s.end("own")).unref().listen("/tmp/own.sock", () => ${dial("/tmp/own.sock")})`;
    expect((await run(`node -e '${own}'`)).text).toBe("own");
  });

  test.runIf(process.getuid?.() === 0)("root writes a workspace that another user owns", async () => {
    const { home, run } = setUp();
    for (const path of ["shop", "shop/a"]) chownSync(home.path(path), 1234, 1234);
    expect(await run("echo new > a && touch b")).toEqual({ code: 0, text: "" });
  });

  test.each([
    ["touch ../lib/new", "lib/new", "lib"],
    ["mkdir -p '../lib/a b/c'", "lib/a b", "lib"],
    [`node -e 'fs.writeFileSync("../lib/new", "")'`, "lib/new", "lib"],
    ["touch ../new", "new", undefined],
    ["touch ../.local/bin/new", ".local/bin/new", undefined],
  ])("%j is told which write was refused, and which folder could be opened", async (line, path, folder) => {
    const { home, run, walls } = setUp({}, { readable: () => ["lib", ".local/bin"].map((name) => home.path(name)) });
    for (const name of ["lib/a", ".local/bin/a"]) home.write(name, "");
    await run(line);
    expect(walls).toEqual([{ kind: "readOnly", path: home.path(path), folder: folder && home.path(folder) }]);
  });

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

    const files = ["config.worktree", "modules/deps/lib/config", "modules/deps/lib/hooks/new"];
    for (const file of [...files, "worktrees/side/commondir", "worktrees/side/config.worktree"])
      expect(await run(`echo new > .git/${file}`), file).toEqual(REFUSED);
    for (const folder of ["modules", "modules/deps", "modules/deps/lib", "worktrees", "worktrees/side"])
      expect(await run(`mv .git/${folder} .git/${folder}-old`), folder).toEqual(REFUSED);
    expect(readdirSync(home.path("shop/.git")).sort()).toEqual([...before, "config.worktree"].sort());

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
      expect((await run(line)).text).toBe(workspace === "." ? "public" : "");
    },
  );

  test("this machine's ports are shut and named, until one is opened", async () => {
    const [open, shut] = await Promise.all([site(), site()]);
    const ports = [];
    const { run, walls } = setUp({}, { localPorts: () => ports, allows: (_, port) => ports.includes(port) });
    expect([(await run(get(open.port))).code, walls]).toEqual([
      1,
      [{ kind: "host", address: `localhost:${open.port}` }],
    ]);
    ports.push(open.port);
    expect([(await run(get(open.port))).text, (await run(get(shut.port))).code, shut.hits]).toEqual(["page 1", 1, []]);
    ports.pop();
    expect((await run(get(open.port))).code).toBe(1);
  });

  test("the proxy lets through the hosts that are open, and names the others", async () => {
    const [open, shut] = await Promise.all([site("127.0.0.2"), site("127.0.0.3")]);
    const { run, walls } = setUp({}, { allows: (host) => host === "127.0.0.2" });
    expect([(await run(proxied(`127.0.0.2:${open.port}`))).text, walls]).toEqual(["page 1", []]);
    await run(proxied(`127.0.0.3:${shut.port}`));
    expect([shut.hits, walls]).toEqual([[], [{ kind: "host", address: `127.0.0.3:${shut.port}` }]]);
  });

  test.each(["free", "taken"])(
    "a job's server is reached by the next command, and by the user, if its port is %s",
    async (state) => {
      const other = await site();
      if (state === "free") other.close();
      const { shell, run, warnings } = setUp();
      const serve = `node -e 'http.createServer((q, r) => r.end("inside")).listen(${other.port})'`;
      const job = await shell.start(serve, { sandboxed: true, background: true });
      await expect.poll(() => warnings, { timeout: 20_000 }).toHaveLength(1);
      const [url, port] = /http:\S+:(\d+)/.exec(warnings[0]);
      expect([Number(port) === other.port, await (await fetch(url)).text()]).toEqual([state === "free", "inside"]);
      expect((await run(get(other.port))).text).toBe("inside");
      await Promise.all([job.stop(), job.exited]);
      await expect(fetch(url)).rejects.toThrow();
    },
  );

  test("a job stays confined while other commands come and go, and can be stopped", async () => {
    const { home, shell, run } = setUp({ ".git/HEAD": "" });
    const line = "until [ -e go ]; do sleep 0.02; done; echo .. > .git/commondir; echo tried; sleep 100";
    const job = await shell.start(line, { sandboxed: true, background: true });
    await run("true");
    home.write("shop/go", "");
    await expect.poll(() => home.has("shop/.git/commondir.from-sandbox"), { timeout: 20_000 }).toBe(true);
    await Promise.all([job.stop(), job.exited]);
    expect(home.has("shop/.git/commondir")).toBe(false);
  });
});
