import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { putBack, takeBack } from "../../../src/features/undo/actions.ts";
import { isComplete, needsPreview, undoLines } from "../../../src/features/undo/report.ts";
import { overwrittenKeyOf } from "../../../src/snapshots/restore/versions.ts";
import { keepOpen } from "../../snapshots/bench.ts";
import { bench, textOf } from "../../support/bench.ts";
import { call, DONE, shell } from "../../support/endpoint.ts";
import { commandsIn } from "../../support/session.ts";

const GIT = "git -c user.name=t -c user.email=t@example.com";
const DATABASE = { "dev.db": "pages\n", "dev.db-wal": "rows\n", "dev.db-shm": "index\n" };

/** One turn of commands. Reins cannot tell who writes during one, so a command stands in for the user too. */
async function turnOf(lines, files, prepare = async (_) => {}) {
  const script = lines.map((line) => shell(line));
  const it = await bench((_, n) => script[n] ?? DONE, { files, mode: "full" });
  const sh = (line) => execSync(line, { cwd: it.work.root, encoding: "utf8" });
  const program = await prepare({ ...it, sh });
  await it.say("Go.");
  const heard = async () => {
    await it.say("Next.");
    return textOf(it.endpoint.last);
  };
  return { ...it, sh, program, heard, undo: (options) => takeBack(it.conversation, options) };
}

const said = (report) => undoLines(report, "en").join("\n");

describe.runIf(process.platform === "linux")("a database that a program has open", () => {
  const openDatabase = ({ work }) => keepOpen(work.path("dev.db"));

  test("is restored whole by the next undo once the program has stopped, and redo brings back its later writes", async () => {
    const { undo, program, work, sh, conversation } = await turnOf(
      ["echo deleted >> dev.db-wal"],
      DATABASE,
      openDatabase,
    );
    const first = await undo();
    expect(said(first)).toMatch(/only in part.*dev\.db {2}\(the earlier version is saved as .*undo again/s);
    await expect(undo()).rejects.toThrow(/still has dev\.db/);
    await program.stop();
    // As SQLite does when it closes.
    sh("cat dev.db-wal >> dev.db; rm dev.db-wal dev.db-shm");
    expect(isComplete(await undo())).toBe(true);
    expect([work.text("dev.db"), work.text("dev.db-wal")]).toEqual(["pages\n", "rows\n"]);
    await putBack(conversation);
    expect([work.text("dev.db"), work.has("dev.db-wal")]).toEqual(["pages\nrows\ndeleted\n", false]);
  });

  test.each([
    ["with a write-ahead log", DATABASE, "echo more | tee -a *-wal", "dev.db-wal"],
    ["in one file", { "dev.db": "pages\n" }, "echo other | tee *.db", "dev.db"],
  ])("%s makes the undo partial also if no command named it", async (_, files, line, changed) => {
    const { undo, program, work } = await turnOf([line], files, openDatabase);
    const report = await undo();
    expect(said(report)).toMatch(/only in part.*undo again/s);
    expect(readFileSync(join(dirname(report.left[0].savedAs), changed), "utf8")).toBe(files[changed]);
    await program.stop();
    expect([isComplete(await undo()), work.text(changed)]).toEqual([true, files[changed]]);
  });

  test("differs from an open log, whose new lines do not make the undo partial", async () => {
    const openLog = ({ work }) => keepOpen(work.path("server.log"));
    const { undo, heard } = await turnOf(["echo more | tee -a *.log > made"], { "server.log": "up\n" }, openLog);
    expect(said(await undo())).toMatch(/^Undid "Go.": 1 file deleted.*server\.log$/ms);
    expect(await heard()).toContain("a running program writes to them: server.log");
  });

  test("is not restored in part after the program has rewritten it", async () => {
    const { undo, program, work, sh } = await turnOf(["echo deleted >> dev.db-wal"], DATABASE, openDatabase);
    await program.stop();
    sh("echo checkpoint >> dev.db");
    const { left } = await undo();
    expect([work.text("dev.db-wal"), readFileSync(left[0].savedAs, "utf8")]).toEqual(["rows\ndeleted\n", "pages\n"]);
  });

  test("makes a redo partial", async () => {
    const { undo, work, conversation } = await turnOf(["echo 2 > a"], { a: "1\n" });
    await undo();
    await keepOpen(work.path("a"));
    expect(said(await putBack(conversation))).toMatch(/only in part.*the undone version is saved/s);
  });

  test("comes back after a removal, with a warning that the program writes to the deleted file", async () => {
    const { undo, work } = await turnOf(["rm dev.db dev.db-wal dev.db-shm"], DATABASE, openDatabase);
    expect(said(await undo())).toMatch(/only in part: 3 files restored.*deleted originals.*\n {2}dev\.db\n/s);
    expect(work.text("dev.db")).toBe("pages\n");
  });
});

describe("a version that was saved during one command and overwritten by the next", () => {
  const commit = async ({ sh }) => void sh(`git init -q -b main; git add -A; ${GIT} commit -qm first`);

  test.each(["git checkout -- a", `${GIT} stash`, "rm a", "echo other > a", "mv a b; echo 1 > b"])(
    "is shown and saved after %j",
    async (line) => {
      const { undo, work } = await turnOf(["echo mine >> a", line], { a: "1\n" }, commit);
      const preview = await undo({ dryRun: true });
      expect([needsPreview(preview), preview.overwritten, preview.diff]).toEqual([
        true,
        [{ path: "a" }],
        expect.stringContaining("+mine"),
      ]);
      const { overwritten } = await undo();
      expect([work.text("a"), readFileSync(overwritten[0].savedAs, "utf8")]).toEqual(["1\n", "1\nmine\n"]);
    },
  );

  test("can be kept, and the model is told that the user chose that", async () => {
    const { undo, work, heard } = await turnOf(["echo mine >> a", "git checkout -- a"], { a: "1\n" }, commit);
    expect(isComplete(await undo({ keep: [overwrittenKeyOf("a")] }))).toBe(true);
    expect(work.text("a")).toBe("1\nmine\n");
    expect(await heard()).toMatch(/The user chose to keep[^\n]*: a\n<\/reins>/);
  });

  test("is not listed if the file still has its lines", async () => {
    const { undo } = await turnOf(["echo mine >> a", "echo more >> a", "mv a b"], { a: "1\n" });
    expect((await undo()).overwritten).toEqual([]);
  });
});

test("dropped commits, stashes and branches are named, and HEAD's reflog has no gap", async () => {
  const line = `git switch -qc feat; echo 2 > a; ${GIT} commit -qam 'My work'; git tag v1; echo 3 > a; ${GIT} stash -qm idea`;
  const { undo, sh } = await turnOf([line], { a: "1\n" }, async ({ sh }) => {
    sh(`git init -q -b main; git add -A; ${GIT} commit -qm first`);
  });
  const [id, stash] = ["HEAD", "stash"].map((name) => sh(`git rev-parse --short ${name}`).trim());
  const expected = [
    "In git (.git/):",
    `  drop commit ${id} My work`,
    `  drop stash ${stash} On feat: idea`,
    "  switch from feat to main",
    `  delete branch feat (at ${id})`,
    `  delete tag v1 (at ${id})`,
    "  restore what was staged",
    "Dropped commits and stashes stay in `git reflog REINS_UNDO_HEAD`.",
  ].join("\n");
  expect(said(await undo({ dryRun: true }))).toContain(expected);
  expect(said(await undo())).toContain(expected);
  expect(sh("tail -n +2 .git/logs/HEAD")).not.toContain("0".repeat(40));
});

describe("a file that a background job writes during a later command", () => {
  const jobThat = (write) => shell(`while :; do ${write}; sleep 0.01; done`, { background: true });

  test.each([
    ["appends", "echo $((++n)) >> watch.txt", undefined],
    ["overwrites", "echo $((++n)) 1<> watch.txt", "first\n"],
  ])("does not make undo keep the command's new files, if the job %s", async (_, write, earlier) => {
    // While the model waits, no command runs, so the job's writes are known to be its own.
    const wait = call("job", { id: 1, wait_s: 0.2 });
    const script = [jobThat(write), shell("echo partial > slow.txt; sleep 0.3"), wait, DONE];
    const { say, work, conversation } = await bench(script, { files: { "watch.txt": "first\n" }, mode: "full" });
    await say("Go.");
    await conversation.jobs.all[0].stop();
    work.write("watch.txt", `${work.text("watch.txt")}last\n`);
    const { left } = await takeBack(conversation);
    const saved = left[0].savedAs && readFileSync(left[0].savedAs, "utf8");
    expect({ left: left.map(({ path }) => path), hasNewFile: work.has("slow.txt"), saved }).toEqual({
      left: ["watch.txt"],
      hasNewFile: false,
      saved: earlier,
    });
  });
});

describe("renames in several commands", () => {
  const LINES = ["mv c.yml c1.yml", "mv c1.yml c2.yml", "mv mods m1", "echo new > m1/a", "mv m1 m2"];
  const FILES = { "c.yml": "c", "mods/a": "old" };

  test("are reported by their net effect, in the preview, the undo and the redo", async () => {
    const { undo, conversation } = await turnOf(LINES, FILES);
    const rows = (report) => undoLines(report, "en").filter((line) => line.startsWith("  "));
    const expected = ["  rename   c2.yml → c.yml *", "  rename   m2/ → mods/ *", "  restore  mods/a *"];
    expect(rows(await undo({ dryRun: true }))).toEqual(expected);
    expect(rows(await undo())).toEqual(expected);
    expect(rows(await putBack(conversation))).toEqual([
      "  rename   c.yml → c2.yml",
      "  rename   mods/ → m2/",
      "  restore  m2/a",
    ]);
  });

  test("can be kept under the names that the files have now", async () => {
    const { undo, work } = await turnOf(LINES, FILES);
    const keep = (await undo({ dryRun: true })).files.map(({ pathNow }) => pathNow);
    expect(keep).toEqual(["c2.yml", "m2/", "m2/a"]);
    const report = await undo({ keep: ["c2.yml", "m2/a"] });
    expect({ isComplete: isComplete(report), texts: ["c2.yml", "mods/a"].map(work.text) }).toEqual({
      isComplete: true,
      texts: ["c", "new\n"],
    });
  });
});

test("undo names the running jobs of the undone turn, and the preview offers to stop them", async () => {
  const job = (line) => shell(line, { background: true });
  const it = await bench([job("sleep 61"), DONE, job("sleep 62"), DONE], { mode: "full" });
  await it.say("First.");
  await it.say("Second.");
  const shown = [];
  const pick = async ({ text, choices }) => {
    shown.push(text);
    return choices.find(({ key }) => key === "s")?.value ?? "both";
  };
  const answers = [async ({ choices }) => choices.at(-1).value, pick, pick];
  await commandsIn(it, { pick: (question) => answers.shift()(question) })("/rewind");
  expect(shown.map((text) => text.match(/sleep \d+/g))).toEqual([["sleep 62"], null]);
  expect(it.conversation.jobs.all.map(({ exit }) => Boolean(exit))).toEqual([false, true]);
});
