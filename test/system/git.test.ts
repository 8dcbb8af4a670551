import { execSync } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { runGit, runGitSync } from "../../src/system/git/git.ts";
import { Processes } from "../../src/system/processes/processes.ts";
import { tempFolder } from "../support/folder.ts";

const COMMIT = "git add -A && git -c user.name=t -c user.email=t@example.invalid commit -qm start";

function repository() {
  const home = tempFolder();
  const work = tempFolder({ "a.txt": "one\n", ".gitattributes": "*.txt filter=x.y diff=x\n" });
  const env = { PATH: process.env.PATH, HOME: home.root, RAN: home.path("ran") };
  const sh = (line) => execSync(line, { cwd: work.root, env, stdio: "pipe" });
  sh(`git init -q && ${COMMIT}`);
  work.write("a.txt", "two\n");
  return { home, work, sh, options: { cwd: work.root, env } };
}

const MARK = `'touch "$RAN"; cat'`;

test.each([
  `git config filter.x.y.clean ${MARK} && git config filter.x.y.required true`,
  `git config filter.x.y.process ${MARK}`,
  `git config -f .git/more filter.x.y.clean ${MARK} && git config include.path more`,
  `git config extensions.worktreeConfig true && git config --worktree filter.x.y.clean ${MARK}`,
  `git config diff.x.textconv ${MARK}`,
  `git config diff.x.command ${MARK}`,
  `git config diff.external ${MARK}`,
  `git config core.fsmonitor ${MARK}`,
  `printf '#!/bin/sh\\ntouch "$RAN"' > .git/hooks/post-index-change && chmod +x .git/hooks/post-index-change`,
  `git init -q sub && cd sub && cp ../a.txt ../.gitattributes . && ${COMMIT} && git -C .. add sub &&
   git config filter.x.y.clean ${MARK} && echo six > a.txt`,
])("git runs no program that the repository names after: %s", async (setup) => {
  const { home, sh, options } = repository();
  sh(setup);
  const processes = new Processes();
  onTestFinished(() => processes.close());
  const status = await runGit(["status", "--short"], { ...options, processes });
  const diff = runGitSync(["diff", "HEAD"], options);
  runGitSync(["update-index", "--refresh"], options);
  expect({ status: String(status.stdout), diff: String(diff.stdout), ran: home.has("ran") }).toEqual({
    status: expect.stringContaining("M a.txt"),
    diff: expect.stringContaining("+two"),
    ran: false,
  });
});

test("a filter from the user's own settings still applies", () => {
  const { sh, options } = repository();
  sh("git config --global filter.x.y.clean 'tr a-z A-Z' && git config filter.other.clean cat");
  expect(String(runGitSync(["diff"], options).stdout)).toContain("+TWO");
});

test("a failure gives git's own message", () => {
  expect(runGitSync(["rev-parse", "--verify", "nothing"], repository().options)).toMatchObject({
    ok: false,
    error: "fatal: Needed a single revision",
  });
});
