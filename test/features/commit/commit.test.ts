import { expect, test } from "vitest";
import { putBack, takeBack } from "../../../src/features/undo/actions.ts";
import { bench, textOf, together, write } from "../../support/bench.ts";
import { call, DONE, shell } from "../../support/endpoint.ts";
import { sandboxStarts } from "../../support/sandbox.ts";
import { commandsIn, INIT_REPOSITORY, shIn } from "../../support/session.ts";
import { eventually } from "../../tools/bench.ts";

const LIST = "one\ntwo\nthree\nfour\nfive\n";
const edit = (path, from, to) => call("edit_file", { path, old_text: from, new_text: to });
const SECOND = edit("list.txt", "two", "SECOND");

async function repository(script, { setUp = "", mode = "full", files = {} } = {}) {
  const it = await bench(script, { mode, files: { "list.txt": LIST, "other.txt": "x\n", ...files } });
  const sh = shIn(it.work);
  sh(`${INIT_REPOSITORY}; ${setUp}`);
  await it.say();
  return { ...it, sh, run: commandsIn(it) };
}

test("the user's staged and unstaged lines stay as they are, and undo takes back only the commit", async () => {
  const setUp = "sed -i s/three/STAGED/ list.txt; echo y > other.txt; git add -A; sed -i s/one/DRAFT/ list.txt";
  const { sh, run, work } = await repository([together(SECOND, write("新 file.txt", "new\n")), DONE], { setUp });
  const state = () => sh("git rev-parse HEAD; git status --porcelain; git diff; git diff --cached");
  const before = state();
  expect(await run('/commit "Rename $(it)"')).toMatch(/2 files changed.*\/undo/s);
  expect({
    message: sh("git log -1 --format=%s"),
    committed: sh("git show HEAD:list.txt 'HEAD:新 file.txt' HEAD:other.txt"),
    staged: sh("git show :list.txt :other.txt"),
    disk: work.text("list.txt"),
    leftovers: sh("ls .git | grep reins || :"),
  }).toEqual({
    message: "Rename $(it)\n",
    committed: "one\nSECOND\nthree\nfour\nfive\nnew\nx\n",
    staged: "one\nSECOND\nSTAGED\nfour\nfive\ny\n",
    disk: "DRAFT\nSECOND\nSTAGED\nfour\nfive\n",
    leftovers: "",
  });
  await expect(run("/commit Again")).rejects.toThrow("no uncommitted changes");
  expect(await run("/undo")).toMatch(/git's state restored, and your files as they are.*drop commit/s);
  expect(state()).toBe(before);
});

test("renames, removals, modes, links and binary files are committed, and ignored and secret files are not", async () => {
  const line =
    "mv list.txt moved.txt; rm other.txt; chmod +x run.sh; ln -s run.sh link; printf '\\0\\1' > blob; echo a > a.log; echo A=1 > .env";
  const files = { "run.sh": "true\n", ".gitignore": "*.log\n" };
  const { sh, run } = await repository([shell(line), DONE], { files, setUp: "echo DRAFT >> list.txt" });
  expect(await run("/commit Tidy")).toMatch(/^(?=.*ignores them: a.log)(?=.*secrets: .env)/s);
  expect(sh("git status --porcelain; git show HEAD:moved.txt")).toBe(` M moved.txt\n?? .env\n${LIST}`);
});

test("a file that the user kept in an undo stays theirs in later undos, diffs and commits", async () => {
  const it = await repository([shell("echo own >> list.txt; echo saved >> other.txt"), DONE]);
  const { conversation, sh, run, work } = it;
  await takeBack(conversation, { keep: ["other.txt"] });
  await putBack(conversation);
  expect((await takeBack(conversation)).left).toEqual([expect.objectContaining({ path: "other.txt", why: "chosen" })]);
  await putBack(conversation);
  expect(await run("/diff")).toMatch(/^--- list.txt(?!.*--- other).*you kept.*other.txt/s);
  expect(await run("/commit Own")).toMatch(/Left out.*kept by you in an undo: other.txt/);
  expect(sh("git status --porcelain")).toBe(" M other.txt\n");

  await takeBack(conversation, { from: conversation.turns()[0].seq, keep: [] });
  expect(work.text("other.txt")).toBe("x\n");
});

test.each([
  [
    "during the turn",
    [shell("n=$(wc -l < watch.txt); while [ $(wc -l < watch.txt) = $n ]; do sleep 0.02; done")],
    "true",
  ],
  ["only after the turn", [], "[ -e $HOME/go ]"],
])("a file that a job writes %s is committed whole or not at all", async (_, steps, condition) => {
  const command = `echo 0 > watch.txt; echo started; while sleep 0.02; do ${condition} && echo 1 >> watch.txt; done`;
  const job = call("run_command", { command, background: true });
  const it = await repository([job, SECOND, ...steps, DONE]);
  const { sh, run, work, home, conversation } = it;
  home.write("go", "");
  const atEnd = work.text("watch.txt");
  await eventually(() => expect(work.text("watch.txt")).not.toBe(atEnd));
  await Promise.all(conversation.jobs.all.map((each) => each.stop()));
  expect(await run("/diff")).toMatch(/only if you choose to: watch.txt/);
  expect(await run("/commit Own")).toMatch(/Left out.*background command.*watch.txt/);
  expect(sh("git status --porcelain")).toBe("?? watch.txt\n");

  await commandsIn(it, { pick: async () => "commitWhole", ask: async () => "Whole" })("/commit");
  expect(sh("git status --porcelain")).toBe("");
});

test("a kept edit is not committed after the file was renamed", async () => {
  const script = [shell("echo saved >> other.txt"), shell("mv other.txt new.txt"), SECOND, DONE];
  const { conversation, sh, run } = await repository(script);
  await takeBack(conversation, { keep: ["new.txt"] });
  await putBack(conversation);
  expect(await run("/commit Own")).toMatch(/kept by you in an undo: new.txt/);
  expect({ committed: sh("git show HEAD").includes("saved"), onDisk: sh("cat new.txt") }).toEqual({
    committed: false,
    onDisk: "x\nsaved\n",
  });
});

test("a second commit holds only what came after the first", async () => {
  const script = [
    together(SECOND, write("gone.txt", "x\n")),
    DONE,
    shell("sed -i s/SECOND/2/ list.txt; rm gone.txt"),
    DONE,
  ];
  const { sh, run, say } = await repository(script, { setUp: "sed -i s/one/DRAFT/ list.txt" });
  await run("/commit First");
  await say();
  await run("/commit Second");
  expect(sh("git show HEAD:list.txt; git status --porcelain")).toBe(`${LIST.replace("two", "2")} M list.txt\n`);
});

test("line endings and filters are converted as by git add", async () => {
  const setUp = `git config core.autocrlf true; git config filter.rot.clean 'tr a-z b-za'; git config filter.rot.smudge 'tr b-za a-z'
    echo '*.key2 filter=rot' > .git/info/attributes; rm list.txt; git checkout -q list.txt; printf 'DRAFT\\r\\n' >> list.txt`;
  const { sh, run } = await repository([together(SECOND, write("a.key2", "abc\n")), DONE], { setUp });
  await run("/commit Convert");
  expect(sh("git cat-file blob HEAD:list.txt; git cat-file blob HEAD:a.key2")).toBe(
    `${LIST.replace("two", "SECOND")}bcd\n`,
  );
});

test("a hook that fails stops the commit, and the model learns why", async () => {
  const setUp =
    "printf '#!/bin/sh\\ngit diff --cached --name-only; echo LINT-FAILED; exit 1' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit";
  const { sh, run, say, endpoint } = await repository([SECOND, DONE, DONE], { setUp });
  await expect(run("/commit Try")).rejects.toThrow(/list.txt\nLINT-FAILED.*Nothing was committed/s);
  expect(sh("git rev-list --count HEAD; git status --porcelain")).toBe("1\n M list.txt\n");
  await say();
  expect(textOf(endpoint.last)).toContain("LINT-FAILED");
});

test.runIf(sandboxStarts)("in auto mode, the hooks run in the sandbox", async () => {
  const setUp = `printf '#!/bin/sh\\necho HOOK-RAN; touch "%s/escaped"; true' "$HOME" > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`;
  const { run, home } = await repository([SECOND, DONE], { setUp, mode: "auto" });
  expect(await run("/commit Inside")).toMatch(/HOOK-RAN.*Committed/s);
  expect(home.has("escaped")).toBe(false);
});

test("a change to the user's uncommitted line is refused, or committed whole if they choose so", async () => {
  const script = [
    edit("list.txt", "DRAFT", "BETTER"),
    DONE,
    { text: "```\nfeat: better\n```", usage: { prompt_tokens: 9, completion_tokens: 2 } },
  ];
  const it = await repository(script, { setUp: "echo DRAFT >> list.txt" });
  await expect(it.run("/commit Mine")).rejects.toThrow(/cannot be committed alone: list.txt/);
  await commandsIn(it, { pick: async () => "commitWhole", ask: async ({ initial }) => `${initial} list` })("/commit");
  expect(textOf(it.endpoint.last)).toMatch(/feat: start.*\+BETTER/s);
  expect(it.sh("git log -1 --format=%s; git status --porcelain")).toBe("feat: better list\n");
  expect(it.all("aside")).toHaveLength(1);
});

test("the first commit of a repository works, and one during a merge is refused", async () => {
  const { sh, run } = await repository([write("a.txt", "a\n"), DONE], { setUp: "git update-ref -d HEAD" });
  sh("touch .git/MERGE_HEAD");
  await expect(run("/commit First")).rejects.toThrow("merge is under way");
  sh("rm .git/MERGE_HEAD");
  await run("/commit First");
  expect(sh("git ls-tree --name-only HEAD; git status --porcelain")).toBe("a.txt\nA  list.txt\nA  other.txt\n");
});
