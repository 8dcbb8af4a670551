import { expect, test } from "vitest";
import { condenseTestLog } from "../../src/session/test-log.ts";

const rows = (count, row) => Array.from({ length: count }, (_, i) => `${row(i + 1)}\n`).join("");

test.each([
  [
    "Mocha",
    (n) => `  suite ${n}\n    when ${n}\n      ✔ works\n`,
    "  cart\n    1) sums\n",
    "  80 passing\n  1 failing",
  ],
  ["Jest", (n) => `PASS src/unit${n}.test.js`, "FAIL src/a.test.js\n  ● sums\n", "Tests: 1 failed, 80 passed"],
  [
    "TAP",
    (n) => `# Subtest: t${n}\nok ${n} - t${n}\n  ---\n  duration_ms: 1\n  ...`,
    "not ok 41 - sums\n  ---\n  error: 'no'\n  ...\n",
    "# pass 80\n# fail 1",
  ],
  ["pytest", (n) => `t.py::test_${n} PASSED  [ ${n}%]`, "t.py::test_sum FAILED [ 50%]\n", "1 failed, 80 passed in 1s"],
  ["unittest", (n) => `test_${n} (a.B.test_${n}) ... ok`, "test_sum (a.B) ... FAIL\n", "Ran 81 tests in 0.1s"],
  [
    "unittest with docstrings and doctests",
    (n) => `test_${n} (a.B.test_${n})\nCase ${n} works. ... ok\nf${n} (a)\nDoctest: a.f${n} ... ok`,
    "test_sum (a.B.test_sum)\nSums add up. ... FAIL\n",
    "Ran 161 tests in 0.1s",
  ],
  [
    "Go",
    (n) => `=== RUN   Test${n}\n--- PASS: Test${n} (0.00s)`,
    "    a_test.go:9: no\n--- FAIL: TestSum (0.00s)\n",
    "FAIL",
  ],
  [
    "Cargo",
    (n) => `test tests::case_${n} ... ok`,
    "test tests::sum ... FAILED\n",
    "test result: FAILED. 80 passed; 1 failed",
  ],
  ["Gradle", (n) => `CartTest > case${n}() PASSED`, "CartTest > sum() FAILED\n", "BUILD FAILED in 1s"],
  [".NET", (n) => `  Passed Cart.Case${n} [1 ms]`, "  Failed Cart.Sum [2 ms]\n", "Failed: 1, Passed: 80"],
])("a log of %s keeps only its failure and its summary", (_, pass, failure, summary) => {
  const log = rows(40, pass) + failure + rows(40, pass) + summary;
  expect(condenseTestLog(log, 30_000).text.replace(/\n+/g, "\n").trim()).toBe((failure + summary).trim());
});

test.each([
  ["a checklist", rows(100, (n) => `✓ buy item number ${n}`)],
  ["a build", `${rows(100, (n) => `compiling unit ${n}`)}0 failed`],
  ["a short log", "✓ a\n✓ b\n2 passing"],
])("%s is left alone", (_, text) => {
  expect(condenseTestLog(text, 30_000)).toBeUndefined();
});

test("a log that is too long even without its passes keeps every failure", () => {
  const noise = rows(200, (n) => `debug: a line of noise, number ${n}`);
  const log = `${rows(30, (n) => `  ✓ a test that passes, ${n}\n${noise}  ✗ failure ${n}\n    because ${n}`)}30 failing`;
  const { text } = condenseTestLog(log, 8000);
  expect([text.length <= 8000, text.match(/because \d+/g).length]).toEqual([true, 30]);
});

test("pending tests, the details of skipped ones and zero counters go, and a diff's dashes stay", () => {
  const passes = rows(40, (n) => `  ✔ a test that works, ${n}`);
  const summary = "  40 passing\n  1 pending\n  1 failing\n      - expected";
  expect(condenseTestLog(`${passes}  cart\n    - later\n${summary}`, 30_000).text).toBe(summary);
  const tap = `${passes}ok 41 # SKIP\n  ---\n  duration_ms: 1\n  ...\n# fail 0\n# todo 0\nnpm notice New version`;
  expect(condenseTestLog(tap, 30_000).text).toBe("ok 41 # SKIP\n# fail 0");
});
