import { beforeEach, describe, expect, test } from "vitest";
import { tempFolder } from "../support/folder.ts";
import { bench, gitStateOf, HAS_REFTABLE, REPOSITORY } from "./bench.ts";

/** Branch `side` conflicts with `main` in `a`. Something is staged, and something is stashed. */
function repository(options = "") {
  const it = bench({ a: "1\n", "sub/b": "1\n" });
  it.sh(`${REPOSITORY.replace("-q", `-q ${options}`)}; git switch -qc side; echo side > a; git commit -qam side; git switch -q main
    echo main > a; git commit -qam main; echo stashed > sub/b; git stash -q; git pack-refs --all`);
  return it;
}

test.each([
  "echo 2 > a; git commit -qam second",
  "git commit -q --amend -m other",
  "git branch -D side; git tag v1",
  "git switch -qc feature/x; touch new; git add new; git commit -qm new",
  "git reset -q --hard HEAD~",
  "git stash drop -q",
  "git stash pop -q",
  "git merge side || true",
  "git rebase side || true",
  "git mv a c; git rm -q --cached sub/b",
  "git branch -D side; git stash clear; git reflog expire --expire=now --all; git gc -q --prune=now",
  "rm -r -f .git",
  "mv .git old-git",
])("%j is undone and redone", async (line) => {
  const { sh, command, undo, redo, tree } = repository();
  const before = gitStateOf(sh);
  await command(line);
  const state = () => (/\.git\b/.test(line) ? tree() : gitStateOf(sh));
  const after = state();
  const undone = undo();
  expect({ kept: undone.kept, gitState: gitStateOf(sh) }).toEqual({ kept: [], gitState: before });
  expect({ kept: redo(undone).kept, state: state() }).toEqual({ kept: [], state: after });
});

test("undo removes a repository that the step created, unless the user has used it", async () => {
  const { sh, command, undo, redo, folder } = bench({ a: "1" });
  await command(REPOSITORY);
  sh("touch -d yesterday a; git status");
  const undone = undo();
  expect({ kept: undone.kept, hasGit: folder.has(".git") }).toEqual({ kept: [], hasGit: false });
  redo(undone);
  sh("git tag mine");
  expect({ kept: undo().kept, tags: sh("git tag") }).toEqual({ kept: ["gitChanged .git/"], tags: "mine\n" });
});

test.each([
  ["git status; git fetch -q origin", undefined],
  ["git commit -q --allow-empty -m mine", "gitChanged"],
  ["touch c; git add c", "gitChanged"],
  ["git pack-refs --all", undefined],
  ["git branch mine", "gitBuiltOn"],
  ["git push -q origin main", "gitPushed"],
])("after the user runs %j, undo keeps a commit for the reason %s", async (line, why) => {
  const { sh, command, undo, folder } = repository();
  sh(`git init -q --bare ${tempFolder().root}/r; git remote add origin $_; git push -q origin main`);
  await command("echo 2 > a; git commit -qam second");
  sh(line);
  expect(undo().kept).toEqual(why ? [`${why} .git/`] : []);
  expect({ hasCommit: sh("git log --format=%s").includes("second"), content: folder.text("a") }).toEqual({
    hasCommit: why !== undefined,
    content: "main\n",
  });
});

test("undo keeps a commit that the step pushed, and removes one that it pulled", async () => {
  const pusher = repository();
  const remote = tempFolder().path("r");
  pusher.sh(`git clone -q --bare . ${remote}; git remote add origin ${remote}`);
  const puller = bench();
  puller.sh(`git clone -q ${remote} .`);
  const before = puller.sh("git rev-parse HEAD");
  await pusher.command("echo 2 > a; git commit -qam second; git push -q origin main");
  await puller.command("git pull -q");
  expect({ keptAfterPush: pusher.undo().kept, keptAfterPull: puller.undo().kept }).toEqual({
    keptAfterPush: ["gitPushed .git/"],
    keptAfterPull: [],
  });
  expect(puller.sh("git rev-parse HEAD; git status --short")).toBe(before);
});

test("undo removes a new branch even if git has since packed it", async () => {
  const { sh, command, undo } = repository();
  await command("git branch made");
  sh("git pack-refs --all");
  expect({ kept: undo().kept, branch: sh("git branch --list made") }).toEqual({ kept: [], branch: "" });
});

test("undo does not restore a branch whose commits have since been pruned", async () => {
  const { sh, command, undo } = repository();
  sh("git branch lone $(git commit-tree -m lone HEAD^{tree})");
  await command("git branch -D lone");
  sh("git prune");
  expect({ kept: undo().kept, branch: sh("git branch --list lone") }).toEqual({
    kept: ["gitChanged .git/"],
    branch: "",
  });
});

test("undo keeps a stash if the file content in it cannot be restored", async () => {
  const { sh, command, undo, folder } = bench({ a: "1" });
  sh(REPOSITORY);
  folder.write("a", "uncommitted");
  await command("git stash -q");
  folder.write("a", "mine");
  expect(undo().kept).toEqual(["changedSince a", "mayBeOnlyCopy .git/"]);
  expect(sh("git stash list")).toContain("WIP");
});

test.each([
  ["sub", "echo 2 > b; git commit -qam second", []],
  ["sub", "git switch -q side", ["gitOutside ../.git/"]],
  ["linked", "git reset -q --hard side; git commit -q --allow-empty -m second", []],
])("from the folder %s, %j leaves %j", async (name, line, kept) => {
  const main = repository();
  main.sh("git worktree add -q linked; echo linked > .git/info/exclude");
  const { sh, command, undo } = bench({}, { folder: main.folder, workspace: main.folder.path(name) });
  const before = gitStateOf(sh);
  await command(line);
  expect({ kept: undo().kept, isRestored: gitStateOf(sh) === before }).toEqual({ kept, isRestored: kept.length === 0 });
});

test("undo keeps a commit that was made in another worktree in the meantime", async () => {
  const { sh, command, undo } = repository();
  const linked = tempFolder().path("linked");
  sh(`git worktree add -q ${linked}`);
  await command(`git -C ${linked} commit -q --allow-empty -m theirs`);
  expect({ kept: undo().kept, lastCommit: sh("git log -1 --format=%s linked") }).toEqual({
    kept: ["otherWorktree .git/refs/heads/linked"],
    lastCommit: "theirs\n",
  });
});

test("undo removes a worktree that the step added inside the workspace, and its branch", async () => {
  const { sh, command, undo } = repository();
  const before = sh("git worktree list; git branch");
  await command("git worktree add -q inner");
  expect({ kept: undo().kept, state: sh("git worktree list; git branch") }).toEqual({ kept: [], state: before });
});

test("a submodule's commit is undone", async () => {
  const { sh, command, undo } = repository();
  sh(`git -c protocol.file.allow=always submodule add -q ${repository().folder.root} lib; git commit -qm lib`);
  const before = sh("git -C lib log --oneline; git status --short");
  await command("cd lib; echo 2 > a; git commit -qam inner");
  expect({ kept: undo().kept, gitState: sh("git -C lib log --oneline; git status --short") }).toEqual({
    kept: [],
    gitState: before,
  });
});

test("a commit is undone together with the renaming of its repository's folder", async () => {
  const { sh, command, undo, redo } = bench({ "app/a": "1" });
  sh(`cd app; ${REPOSITORY}`);
  await command("mv app web");
  await command("cd web; echo 2 > a; git commit -qam second");
  const undone = undo();
  expect({ kept: undone.kept, gitState: sh("cd app; git log --format=%s; git status --short") }).toEqual({
    kept: [],
    gitState: "first\n",
  });
  expect({ kept: redo(undone).kept, gitState: sh("cd web; git log -1 --format=%s; git status --short") }).toEqual({
    kept: [],
    gitState: "second\n",
  });
});

describe.each(["", "--object-format=sha256", "--ref-format=reftable"])("in a repository made with %j", (options) => {
  beforeEach(({ skip }) => skip(options.includes("reftable") && !HAS_REFTABLE, "a reftable needs git 2.45 or later"));

  test.each([
    "echo 2 > a; git commit -qam second",
    "git switch -qc made; git commit -q --allow-empty -m made; git tag -a v1 -m v1; git switch -q --detach main",
    "echo 2 > a; git stash -q; git stash drop -q stash@{1}",
    "git cherry-pick side || true",
  ])("%j is undone and redone, and its commits stay in a reflog", async (line) => {
    const { sh, command, undo, redo } = repository(options);
    const before = gitStateOf(sh);
    await command(line);
    const after = gitStateOf(sh);
    const commits = sh("git rev-list --all").trim().split("\n");
    const undone = undo();
    expect({ kept: undone.kept, gitState: gitStateOf(sh) }).toEqual({ kept: [], gitState: before });
    sh("git gc -q --prune=now");
    expect(sh("git rev-list --reflog").split("\n")).toEqual(expect.arrayContaining(commits));
    expect({ kept: redo(undone).kept, gitState: gitStateOf(sh) }).toEqual({ kept: [], gitState: after });
  });

  test("undo keeps a pushed commit", async () => {
    const { sh, command, undo } = repository(options);
    sh(`git init -q --bare ${options} ${tempFolder().root}/r; git remote add origin $_; git push -q origin main`);
    await command("echo 2 > a; git commit -qam second; git push -q origin main");
    expect({ kept: undo().kept, lastCommit: sh("git log -1 --format=%s") }).toEqual({
      kept: ["gitPushed .git/"],
      lastCommit: "second\n",
    });
  });

  test.each(["main", "linked"])("undo in the %s worktree keeps the other worktree's stash and index", async (name) => {
    const main = repository(options);
    const folders = { main: main.folder.root, linked: tempFolder().path("linked") };
    main.sh(`git worktree add -q ${folders.linked}`);
    const other = folders[name === "main" ? "linked" : "main"];
    const { sh, command, undo } = bench({}, { folder: main.folder, workspace: folders[name] });
    await command(
      `git commit -q --allow-empty -m own; cd ${other}; echo mine > a; git stash -q; touch new; git add new`,
    );
    const state = () => sh(`git stash list; git -C ${other} status --short`);
    const before = state();
    expect({ kept: undo().kept, state: state(), lastCommit: sh("git log -1 --format=%s") }).toEqual({
      kept: [],
      state: before,
      lastCommit: "main\n",
    });
  });
});
