import { describe, expect, test } from "vitest";
import { bench, eventually, isAlive } from "./bench.ts";

/** A child that ignores SIGTERM, and one that has left the process group. */
const TREE = `(trap '' TERM; exec sleep 100) & echo $! > pids; set -m; sleep 100 & echo $! >> pids; echo started; wait`;
const survivors = (box) => box.text("pids").trim().split("\n").filter(isAlive);

test.each([
  ["echo a; echo b >&2; echo c", "ok", "a\nb\nc"],
  ["echo oops; exit 3", "failed", "exit code 3\noops"],
  ["[[ -t 0 || -t 1 ]] || cat", "ok", "exit code 0"],
  ["echo $PAGER $GIT_EDITOR", "ok", "cat false"],
  ["printf '\\033[31m红\\033[0m\\n1%%\\r100%%\\r\\n'", "ok", "红\n100%"],
  ["kill -TERM $$", "failed", "ended by SIGTERM"],
  ["echo 'open", "failed", expect.stringContaining("unexpected EOF")],
  [" ", "failed", "command is empty."],
])("%j ends as %s", async (command, status, text) => {
  expect(await bench().use("run_command", { command })).toMatchObject({ status, text });
});

test("each call is a new shell in the workspace", async () => {
  const { use, root } = bench();
  await use("run_command", { command: "cd ..; export A=1" });
  expect(await use("run_command", { command: "echo $PWD$A" })).toMatchObject({
    text: root,
    exitCode: 0,
  });
});

test("a timeout ends the whole tree and keeps the output so far", async () => {
  const box = bench();
  const { status, text } = await box.use("run_command", { command: TREE, timeout_s: 1.5 });
  expect({ status, text }).toEqual({
    status: "failed",
    text: expect.stringMatching(/^timed out after 1.5 s.*\nstarted/),
  });
  await eventually(() => expect(survivors(box)).toEqual([]));
});

test("output streams, and an interrupt ends the whole tree and keeps it", async () => {
  const box = bench();
  const user = new AbortController();
  const show = (tail) => tail.includes("started") && user.abort();
  const { status, text } = await box.use("run_command", { command: TREE }, { signal: user.signal, show });
  expect({ status, text }).toEqual({ status: "cancelled", text: expect.stringContaining("started") });
  await eventually(() => expect(survivors(box)).toEqual([]));
});

test("a child left in the background does not hold the call, and ends with Reins", async () => {
  const box = bench();
  expect((await box.use("run_command", { command: "sleep 100 & echo $! > pids" })).status).toBe("ok");
  expect(survivors(box)).toHaveLength(1);
  await box.processes.close();
  await eventually(() => expect(survivors(box)).toEqual([]));
});

test("very large output keeps its start and its end", async () => {
  const { text } = await bench().use("run_command", {
    command: "echo first; yes 0123456789 | head -c 20000000; echo last",
  });
  expect({ start: text.slice(0, 5), end: text.slice(-4), isMarkedAsCut: text.includes("were not kept") }).toEqual({
    start: "first",
    end: "last",
    isMarkedAsCut: true,
  });
  expect(text.length).toBeLessThan(9_000_000);
});

test("a failure in the sandbox tells the model about outside_sandbox", async ({ skip }) => {
  const { use, sandbox } = bench();
  const problem = await sandbox.check();
  skip(problem !== undefined, problem);
  const told = async (command) => (await use("run_command", { command }, { sandboxed: true })).text;
  expect(await told("touch /usr/reins-test")).toMatch(/blocked a write to \/usr\/reins-test.*outside_sandbox/);
  expect(await told("false")).toBe("exit code 1");
});

test("a command that asked to leave the sandbox, and failed inside it, is told where it ran", async ({ skip }) => {
  const { use, sandbox } = bench();
  const problem = await sandbox.check();
  skip(problem !== undefined, problem);
  const told = async (command, sandboxed) =>
    (await use("run_command", { command, outside_sandbox: true }, { sandboxed })).text;
  expect(await told("false", true)).toContain("The user kept this command in the sandbox");
  expect({ notAskedToLeave: await told("false", false), succeeded: await told("echo fine", true) }).toEqual({
    notAskedToLeave: "exit code 1",
    succeeded: "fine",
  });
});

describe("jobs", () => {
  test("give each piece of output once, and stop with their whole tree", async () => {
    const box = bench();
    const command = `until [ -e go ]; do sleep 0.02; done; ${TREE}`;
    expect((await box.use("run_command", { command, background: true })).text).toMatch(/^Started job 1\./);
    box.write("go", "");
    await eventually(async () =>
      expect((await box.use("job", { id: 1, action: "output" })).text).toMatch(/running.*\nstarted/),
    );
    expect((await box.use("job", { id: "1", action: "output" })).text).toContain("No new output.");
    expect((await box.use("job", { id: 1, action: "stop" })).text).toContain("has ended");
    await eventually(() => expect(survivors(box)).toEqual([]));
  });

  test("keep their exit code, and are listed when an id is wrong", async () => {
    const { use } = bench();
    expect((await use("job", { id: 1, action: "stop" })).text).toContain("Start one with run_command");
    await use("run_command", { command: "exit 4", background: true });
    await eventually(async () => expect((await use("job", { id: 1, action: "output" })).text).toContain("exit code 4"));
    expect((await use("job", { id: 0, action: "stop" })).text).toContain("1: exit 4");
  });

  test("are limited in number", async () => {
    const { use } = bench();
    const start = () => use("run_command", { command: "sleep 100", background: true });
    await Promise.all(Array.from({ length: 16 }, start));
    await eventually(async () => expect((await start()).text).toContain("Stop one with job first"));
  });
});
