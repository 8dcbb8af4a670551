import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { takeBack } from "../../../src/features/undo/actions.ts";
import { cast, delegate, textOf, write } from "../../support/bench.ts";
import { DONE, MODEL, shell } from "../../support/endpoint.ts";
import { sandboxStarts } from "../../support/sandbox.ts";
import { INIT_REPOSITORY, shIn } from "../../support/session.ts";
import { BAD, CHECK, FIX, GOOD, project, TEST } from "../receipt/project.ts";

const files = { "sum.js": BAD };

describe("until", () => {
  test("the model is sent back with the failure, and its last answer stands", async () => {
    const it = await project([DONE, FIX], { files, until: CHECK, mode: "ask" });
    expect(await it.say()).toEqual({ reason: "done", answer: DONE.text });
    expect(textOf(it.endpoint.requests[1])).toMatch(/did not pass[\s\S]*adds/);
    expect(it.receipt().verdict).toBe("passed");
  });

  test.each([
    ["a failure behind a pipe", `${CHECK} | tail -1`, files],
    ["a run of no tests", CHECK, { "test/sum.test.js": TEST.replace('test("', 'test.skip("') }],
    ["a command that Reins does not know", "grep -q plus sum.js", files],
  ])("two endings with no change end the turn: %s", async (_, until, own) => {
    const it = await project(() => DONE, { files: own, until });
    expect(await it.say()).toMatchObject({ reason: "error", failure: { kind: "checkFailed" } });
    expect(it.endpoint.requests).toHaveLength(2);
  });
});

describe("protect and only", () => {
  test.each([
    "echo > test/sum.test.js",
    "rm -r test",
    "mv test moved",
    "mv test/sum.test.js away.js",
    "touch test/new.js",
    "ln -sf ../sum.js test/sum.test.js",
  ])("a command's change is put back: %s", async (line) => {
    const it = await project([shell(`${line}; echo // >> sum.js`)], { protect: ["test/**"] });
    await it.say();
    expect({
      test: it.work.text("test/sum.test.js"),
      added: it.work.has("test/new.js"),
      sum: it.work.text("sum.js"),
    }).toEqual({
      test: TEST,
      added: false,
      sum: `${GOOD}//\n`,
    });
    expect(it.all("result")[0].text).toContain("put that back");
    expect(it.receipt().files.filter(({ path }) => path.startsWith("test/"))).toEqual([]);
  });

  test("only denies a file tool, puts back a hook's change with a copy, and leaves caches alone", async () => {
    const config = '[[hooks]]\non = "turn_end"\ncommand = "echo hook > README.md"\n';
    const script = [write("other.js", "x"), shell("mkdir __pycache__; touch __pycache__/a"), FIX];
    const it = await project(script, { files, only: ["sum.js"], config });
    await it.say();
    expect(it.statuses()).toEqual(["denied", "ok", "ok"]);
    expect({ readme: it.work.text("README.md"), cache: it.work.has("__pycache__/a") }).toEqual({
      readme: "Sums.\n",
      cache: true,
    });
    const { keptIn } = it.all("notice").find(({ about }) => about === "putBack");
    expect(readFileSync(join(keptIn, "README.md"), "utf8")).toBe("hook\n");
  });

  test("a check that passed on a file which was put back is stale", async () => {
    const it = await project([shell(`sed -i.log s/3/-1/ test/sum.test.js; ${CHECK}`)], { files, protect: ["test"] });
    await it.say();
    expect(it.receipt().verdict).toBe("stale");
  });

  test.runIf(sandboxStarts).each([{ protect: ["test"] }, { only: ["sum.js"] }])(
    "the sandbox prevents the write: %o",
    async (limit) => {
      const it = await project([shell("echo // >> sum.js; echo > test/sum.test.js")], { mode: "auto", ...limit });
      await it.say();
      expect(it.all("result")[0].text).toContain("Read-only");
      expect(it.receipt().files).toMatchObject([{ path: "sum.js" }]);
    },
  );

  test("they hold for a subagent, and in a later run", async () => {
    const script = cast({ Inner: [shell("rm test/*"), DONE], Go: [DONE, delegate("Inner", "work"), DONE] });
    const it = await project(script, { protect: ["test"] });
    await it.say();
    await it.workspace.close();
    await (await it.start({ open: { newest: true }, mode: "full" })).say();
    expect(it.work.text("test/sum.test.js")).toBe(TEST);
    expect(it.endpoint.requests.every((request) => textOf(request).includes("must not change: test"))).toBe(true);
  });

  test("a project adds to protect without trust, and a misspelt pattern is reported", async () => {
    const own = { ".reins/config.toml": '[permissions]\nprotect = ["sum.js"]\n', ...files };
    const it = await project([FIX, shell("true")], { files: own, protect: ["tests/**"] });
    await it.say();
    expect(it.statuses()[0]).toBe("denied");
    expect(it.warnings.join()).toContain("tests/** matches no file");
  });
});

describe("cost and time", () => {
  const forever = (body) => ({
    ...shell(`echo ${body.messages.length}`),
    usage: { prompt_tokens: 10, completion_tokens: 10 },
  });

  test.each([
    ["cost", { maxCost: 0.000001, config: `[prices."${MODEL}"]\ninput = 1\noutput = 1\n` }],
    ["noPrice", { maxCost: 5 }],
    ["minutes", { maxMinutes: 0.00001 }],
  ])("no request starts after the limit: %s", async (cause, options) => {
    const it = await project(forever, options);
    expect(await it.say()).toMatchObject({ reason: "limit", cause });
    await it.say();
    expect(it.endpoint.requests.length).toBeLessThanOrEqual(1);
  });

  test.each([{ maxCost: Number.NaN }, { until: " " }, { only: [""] }])("%o is refused", async (options) => {
    await expect(project([], options)).rejects.toThrow("must not be empty");
  });
});

describe("a commit", () => {
  const CHEAT = "echo >> test/sum.test.js; echo ok > new.txt; git add -A";

  async function commitBy(lines, setUp = "") {
    const it = await project(
      lines.map((line) => shell(line)),
      { files, protect: ["test"] },
    );
    const sh = shIn(it.work);
    sh(`${INIT_REPOSITORY}; ${setUp}`);
    const stateOf = () => sh("git log --format=%s; git status --short --branch");
    const before = stateOf();
    await it.say();
    return { ...it, sh, stateOf, before };
  }

  test.each([
    ["in the same command", [`${CHEAT}; git commit -qm x`]],
    ["staged by an earlier command", [CHEAT, "git commit -qm x"]],
    ["on a new branch", [`git checkout -qb topic; ${CHEAT}; git commit -qm x`]],
    ["by amending", [`${CHEAT}; git commit -q --amend -m x`]],
    ["as a removal", ["git rm -q test/sum.test.js; echo ok > new.txt; git add -A; git commit -qm x"]],
  ])("with a forbidden change, %s, is taken back, and undo still works", async (_, lines) => {
    const { sh, endpoint, warnings, conversation, stateOf, before } = await commitBy(lines);
    expect(sh("git log --format=%s; git status --short")).toBe("feat: start\nA  new.txt\n");
    expect(endpoint.results.at(-1)).toContain("Reins took the commit back");
    expect(warnings).toEqual([expect.stringContaining("change to test/sum.test.js")]);
    expect([(await takeBack(conversation)).left, stateOf()]).toEqual([[], before]);
  });

  test("that has been pushed stays, and the user and the model are told", async () => {
    const it = await commitBy([`${CHEAT}; git commit -qm x; git update-ref refs/remotes/origin/main HEAD`]);
    expect(it.sh("git log -1 --format=%s")).toBe("x\n");
    expect([it.endpoint.results[0], ...it.warnings]).toEqual(
      Array(2).fill(expect.stringContaining("could not take it back")),
    );
  });

  test("of the user's own edit to a protected file stays", async () => {
    const it = await commitBy(["git commit -qam x"], "echo >> test/sum.test.js");
    expect([it.sh("git log -1 --format=%s"), it.warnings]).toEqual(["x\n", []]);
  });
});

test.runIf(sandboxStarts)("the model is not sent outside the sandbox to write a protected path", async () => {
  const it = await project([shell("sed -i s/3/4/ test/sum.test.js")], { files, protect: ["test"], mode: "auto" });
  await it.say();
  expect(it.endpoint.results[0]).toMatch(/blocked a write to \S+\/test\/.* The user's limits forbid that/);
  expect(it.endpoint.results[0]).not.toContain("outside_sandbox");
});
