import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { runInForeground } from "../../src/system/processes/foreground.ts";
import { finished } from "../../src/system/processes/processes.ts";
import { tempFolder } from "../support/folder.ts";
import { shellIn } from "../support/sandbox.ts";
import { runApart, startApart } from "./apart.ts";

const PATIENT = { timeout: 20_000 };
const env = { PATH: process.env.PATH };
/** A zombie process counts as ended, because in a container it may never be reaped. */
const isRunning = (pid) => /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)]).stdout.toString());

function setUp() {
  const folder = tempFolder();
  const { shell, processes } = shellIn(folder.root, folder.path("home"), env);
  const run = async (line) => {
    const command = await shell.start(line, { sandboxed: false });
    return { ...(await command.exited), text: command.output.take() };
  };
  return { folder, processes, shell, run };
}

test.each([
  ["keeps output and errors in order", "echo 1; echo 2 >&2; echo 3; exit 7", { code: 7, text: "1\n2\n3\n" }],
  ["names the signal that ended it", "kill -TERM $$", { signal: "SIGTERM", text: "" }],
  [
    "has its own line numbers in bash's messages",
    "true\nno-such-program",
    { code: 127, text: expect.stringMatching(/line 2: no-such-program/) },
  ],
  ["has a shell that began with it", "echo $SECONDS $# $0", { code: 0, text: "0 0 bash\n" }],
  ["keeps an exit code that looks like a signal's", "exit 143", { code: 143, text: "" }],
  ["is not ignoring Ctrl+C", "kill -INT $$; echo ignored", { signal: "SIGINT", text: "" }],
  ["is passed on byte for byte", "printf %s '中\u0001\\\n'", { code: 0, text: "中\\\n" }],
  ["has no input to wait for", "cat; echo $PAGER $GIT_EDITOR", { code: 0, text: "cat false\n" }],
  ["inherits nothing that it was not given", 'echo "[$VITEST]"', { code: 0, text: "[]\n" }],
  ["shows its syntax error", "if", { code: 2, text: expect.stringContaining("syntax error") }],
  [
    "loses none of a long output",
    "seq 100000",
    { code: 0, text: expect.stringMatching(/^1\n[\d\n]{588886}100000\n$/) },
  ],
])("a command %s", async (_, line, outcome) => {
  expect(await setUp().run(line)).toEqual(outcome);
});

test("a command runs in the workspace, and says so when that is gone", async () => {
  const { folder, run } = setUp();
  expect((await run("pwd")).text).toBe(`${folder.root}\n`);
  rmSync(folder.root, { recursive: true });
  await expect(run("pwd")).rejects.toThrow("no longer exists");
});

test("a program gets its input, and one that is missing is named", async () => {
  const { folder, processes } = setUp();
  const heard = [];
  const launch = { cwd: folder.root, env, onStdout: (chunk) => heard.push(chunk), onStderr() {} };
  await (await processes.start({ ...launch, argv: ["cat"], input: "你好" })).exited;
  expect(Buffer.concat(heard).toString()).toBe("你好");
  expect(await (await processes.start({ ...launch, argv: ["true"], input: "x".repeat(2 ** 21) })).exited).toEqual({
    code: 0,
  });
  await expect(processes.start({ ...launch, argv: [folder.path("none")] })).rejects.toThrow(/could not start .*ENOENT/);
});

test("a leftover child process does not delay the command, and is stopped when Reins exits", async () => {
  const { processes, run } = setUp();
  const pid = Number((await run("sleep 100 & echo $!")).text);
  expect(isRunning(pid)).toBe(true);
  await processes.close();
  await expect.poll(() => isRunning(pid), PATIENT).toBe(false);
});

test.each([
  ["a child", "sleep 100 & echo $!; wait"],
  ["a child that ignores the request", "trap '' TERM; sleep 100 & echo $!; wait"],
  ["a child in a group of its own", "set -m; sleep 100 & echo $!; wait"],
])("an interrupt stops %s while its output is being shown", async (_, line) => {
  const interrupt = new AbortController();
  let pid = 0;
  const command = await setUp().shell.start(line, {
    sandboxed: false,
    show(tail) {
      pid ||= Number.parseInt(tail, 10);
      interrupt.abort();
    },
  });
  await finished(command, interrupt.signal);
  expect(pid).toBeGreaterThan(0);
  await expect.poll(() => isRunning(pid), PATIENT).toBe(false);
});

test.runIf(process.platform === "linux")(
  "a command inherits no descriptor and no name from the supervisor",
  async () => {
    const { text } = await setUp().run(
      "sh -c 'ls /proc/self/fd' | grep -Ex '..?'; compgen -v -A function reins_ | wc -l",
    );
    // Descriptor 3 is the folder that ls reads.
    expect(text).toBe("0\n1\n2\n3\n0\n");
  },
);

test.runIf(process.platform === "linux").each([
  ["the shell that reports its end", "kill -KILL $PPID"],
  ["the supervisor", "kill -KILL -$(ps -o pgid= $PPID | tr -d ' ')"],
])("a command that kills %s ends, and the next command runs", async (_, line) => {
  const { run } = setUp();
  await run(line);
  expect(await run("echo next")).toEqual({ code: 0, text: "next\n" });
});

test("commands that start together each get their own output and exit code", async () => {
  const { run } = setUp();
  const numbers = Array.from({ length: 40 }, (_, i) => i);
  const results = await Promise.all(numbers.map((i) => run(`echo ${i}; exit ${i}`)));
  expect(results).toEqual(numbers.map((i) => ({ code: i, text: `${i}\n` })));
});

test("an interrupt that arrives before the start also stops the command", async () => {
  const command = await setUp().shell.start("sleep 100", { sandboxed: false });
  expect(await finished(command, AbortSignal.abort())).toEqual({ signal: "SIGTERM" });
});

test.each(["SIGTERM", "SIGHUP"])("a command does not outlive an owner that gets %s", async (signal) => {
  const { child, ended } = startApart(`
    import { Processes } from "./src/system/processes/processes.ts";
    const onStdout = (chunk) => process.stdout.write(chunk);
    await new Processes().start({ argv: ["bash", "-c", "echo $$; exec sleep 100"], cwd: "/", env: process.env, onStdout, onStderr() {} });`);
  const pid = Number((await once(child.stdout, "data"))[0]);
  expect(isRunning(pid)).toBe(true);
  child.kill(signal);
  await ended;
  await expect.poll(() => isRunning(pid), PATIENT).toBe(false);
});

test("a foreground command gets its argument as one word, and reports whether it succeeded", async () => {
  const folder = tempFolder();
  expect(await runInForeground("touch -a", folder.path("a $b"), env)).toBe(true);
  expect({ hasFile: folder.has("a $b"), falseSucceeds: await runInForeground("false", "", env) }).toEqual({
    hasFile: true,
    falseSucceeds: false,
  });
});

test("a script can open its own output by name, again and again", async () => {
  const { run } = setUp();
  for (let i = 0; i < 30; i++)
    expect((await run("echo a > /dev/stderr; echo b | tee /dev/stdout; sleep 0 & wait")).text).toBe("a\nb\nb\n");
});

test.each([
  ["a command", "echo $$; exec sleep 100"],
  ["a command that ignores SIGTERM", "trap '' TERM; echo $$; exec sleep 100"],
  ["a child that a finished command left running", "sleep 100 & echo $!"],
  ["a child in a process group of its own", "set -m; sleep 100 & echo $!; wait"],
])("%s does not outlive an owner that is killed", async (_, line) => {
  const { child } = startApart(`
    import { Processes } from "./src/system/processes/processes.ts";
    const onStdout = (chunk) => process.stdout.write(chunk);
    setTimeout(() => {}, 100_000);
    await new Processes().start({ argv: ["bash", "-c", ${JSON.stringify(line)}], cwd: "/", env: process.env, onStdout });`);
  const pid = Number((await once(child.stdout, "data"))[0]);
  expect(isRunning(pid)).toBe(true);
  child.kill("SIGKILL");
  await expect.poll(() => isRunning(pid), PATIENT).toBe(false);
});

test.each([
  ["has ended", "sleep 0.1"],
  ["waits for its output to be read", "seq 100000"],
])("a command that %s while its owner is suspended does not time out", async (_, line) => {
  const result = await runApart(`
    import { Processes } from "./src/system/processes/processes.ts";
    import { Shell } from "./src/sandbox/shell.ts";
    import { runToEnd } from "./src/tools/run-command.ts";
    import { Jobs } from "./src/sandbox/jobs.ts";
    const shell = new Shell("/", process.env, new Processes());
    const line = "(sleep 1.5; kill -CONT PID) >/dev/null 2>&1 & sleep 0.1; kill -STOP PID; ${line}".replaceAll("PID", process.pid);
    const { status } = await runToEnd({ shell, jobs: new Jobs() }, line, 1, { signal: new AbortController().signal, sandboxed: false });
    console.log(JSON.stringify(status));`);
  expect(result).toBe("ok");
});
