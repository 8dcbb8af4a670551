import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { bench, together, write } from "../../support/bench.ts";
import { DONE, shell } from "../../support/endpoint.ts";
import { sandboxStarts } from "../../support/sandbox.ts";
import { commandsIn } from "../../support/session.ts";

const RUN_ALL = "sh all.sh";
const FILES = {
  "all.sh": '[ $# != 0 ] || set -- tests/*.sh; for t; do sh "$t" || exit 1; done\n',
  "code.txt": "old kept\n",
  "tests/kept.sh": "grep -q kept code.txt\n",
};
const NEW_TEST = write("tests/new.sh", "grep -q new code.txt\n");
const overwrite = (path, text) => shell(`echo '${text}' > ${path}`);

async function conversationWith(steps, files = FILES) {
  const it = await bench([together(...steps), DONE], { mode: "full", files });
  await it.say();
  const run = commandsIn(it);
  const prove = async (command = RUN_ALL) => {
    await run(`/prove ${command}`).catch((error) => expect(it.all("proof"), error.stack).not.toEqual([]));
    const { runs, verdict } = it.all("proof").at(-1);
    return `${verdict}: ${Object.values(runs).join(" ")}`;
  };
  return { ...it, run, prove };
}

const fix = overwrite("code.txt", "new kept");
const withFailure = { ...FILES, "tests/bad.sh": "false\n" };

test.each([
  ["a fix with its test", [fix, NEW_TEST], FILES, "proven: passed failed passed"],
  ["a test that needs no fix", [fix, write("tests/new.sh", "true\n")], FILES, "passesOnOldCode: passed passed passed"],
  [
    "a fix for an old test",
    [fix],
    { ...FILES, "tests/old.sh": "grep -q new code.txt\n" },
    "proven: passed failed passed",
  ],
  [
    "a weakened test",
    [overwrite("code.txt", "new"), NEW_TEST, shell("rm tests/kept.sh")],
    FILES,
    "breaksOldTests: passed failed failed",
  ],
  ["a new failure", [overwrite("code.txt", "new")], FILES, "failsNow: failed passed failed"],
  ["a failure from before", [fix, NEW_TEST], withFailure, "failedBefore: failed failed failed"],
  [
    "the first test",
    [fix, NEW_TEST],
    { "all.sh": FILES["all.sh"], "code.txt": "old\n" },
    "provenWithoutOldTests: passed failed none",
  ],
])("%s", async (_, steps, files, expected) => {
  expect(await (await conversationWith(steps, files)).prove()).toBe(expected);
});

test("a command that names a new test file is run on the old tests without it", async () => {
  const { prove } = await conversationWith([fix, NEW_TEST]);
  expect(await prove(`${RUN_ALL} tests/new.sh tests/kept.sh`)).toBe("proven: passed failed passed");
  expect(await prove(`${RUN_ALL} tests/new.sh`)).toBe("provenWithoutOldTests: passed failed none");
});

test("what a run writes reaches neither the next run nor the workspace, and no copy stays", async () => {
  const { prove, work, home } = await conversationWith([fix, NEW_TEST]);
  expect(await prove(`mkdir once && ${RUN_ALL} && echo new >> code.txt`)).toBe("proven: passed failed passed");
  expect({ made: work.has("once"), code: work.text("code.txt") }).toEqual({ made: false, code: "new kept\n" });
  expect(readdirSync(home.path(".reins/copies"), { recursive: true })).toHaveLength(1);
});

test.runIf(sandboxStarts)("the command runs in the sandbox, and sees the copy at the workspace's path", async () => {
  const { prove, work, home } = await conversationWith([fix, NEW_TEST]);
  expect(await prove(`touch ${home.path("escaped")}; grep -q new ${work.path("code.txt")}`)).toMatch(/passed failed/);
  expect(home.has("escaped")).toBe(false);
});

test("the last check is the default, and the result is in the receipt until a file changes", async () => {
  const files = { ...FILES, "package.json": JSON.stringify({ scripts: { test: RUN_ALL } }) };
  const { run, work } = await conversationWith([fix, NEW_TEST, shell("npm test | tail -1")], files);
  expect(await run("/prove")).toMatch(/Proof with npm test\n✓.*\n✓ New tests on the old code \(should fail\): failed/);
  expect(await run("/receipt")).toMatch(/Proof.*npm test.*fail without the change/);
  work.write("code.txt", "edited\n");
  expect(await run("/receipt")).toMatch(/Proof.*out of date/);
});
