import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { call, DONE, serve, shell } from "../support/endpoint.ts";
import { place } from "../support/program.ts";
import { INIT_REPOSITORY, shIn } from "../support/session.ts";
import { eventually } from "../tools/bench.ts";

const FULL = ["-p", "Go", "--mode", "full"];

test("a command's changes from before a kill are undone, and later work is kept and listed", async () => {
  const endpoint = await serve([shell("rm gone; echo new > changed; echo $$ > $HOME/pid; exec sleep 30")]);
  const { start, run, work, home } = place(endpoint, { gone: "precious", changed: "old" });
  const { child, ended } = start(FULL);
  await eventually(() => expect(home.text("pid")).toMatch(/\d\n/));
  child.kill("SIGKILL");
  process.kill(Number(home.text("pid")));
  await ended;
  await sleep(600);
  work.write("later", "mine");
  expect(await run(["undo"])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/after Reins was killed.*\n {2}later/),
  });
  expect(["gone", "changed", "later"].map(work.text)).toEqual(["precious", "old", "mine"]);
});

test("a killed command's changes are shown at once, and the user's later work is never counted or committed", async () => {
  const line =
    "mkdir gen; echo g > gen/g; mv moved gen/; echo 2 >> changed; rm gone; echo $$ > $HOME/pid; exec sleep 30";
  const endpoint = await serve([shell(line), DONE]);
  const files = { gone: "gone\n", changed: "1\n", moved: "moved\n", policy: "policy\n", notes: "notes\n" };
  const { start, run, work, home } = place(endpoint, files);
  const sh = shIn(work);
  sh(INIT_REPOSITORY);
  const { child, ended } = start(FULL);
  await eventually(() => expect(home.text("pid")).toMatch(/\d\n/));
  child.kill("SIGKILL");
  await ended;
  await sleep(600);
  sh("echo mine >> policy; mv notes renamed");

  const diff = await run(["diff"]);
  expect(diff.stdout.match(/(?<=^diff --git a\/)\S+/gm)).toEqual(["changed", "gen/g", "moved", "gone"]);
  expect(diff.stderr).toMatch(/Reins was killed.*notes, policy, renamed/s);
  const own = ["changed", "gen/g", "moved", "gen/moved", "gone"];
  expect(JSON.parse((await run(["receipt", "--json"])).stdout).files.map(({ path }) => path)).toEqual(own);

  const opened = await run(["-c", "-p", "/diff turn"]);
  expect(opened.stdout.match(/(?<=^--- ).*/gm)).toEqual(["changed", "gen/g", "gen/moved", "gone"]);
  expect(opened.stderr).toMatch(/Reins was killed.*notes, policy, renamed.*Receipt.*4 files/s);
  expect((await run(["-c", "-p", "What happened?"])).stderr).not.toContain("killed");
  expect(endpoint.last.raw).toMatch(/had changed: changed \(changed\).*gone \(removed\).*user's work: notes, policy/);

  const commit = await run(["-c", "--mode", "full", "-p", "/commit Trial"]);
  expect(commit.stderr).toMatch(/Left out. Changed after Reins was killed.*notes, policy, renamed/);
  expect(sh("git status --porcelain")).toBe(" D notes\n M policy\n?? renamed\n");
});

test("the start of a file that a job was writing at the kill is not committed", async () => {
  const job = "echo 1 > watch; echo started; until [ -e $HOME/go ]; do sleep 0.02; done; echo 2 >> watch; sleep 30";
  const endpoint = await serve([shell(job, { background: true }), { text: "Waiting.", stall: true }]);
  const { start, run, work, home } = place(endpoint);
  shIn(work)(INIT_REPOSITORY);
  const { child, seen, ended } = start(FULL);
  await eventually(() => expect(seen.stderr).toContain("✎ watch"));
  home.write("go", "");
  await eventually(() => expect(work.text("watch")).toBe("1\n2\n"));
  child.kill("SIGKILL");
  await ended;
  expect((await run(["-c", "--mode", "full", "-p", "/commit Trial"])).stderr).toMatch(/background command.*watch/);
  expect(shIn(work)("git status --porcelain")).toBe("?? watch\n");
});

test.each(["SIGKILL", "SIGINT"])(
  "an undo that is interrupted by %s is finished later, and no further turn is undone",
  async (signal) => {
    const endpoint = await serve([
      shell("touch first"),
      DONE,
      shell("mkdir d; cd d; for i in {1..3000}; do echo $i > $i; done"),
      DONE,
    ]);
    const { start, run, work } = place(endpoint);
    await run(FULL);
    await run([...FULL, "-c"]);
    const { child, ended } = start(["undo"]);
    // The removal goes from the last name to the first.
    while (work.has("d/999")) await sleep(1);
    child.kill(signal);
    const { stdout } = await ended;
    if (signal === "SIGKILL" && !stdout) {
      expect((await run(["-c", "-p", "/receipt"])).stderr).toContain("killed during /undo");
      expect((await run(["undo"])).code).toBe(0);
    }
    expect(readdirSync(work.root)).toEqual(["first"]);
    expect([(await run(["redo"])).code, readdirSync(work.path("d")).length]).toEqual([0, 3000]);
  },
);

/** Kills the command's nearest ancestor that is not a shell, which is the Reins that this test started. */
const KILL_REINS = "p=$PPID; while ps -o comm= $p | grep -q bash; do p=$(ps -o ppid= $p); done; kill -9 $p";

test("after a kill inside a subagent, its parent's model is told what it had changed", async () => {
  const inner = [call("write_file", { path: "c.txt", content: "c" }), shell(KILL_REINS)];
  const endpoint = await serve([call("delegate", { task: "Do it", agent: "work" }), ...inner, DONE]);
  const { run } = place(endpoint);
  await run(["--mode", "full", "-p", "Go"]);
  await run(["-c", "-p", "What happened?"]);
  expect(endpoint.last.raw).toMatch(/outcome unknown.*It changed c\.txt/);
});

test("a kill at an approval card tells the model that the call did not run", async () => {
  const endpoint = await serve([shell("touch a"), DONE]);
  const { start, run } = place(endpoint);
  const { child, seen, ended } = start(["--plain", "Go"], { input: null });
  await eventually(() => expect(seen.stdout).toContain("Answer y"));
  child.kill("SIGKILL");
  await ended;
  await run(["-c", "-p", "What happened?"]);
  expect(endpoint.results).toEqual([expect.stringMatching(/^cancelled: not run/)]);
});

test("a kill just after a call that changed nothing does not make the undo partial", async () => {
  const endpoint = await serve([shell("touch made"), call("read_file", { path: "made" })]);
  const { run, home, work } = place(endpoint);
  home.write(".reins/config.toml", '[[hooks]]\non = "after_tool"\ntools = ["read_file"]\ncommand = "kill -9 $PPID"');
  await run(FULL);
  expect([(await run(["undo"])).code, work.has("made")]).toEqual([0, false]);
});
