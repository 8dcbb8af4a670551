import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readSummary } from "../../../src/features/receipt/checks/counts.ts";
import { findChecks } from "../../../src/features/receipt/checks/find.ts";
import { judgeCheck } from "../../../src/features/receipt/checks/judge.ts";
import { resolveScript } from "../../../src/features/receipt/checks/package-script.ts";
import { Probe } from "../../../src/features/receipt/checks/probe.ts";
import { printable } from "../../../src/util/text.ts";
import { tempFolder } from "../../support/folder.ts";

describe("recognising a check", () => {
  test.each([
    ["CI=1 timeout 60 npx vitest run src", "vitest"],
    ["uv run --with rich python -m pytest -q", "pytest"],
    ["pnpm --filter web test", "npm run test"],
    ["yarn tsc --noEmit", "tsc"],
    ["cargo +nightly clippy", "cargo clippy"],
    ["./gradlew :app:test", "gradle test"],
    ["make -C lib check", "make check"],
    ["dotnet test", "dotnet test"],
    ["ruff format --check .", "ruff format"],
    ["ruff format .", undefined],
    ["pytest --collect-only", undefined],
    ["npm ci", undefined],
    ["make -n test", undefined],
    ["git commit -m 'npm test'", undefined],
    ["test -f a && which pytest", undefined],
  ])("%s", (line, program) => {
    expect(findChecks(line, [])[0]?.program).toBe(program);
  });
});

describe("the probe", () => {
  /** `pytest N` prints a summary, and exits with N. */
  const FAKE = '#!/bin/sh\necho "2 passed in 0.01s"; echo last; echo note >&2; exit "$1"\n';

  function run(line, named = []) {
    const folder = tempFolder();
    folder.write("bin/pytest", FAKE, 0o755);
    const env = { PATH: `${folder.path("bin")}:${process.env.PATH}` };
    const bash = (script) =>
      spawnSync("bash", ["--norc", "-c", `exec 2>&1; ${script}`], { cwd: folder.root, env, stdio: ["ignore", "pipe"] });
    const plain = bash(line);
    const probe = new Probe(findChecks(line, named), { temp: { outside: folder.root, inside: folder.root } });
    const probed = bash(probe.rewrite(line));
    probe.addOutput(probed.stdout);
    const seen = ({ status, stdout }) => ({ status, lines: printable(String(stdout)).split("\n").sort() });
    expect(seen(probed)).toEqual(seen(plain));
    return probe.collect().map((each) => judgeCheck(each.site, each).state);
  }

  test.each([
    ["pytest 1 | tail -1", ["failed"]],
    ["pytest 0 2>&1 | tail -1", ["passed"]],
    ["pytest 1 || true", ["failed"]],
    ["pytest 3; echo $?", ["failed"]],
    ["! pytest 1", ["failed"]],
    ["set -e; pytest 1; echo unreached", ["failed"]],
    ["set -euo pipefail; pytest 2 |& cat; echo unreached", ["failed"]],
    ["pytest 4 | cat; echo $PIPESTATUS", ["failed"]],
    ["(pytest 1 | cat)", ["failed"]],
    ["true || pytest 0", []],
    ["pytest 0 && pytest 1 # a comment", ["passed", "failed"]],
    ["for n in 1 0; do pytest $n; done", ["failed"]],
    ['out=$(pytest 0 2>&1); echo "$out"', ["passed"]],
    ["if pytest 1 >/dev/null; then echo yes; fi", ["failed"]],
    ["pytest 0 > out.txt 2>&1; cat out.txt", ["passed"]],
    ["{ pytest 1; } > out.txt 2>&1; cat out.txt", ["failed"]],
    ["echo 测试; (cd bin && pytest 1)", ["failed"]],
    ["pytest 0 >/dev/null; echo '9 passed in 1s'", ["unknown"]],
    ["pytest() { echo '9 passed in 1s'; }; pytest 1", ["unknown"]],
    ["bash -c 'pytest 1 || true'", ["unknown"]],
    ["pytest 1 & wait", ["unknown"]],
    ["echo `pytest 1`", ["unknown"]],
  ])("%s keeps its output and status", (line, states) => {
    expect(run(line)).toEqual(states);
  });

  test("a line that the user named is a check as a whole, beside those in it", () => {
    const line = "pytest 0 && false # why";
    expect(run(line, [line])).toEqual(["passed", "failed"]);
  });
});

test.each([
  ["jest", { needsSummary: true, hidesStatus: false, checksNothing: false }],
  ["tsc && npm run unit", { needsSummary: true, hidesStatus: false }],
  ["npm run unit || true", { hidesStatus: true }],
  ["echo ok && exit 0", { checksNothing: true }],
])("npm test is judged by its script: %s", (script, expected) => {
  const folder = tempFolder({
    "package.json": `\uFEFF${JSON.stringify({ scripts: { test: script, unit: "mocha" } })}`,
  });
  expect(resolveScript(findChecks("npm test", [])[0], folder.root)).toMatchObject(expected);
});

describe("reading a summary", () => {
  const FORMATS = {
    node: (p, f, s) => `# tests ${p + f + s}\n# pass ${p}\n# fail ${f}\n# cancelled 0\n# skipped ${s}`,
    jest: (p, f, s) => `Tests:       ${f} failed, ${s} skipped, ${p} passed, ${p + f + s} total`,
    vitest: (p, f, s) =>
      ` Test Files  1 passed (1)\n      Tests  ${f} failed | ${p} passed | ${s} skipped (${p + f + s})`,
    mocha: (p, f, s) => `  ${p} passing (4ms)\n  ${s} pending\n  ${f} failing`,
    pytest: (p, f, s) => `==== ${f} failed, ${p} passed, ${s} skipped, 2 warnings in 61.20s (0:01:01) ====`,
    unittest: (p, f, s) => `Ran ${p + f + s} tests in 0.001s\n\nFAILED (failures=${f}, skipped=${s})`,
    cargo: (p, f, s) => `test result: ok. ${p} passed; ${f} failed; ${s} ignored; 0 measured; 3 filtered out`,
    maven: (p, f, s) =>
      `[INFO] Tests run: 1, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.1 s -- in A\n[INFO] Tests run: ${p + f + s}, Failures: 0, Errors: ${f}, Skipped: ${s}`,
    dotnet: (p, f, s) =>
      `Failed!  - Failed:     ${f}, Passed:     ${p}, Skipped:     ${s}, Total:     ${p + f + s}, Duration: 5 ms`,
  };
  const count = fc.oneof(fc.constant(0), fc.nat(5000));
  const summary = fc.tuple(fc.constantFrom(...Object.values(FORMATS)), count, count, count);
  const options = { seed: 30, numRuns: 500 };

  test("the counts are found among any other output, and only a run with passes and no failure passes", () => {
    const property = fc.property(
      summary,
      fc.string(),
      fc.string({ unit: "binary" }),
      ([format, passed, failed, skipped], before, after) => {
        const output = `> ${before}\n${format(passed, failed, skipped)}\n> ${after.replaceAll("\n", "")}`;
        expect(readSummary(output)).toMatchObject({ passed, failed, skipped });
        const { state } = judgeCheck({ kind: "test" }, { status: 0, outputs: [output], isOutputHidden: false });
        expect(state === "passed").toBe(passed > 0 && failed === 0);
      },
    );
    fc.assert(property, options);
  });

  test("a damaged summary gives whole numbers or none, and never outweighs a failing status", () => {
    const property = fc.property(
      summary,
      fc.nat(80),
      fc.nat(10),
      fc.string(),
      fc.integer({ min: 1, max: 255 }),
      ([format, ...counts], at, cut, junk, status) => {
        const text = format(...counts);
        const output = text.slice(0, at) + junk + text.slice(at + cut);
        const { passed = 0, failed = 0, skipped = 0 } = readSummary(output);
        expect([passed, failed, skipped].every((n) => Number.isSafeInteger(n) && n >= 0)).toBe(true);
        expect(judgeCheck({ kind: "test" }, { status, outputs: [output], isOutputHidden: false }).state).not.toBe(
          "passed",
        );
      },
    );
    fc.assert(property, options);
  });

  test.each([
    ["ok  \texample.com/a\t0.002s\n?   \texample.com/b\t[no test files]", true],
    ["ok  \texample.com/a\t0.002s [no tests to run]", false],
    ["[INFO] Tests are skipped.", false],
    ["compiled", undefined],
  ])("without counts: %s", (output, ranTests) => {
    expect(readSummary(output).ranTests).toBe(ranTests);
  });
});
