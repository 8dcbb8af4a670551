import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { putBack, takeBack } from "../../../src/features/undo/actions.ts";
import { isComplete, needsPreview, undoLines } from "../../../src/features/undo/report.ts";
import { overwrittenKeyOf } from "../../../src/snapshots/restore/versions.ts";
import { keepOpen } from "../../snapshots/bench.ts";
import { bench, textOf } from "../../support/bench.ts";
import { DONE, shell } from "../../support/endpoint.ts";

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
