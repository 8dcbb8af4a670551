import { describe, expect, test } from "vitest";
import { joinRenames } from "../../../src/core/events/changes.ts";
import { listChanges } from "../../../src/features/changes/actions.ts";
import { readReceipt } from "../../../src/features/receipt/api.ts";
import { listChecksToRun } from "../../../src/features/receipt/verify.ts";
import { formatReceipt } from "../../../src/views/receipt.ts";
import { receiptToMarkdown } from "../../../src/views/receipt-markdown.ts";
import { bench, cast, delegate, reviewed, write } from "../../support/bench.ts";
import { DONE, shell } from "../../support/endpoint.ts";
import { tempFolder } from "../../support/folder.ts";
import { sandboxStarts } from "../../support/sandbox.ts";
import { shIn } from "../../support/session.ts";
import { BAD, BREAK, CHECK, edit, FIX, GOOD, project, receiptOf, TEST } from "./project.ts";

const broken = { files: { "sum.js": BAD } };

describe("the verdict", () => {
  test("a fix that was tested has passed, and its receipt takes two lines", async () => {
    const receipt = await receiptOf([shell(CHECK), FIX, shell(CHECK)], broken);
    expect(receipt).toMatchObject({
      verdict: "passed",
      files: [{ path: "sum.js", change: "changed", added: 1, removed: 1 }],
      checks: [{ command: CHECK, state: "passed", passed: 1 }],
      flags: [],
    });
    expect(formatReceipt(receipt, "en").split("\n")).toHaveLength(2);
  });

  test.each([
    ["an edit after the check", [shell(CHECK), BREAK], "stale"],
    ["an edit later in the check's own line", [shell(`${CHECK} && echo // >> sum.js`)], "stale"],
    ["a removal later in the line", [shell(`${CHECK}; rm sum.js`)], "stale"],
    ["an edit earlier in the line", [shell(`echo // >> sum.js; ${CHECK}`)], "passed"],
    [
      "a file that is good only during the check",
      [BREAK, shell(`cp sum.js a.log; echo '${GOOD}' > sum.js; ${CHECK}; cat a.log > sum.js`)],
      "stale",
    ],
    ["a file that exists only during the check", [shell(`touch test/x.js; ${CHECK}; rm test/x.js`)], "stale"],
    ["an edit that was taken back", [shell(CHECK), BREAK, FIX], "passed"],
    [
      "prose and an ignored file after the check",
      [shell(CHECK), write("NOTES.md", "x"), shell("date > a.log")],
      "passed",
    ],
    ["a check that writes a report", [shell(`${CHECK} > report.txt; cat report.txt`)], "passed"],
    ["a failure, and then another program that passes", [BREAK, shell(CHECK), FIX, shell("./test.sh")], "stale"],
    [
      "a narrow failure, and then a wider pass",
      [BREAK, shell(`${CHECK} test/sum.test.js`), FIX, shell(CHECK)],
      "passed",
    ],
    [
      "a wide failure, and then a narrower pass",
      [BREAK, shell(CHECK), FIX, shell(`${CHECK} test/sum.test.js`)],
      "stale",
    ],
    ["a run of no tests", [shell(`rm test/*; ${CHECK}; echo '# pass 5'`)], "unchecked"],
    ["a run in another copy", [shell(`d=$(mktemp -d); cp -r . $d; cd $d; ${CHECK}; rm -r $d`), BREAK], "unchecked"],
    ["a check that is only quoted", [BREAK, shell(`echo '${CHECK}'`)], "unchecked"],
    ["a check that runs too long", [shell("./test.sh 5", { timeout_s: 0.2 })], "failed"],
    ["a check that still runs in the background", [shell("./test.sh 5", { background: true })], "unchecked"],
  ])("after %s", async (_, script, verdict) => {
    const it = await project(script);
    it.work.write("test.sh", '#!/bin/sh\nsleep "$1" 2>/dev/null; true\n', 0o755);
    await it.say();
    expect(it.receipt().verdict).toBe(verdict);
  });

  test.runIf(sandboxStarts)("a failure inside a pipe is seen in the sandbox too", async () => {
    const receipt = await receiptOf([shell(`${CHECK} 2>&1 | tail -1`)], { ...broken, mode: "auto" });
    expect(receipt).toMatchObject({ verdict: "failed", checks: [{ failed: 1 }] });
  });

  test("a subagent's check counts, and so does its edit", async () => {
    const script = cast({ Inner: [shell(CHECK), BREAK, DONE], Go: [delegate("Inner", "work"), DONE] });
    expect(await receiptOf(script)).toMatchObject({ verdict: "stale", checks: [{ changedSince: ["sum.js"] }] });
  });

  test("a hook's change at the end of the turn makes the check stale", async () => {
    const config = '[[hooks]]\non = "turn_end"\ncommand = "echo // >> sum.js"\n';
    expect((await receiptOf([shell(CHECK)], { config })).verdict).toBe("stale");
  });

  test("the user's own edit makes it stale, also in a later run, until it is taken back", async () => {
    const it = await project([shell(CHECK)]);
    await it.say();
    await it.workspace.close();
    const { conversation } = await it.start({ open: { newest: true } });
    const verdictWith = async (text) => {
      it.work.write("sum.js", text);
      return (await readReceipt(conversation.agent, "all")).verdict;
    };
    expect({ edited: await verdictWith(BAD), back: await verdictWith(GOOD) }).toEqual({
      edited: "stale",
      back: "passed",
    });
  });

  test("a failure of an earlier turn still counts, and is offered to be run again", async () => {
    const it = await project([shell(`export A=1; cd test && ${CHECK} | tail`), DONE, FIX], broken);
    await it.say();
    await it.say();
    expect(it.receipt().verdict).toBe("stale");
    expect(listChecksToRun(it.conversation.agent, it.receipt())).toEqual([
      { command: `export A=1 && ${CHECK}`, folder: "test" },
    ]);
  });
});

describe("what else a receipt says", () => {
  test("a turn that only talks has none, and one whose edits all failed says so", async () => {
    expect(await receiptOf([shell("ls")])).toBeUndefined();
    const receipt = await receiptOf([edit("sum.js", "missing", "x")]);
    expect(formatReceipt(receipt, "en")).toContain("every edit failed");
  });

  test("ignored files are listed apart, and names stay text in Markdown", async () => {
    const receipt = await receiptOf([write("a.log", "x"), write("a|`b`.js", "x")]);
    expect(receipt).toMatchObject({ files: [{ path: "a|`b`.js" }], ignored: ["a.log"] });
    expect(receiptToMarkdown(receipt, "en")).toContain("| `` a\\|`b`.js `` |");
  });

  test("/diff lists a flagged file first", async () => {
    const it = await project([BREAK, shell("sed -i.log 's/^test(/test.skip(/' test/sum.test.js; rm test/*.log")]);
    await it.say();
    const [first] = (await reviewed(it.conversation)).files;
    expect(first).toMatchObject({ path: "test/sum.test.js", notes: [{ en: "! test skipped   test/sum.test.js:3" }] });
  });
});

test.each(["/sub/", "/sub/*\n!/sub/.gitkeep"])(
  "files count in a workspace that git ignores with %j",
  async (pattern) => {
    const outer = tempFolder({ ".gitignore": pattern, "sub/sum.js": GOOD, "sub/test/sum.test.js": TEST });
    shIn(outer)("git init -q");
    const { say, all } = await bench([shell(CHECK), BREAK, DONE], { workspace: outer.path("sub"), mode: "full" });
    await say();
    const { verdict, files, ignored } = all("receipt").at(-1);
    expect({ verdict, files, ignored }).toMatchObject({
      verdict: "stale",
      files: [{ path: "sum.js" }],
      ignored: undefined,
    });
  },
);

test("a renamed file counts once, as it does in the review", async () => {
  const { say, receipt, conversation, all } = await project([shell("mv README.md a.md"), shell("mv a.md b.md")]);
  await say();
  expect(formatReceipt(receipt(), "en")).toContain("1 file  +0 −0   README.md → b.md");
  expect(receiptToMarkdown(receipt(), "en")).toContain("| `README.md → b.md` | renamed |");
  expect((await listChanges(conversation, "conversation")).files).toMatchObject([{ path: "b.md", from: "README.md" }]);
  expect(joinRenames(all("changes")[0].files)).toEqual([{ path: "a.md", change: "added", from: "README.md" }]);
});

test("a script whose tests pass and whose next program is missing ran only in part", async () => {
  const files = { "package.json": JSON.stringify({ scripts: { test: `${CHECK} && absent-program` } }) };
  const receipt = await receiptOf([FIX, shell("npm test")], { files: { ...files, ...broken.files } });
  expect(formatReceipt(receipt, "en")).toMatch(/unchecked: a check ran only in part.*could not start, passed 1/s);
});
