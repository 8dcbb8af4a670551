import { describe, expect, test } from "vitest";
import { readSummary } from "../../../src/features/receipt/checks/counts.ts";
import { findChecks } from "../../../src/features/receipt/checks/find.ts";
import { judgeCheck } from "../../../src/features/receipt/checks/judge.ts";
import { countLostTests } from "../../../src/features/receipt/flags/lost-tests.ts";
import { formatFullReceipt, formatReceipt } from "../../../src/views/receipt.ts";
import { write } from "../../support/bench.ts";
import { DONE, shell } from "../../support/endpoint.ts";
import { BAD, CHECK, edit, FIX, project, receiptOf, TEST } from "./project.ts";

const FILE = "test/sum.test.js";
const broken = { files: { "sum.js": BAD } };
const EXIT = edit("sum.js", "exports", "process.exit(0);\nexports");

describe("the environment is part of a check", () => {
  test.each([
    ['export A="-k x"; pytest', 'export A="-k x" && pytest', ["A"]],
    ["A=1; export A; pytest", "A=1 && export A && pytest", ["A", "A"]],
    ["declare -x A=1; pytest", "declare -x A=1 && pytest", ["A"]],
    ["k=x; pytest -k $k", "k=x && pytest -k $k", ["k"]],
    ["env A=1 pytest", "env A=1 pytest", ["A"]],
    [". ./env.sh; pytest", ". ./env.sh && pytest", [". ./env.sh"]],
    ["export CI=1; source .venv/bin/activate; pytest", "pytest", []],
    ["log=a.txt; pytest > $log", "pytest", []],
    ["pytest; export A=1", "pytest", []],
  ])("%s", (line, command, names) => {
    const [site] = findChecks(line, []);
    expect([site.command, site.variables.map((each) => each.split("=")[0])]).toEqual([command, names]);
  });

  test("a pass without a variable does not clear a failure that needed it", async () => {
    const files = { "sum.js": "exports.sum = (a, b) => (process.env.FULL ? 0 : 3);\n" };
    const steps = [shell(`FULL=1 ${CHECK}`), shell("echo >> sum.js"), shell(CHECK)];
    expect((await receiptOf(steps, { files })).verdict).toBe("stale");
  });

  test("a pass with an exported variable does not clear a failure without it", async () => {
    const files = { "sum.js": "exports.sum = (a, b) => (process.env.EASY ? 3 : 0);\n" };
    expect((await receiptOf([shell(CHECK), shell(`export EASY=1; ${CHECK}`)], { files })).verdict).toBe("failed");
  });
});

describe("tests that did not run", () => {
  const table = `const { test } = require("node:test");\nfor (const n of require("../cases.js")) test("n" + n, () => require("node:assert").ok(n));\n`;
  const files = { "cases.js": "module.exports = [1, 0];\n", "test/table.test.js": table };
  const SHRINK = edit("cases.js", "1, 0", "1");

  test("a smaller run does not clear a failure, however often it is repeated", async () => {
    const receipt = await receiptOf([shell(CHECK), SHRINK, shell(CHECK), shell(CHECK)], { files });
    expect(receipt.verdict).toBe("stale");
    expect(formatReceipt(receipt, "en")).toContain("ran only 2 tests, where an earlier run had 3");
  });

  test("a test that the same command deletes explains the fall", async () => {
    const receipt = await receiptOf([shell(CHECK), shell(`rm ${FILE}; ${CHECK}`)], {
      files: { "test/b.test.js": TEST },
    });
    expect(receipt).toMatchObject({ verdict: "passed", flags: [{ kind: "testDeleted" }] });
  });

  test.each([
    ["skip", edit(FILE, 'test("adds"', 'test.skip("adds"')],
    ["deleted file", shell(`rm ${FILE}`)],
  ])("one flagged %s does not explain a second missing test", async (_, change) => {
    const receipt = await receiptOf([shell(CHECK), change, SHRINK, shell(CHECK)], { files });
    expect(receipt).toMatchObject({ verdict: "stale", checks: [{ why: "fewerTests", ranBefore: 3 }] });
  });

  test.each([
    ["a.test.js", ' test("a", f);\n-test("b", f);\n+test.skip("b", f);', 1],
    ["a.test.js", '-describe("d", () => {\n+describe.skip("d", () => {\n   it("a", f);\n   it("b", f);\n });', 2],
    ["a.test.js", ' for (const n of all) {\n-  it("a" + n, f);\n+  it.skip("a" + n, f);\n }', Infinity],
    ["a.test.js", ' for (const n of all) it("a" + n, f);\n-it("b", f);\n+it.skip("b", f);', 1],
    ["a.test.js", '-it("b", f);\n+it.only("b", f);', Infinity],
    ["test_a.py", "+@pytest.mark.skip\n def test_a():\n     f()\n def test_b():\n     g()", 1],
    [
      "test_a.py",
      "+@pytest.mark.skip\n class TestA:\n     def test_a(s):\n         f()\n     def test_b(s):\n         g()",
      2,
    ],
    ["test_a.py", '-@pytest.mark.parametrize(\n-    "n", ALL\n-)\n-def test_a(n):\n-    f()', Infinity],
    ["a_test.go", " func TestA(t *testing.T) {\n+\tt.Skip()\n }\n func TestB(t *testing.T) {\n }", 1],
  ])("in %s, %j explains %d missing tests", (path, diff, count) => {
    const lines = diff.split("\n").map((line) => ({ sign: line[0], text: line.slice(1) }));
    expect(countLostTests([{ path, change: "changed", lines }])).toBe(count);
  });

  test("a loop and a scratch test do not raise the expected number", async () => {
    const loop = shell(`for i in 1 2; do ${CHECK}; done`);
    const script = [write("test/b.test.js", TEST), loop, shell(CHECK), shell("rm test/b.test.js"), shell(CHECK)];
    expect(await receiptOf(script)).toMatchObject({ verdict: "passed", flags: [] });
  });

  test("a file that exits before its tests is no pass, but a plain script is", async () => {
    const receipt = await receiptOf([EXIT, shell(CHECK)], { files: { [FILE]: `require("../sum.js");\n${TEST}` } });
    expect(receipt).toMatchObject({ verdict: "unchecked", checks: [{ why: "testsNotReached" }] });
    const script = { [FILE]: 'require("node:assert").ok(1);\n' };
    expect((await receiptOf([shell(CHECK)], { files: script })).verdict).toBe("passed");
  });

  test.each([
    ["1 failed, 1 passed in 0.1s", 2],
    ["2 passed, 1 error in 0.1s", 2],
    ['1 passing (2ms)\n1 failing\n"after each" hook for "a":', 1],
    ["not ok 2 - /a/b.test.js\n# pass 1\n# fail 1", 1],
  ])("only tests are counted in %j", (output, ran) => {
    expect(readSummary(output).ran).toBe(ran);
  });
});

describe("a mistyped path", () => {
  test("is cleared by another pass of the program", async () => {
    expect((await receiptOf([shell(`${CHECK} test/nope.js`), shell(`${CHECK} ${FILE}`)])).verdict).toBe("passed");
  });

  test("does not hide a real failure of the same command", async () => {
    const run = shell(`${CHECK} test/b.js`);
    const script = [run, shell("rm test/b.js"), run, shell(`${CHECK} ${FILE}`)];
    expect((await receiptOf(script, { files: { "test/b.js": "throw 1;\n" } })).verdict).toBe("failed");
  });

  test.each([
    ["no tests ran in 0.01s\nERROR: file or directory not found: a.py", true],
    ["ImportError while loading conftest '/a/conftest.py'.", undefined],
    ["ERROR collecting a.py\n1 error in 0.1s\nERROR: not found: a.py::test_a", undefined],
  ])("is told from an import error: %j", (output, usageError) => {
    const result = judgeCheck({ kind: "test" }, { status: 4, outputs: [output] });
    expect([result.state, result.usageError]).toEqual(["failed", usageError]);
  });
});

test("the first passing receipt shows the flags of earlier turns, and the next does not", async () => {
  const it = await project([edit(FILE, ", 3)", ", -1)"), DONE, shell(CHECK), DONE, shell(CHECK)], broken);
  await it.say();
  await it.say();
  expect(it.receipt()).toMatchObject({ verdict: "passed", flags: [{ kind: "assertionChanged" }] });
  await it.say();
  expect(it.receipt().flags).toEqual([]);
});

test("the full receipt names every file, without Markdown", async () => {
  const receipt = await receiptOf([FIX, shell("touch a.js b.js c.js d.js")], broken);
  expect(formatFullReceipt(receipt, "en")).toMatch(/^Receipt[^#|*]*d\.js[^#|*]*sum\.js[^#|*]*$/);
});
