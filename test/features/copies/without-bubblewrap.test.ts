import { homedir } from "node:os";
import { describe, expect, test } from "vitest";
import { namesOrigin } from "../../../src/util/copy-paths.ts";
import { DONE, serve, shell } from "../../support/endpoint.ts";
import { tempFolder } from "../../support/folder.ts";
import { place } from "../../support/program.ts";

async function project(steps, files = { "a.txt": "a" }) {
  const script = [];
  const endpoint = await serve((_, n) => script[n] ?? DONE);
  const here = place(endpoint, files);
  script.push(...steps(here.work.root).map((line) => shell(line)));
  const programs = tempFolder();
  programs.write("bwrap", "#!/bin/sh\nexit 1\n", 0o755);
  const run = (args, env = {}) => here.run(args, { env: { PATH: `${programs.root}:${process.env.PATH}`, ...env } });
  return { work: here.work, endpoint, run, task: (...more) => run(["-p", "--mode", "full", ...more, "Go."]) };
}

describe.skipIf(process.platform === "win32")("without bubblewrap", () => {
  test("a command in a copy cannot change the original by its full path", async () => {
    const { work, task, endpoint } = await project((root) => [`cd "${root}" && echo changed > a.txt`]);
    await task("--worktree", "fix");
    expect(work.text("a.txt")).toBe("a");
    expect(endpoint.last.raw).toContain("Use a relative path");
  });

  const files = { "sum.js": "module.exports = 1;\n", "test/a.sh": "true\n" };
  const expects = (n) => `echo 'node -e "process.exit(require(\\"sum\\") - ${n})"' > test/a.sh`;

  test("prove gives no verdict if the tests load the original's code", async () => {
    const { work, task, run } = await project(() => [`echo 'module.exports = 2;' > sum.js`, expects(2)], files);
    await task();
    const prove = async (env) => JSON.parse((await run(["prove", "--json", "sh test/a.sh"], env)).stdout).verdict;
    expect(await prove({ NODE_PATH: work.root })).toBe("unknown");
    expect(await prove({ NODE_PATH: "." })).toBe("proven");
    expect((await run(["prove", `sh ${work.root}/test/a.sh`])).stderr).toContain("Use a relative path");
  });

  test("prove still finds a test that passes on the old code", async () => {
    const { task, run } = await project(() => ["echo // more >> sum.js", expects(1)], files);
    await task();
    expect((await run(["prove", "--json", "sh test/a.sh"], { NODE_PATH: "." })).stdout).toContain("passesOnOldCode");
  });

  test("bisect blames no step if the tests load the original's code", async () => {
    const { work, task, run } = await project(() => [expects(1), `echo 'module.exports = 2;' > sum.js`], files);
    await task();
    const { code, stderr } = await run(["bisect", "sh test/a.sh"], { NODE_PATH: work.root });
    expect([code, stderr]).toEqual([1, expect.stringContaining("say nothing about earlier states")]);
    expect((await run(["bisect", "sh test/a.sh"], { NODE_PATH: "." })).stdout).toContain("after step 2");
  });

  test.each([
    ["rm ~/my\\ app/a", true],
    ['cd "$HOME/my app"; make', true],
    [`make -C'${homedir()}/my app'`, true],
    [`rm '${homedir()}/my app-2/a'`, false],
    [`rm '/backup${homedir()}/my app/a'`, false],
    ["rm ~/'my app'/.home/fix/a", false],
  ])("whether %j names the original: %s", (line, expected) => {
    const originTop = `${homedir()}/my app`;
    expect(namesOrigin(line, { name: "fix", originTop, top: `${originTop}/.home/fix` })).toBe(expected);
  });
});
