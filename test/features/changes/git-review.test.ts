import { expect, test } from "vitest";
import { listChanges } from "../../../src/features/changes/actions.ts";
import { open } from "../../frontends/tui/screen.ts";
import { bench, textOf, together, write } from "../../support/bench.ts";
import { DONE, shell } from "../../support/endpoint.ts";
import { commandsIn, INIT_REPOSITORY, shIn } from "../../support/session.ts";

async function repository(setUp, script = () => DONE) {
  const it = await bench(script, { mode: "full", files: { "a.txt": "one\n", "b.txt": "bee\n" } });
  const sh = shIn(it.work);
  sh(`${INIT_REPOSITORY}; ${setUp}`);
  return { ...it, sh, run: commandsIn(it) };
}

const commit = (name) => `echo ${name}-LINE > ${name}.txt; git add -A; git commit -qm ${name}`;

test("/diff uncommitted shows staged, unstaged and new files, and /diff BRANCH adds the commits", async () => {
  const { run } = await repository(
    `git checkout -qb Topic; ${commit("MINE")}; echo two >> a.txt; git mv b.txt c.txt; echo NEW > 新.txt; echo A=HIDDEN > .env`,
  );
  const uncommitted = await run("/diff Uncommitted");
  expect(uncommitted).toMatch(/may contain secrets.*\+two.*Renamed from b.txt.*新.txt.*\+NEW/s);
  expect(uncommitted).not.toMatch(/MINE|HIDDEN/);
  expect(await run("/diff main")).toMatch(/\+MINE-LINE.*\+two/s);
  await expect(run("/diff mian")).rejects.toThrow("no branch or commit named mian");
});

test.each([
  ["its upstream", "git config branch.main.remote up; git config branch.main.merge refs/heads/main"],
  ["a remote's branch of that name", ":"],
  ["the remote's branch, if there is no local one", "git branch -D main"],
])("a branch that is behind is replaced by %s", async (_, more) => {
  const { run, endpoint, warnings } = await repository(
    `git remote add up ../nowhere; git checkout -qb topic; ${commit("THEIRS")}; git update-ref refs/remotes/up/main HEAD; ${commit("MINE")}; ${more}`,
  );
  const shown = await run("/diff main");
  await run("/review main");
  for (const text of [shown, textOf(endpoint.last) + warnings]) {
    expect(text).toMatch(/MINE-LINE.*up\/main/s);
    expect(text).not.toContain("THEIRS-LINE");
  }
});

test("a hunk of the user's own can be reverted and put back, but not one of another branch", async () => {
  const { conversation, work, run } = await repository(
    `git checkout -qb ahead; ${commit("AHEAD")}; git checkout -q main; git config core.autocrlf true; printf 'one\\r\\ntwo\\r\\n' > a.txt`,
  );
  const firstHunk = async (branch) => (await listChanges(conversation, { branch })).files[0].compare().hunks[0];
  const putBack = await (await firstHunk("")).revert();
  expect(work.text("a.txt")).toBe("one\r\n");
  await putBack();
  expect(work.text("a.txt")).toBe("one\r\ntwo\r\n");
  await (await firstHunk("")).revert();
  await run("/undo");
  expect(work.text("a.txt")).toBe("one\r\ntwo\r\n");
  await expect((await firstHunk("ahead")).revert()).rejects.toThrow("not checked out");
});

test("a hunk is reverted while a command runs, and the model hears of it after the results", async () => {
  const waits = shell("touch begun; until [ ! -e new.txt ]; do sleep 0.05; done; echo SAW-IT");
  const it = await repository(":", [together(write("new.txt", "x\n"), waits, shell("echo LAST")), DONE]);
  const turn = it.say();
  await expect.poll(() => it.work.has("begun"), { timeout: 20_000 }).toBe(true);
  await (await listChanges(it.conversation, "all")).files[0].compare().hunks[0].revert();
  await turn;
  expect(textOf(it.endpoint.last)).toMatch(/SAW-IT\nLAST\n.*has reverted this change to new.txt/s);
  await it.run("/undo");
  expect(it.sh("git status --porcelain")).toBe("");
});

test("the status line follows the branch on a narrow screen", async () => {
  const { ui, work } = await open([], { columns: 80, rows: 24 });
  shIn(work)(`${INIT_REPOSITORY}; git checkout -qb 功能`);
  await expect.poll(() => ui.press("a").then(() => ui.text), { timeout: 20_000 }).toContain("(功能)");
});
