import { anyOf } from "../util/patterns.ts";
import { indentOf } from "../util/text.ts";

const PASSED = anyOf([
  /^\s*(?:[✓✔√]|\(pass\)) |^\s*PASS +\S+(?: \(.*\))?$/, // Mocha, Jest, Vitest, node:test, Bun
  /^\s*ok \d+\b(?!.*# *(?:TODO|SKIP))|^\s*# Subtest: /, // TAP
  /^\S+::.* PASSED\b|^(?:\[gw\d+\] \[ *\d+%\] )?PASSED \S+::|^(?:\S+\.py )?\.+ +\[ *\d+%\]$/, // pytest
  / \.\.\. ok(?: \(\d+m?s\))?$|^\s*PASS \[ *[\d.]+s\]/, // unittest, Cargo, Deno, nextest
  /^=== (?:RUN|PAUSE|CONT) |^\s*--- PASS: |^ok +\t\S+\t|^\? +\t\S+\t\[no test files\]/, // Go
  /^(?:\[INFO\] )?(?:Running [\w.$]+$|Tests run: \d+, Failures: 0, Errors: 0, .* in [\w.$]+$)/, // Maven
  /^\S.* > .* PASSED$|^\s+Passed \S.* \[.*m?s\]$|^ *\d+\/\d+ Test +#\d+: .* Passed /, // Gradle, .NET, CTest
]);
/** Lines that say nothing about the tests, whether they passed or failed. */
export const ROUTINE = /^npm notice|^TAP version |^(?:#|ℹ) (?:(?:cancelled|skipped|todo) 0$|suites \d|duration_ms \d)/;
const SUMMARY = anyOf([
  /\b\d+ (?:tests? )?(?:pass(?:ed|ing)?|fail(?:ed|ing|ures?)?)\b|^(?:#|ℹ) (?:pass|fail) +\d+|^\s*1\.\.\d+$/,
  /^Ran \d+ tests?|^(?:PASS|FAIL)$|^(?:ok +|FAIL)\t|Tests run: \d+|^BUILD (?:SUCCESSFUL|FAILED)|(?:Passed|Failed): +\d+/,
]);
const FAILED =
  /^\s*(?:[✗✖✘×●❯]|\d+\) |not ok \d|--- FAIL|\(fail\)|_{3,} .* _{3,}$|---- .* ----$|Failed |panic:)|\b(?:FAIL|FAILED|FAILURE|ERROR)\b|^E {3}|AssertionError/;
const UNITTEST_NAME = /^\w+ \([\w.]+\)$/;
/** Saving fewer characters than this is not worth an extra file and a note. */
const MIN_SAVED = 600;
const MIN_PASSES = 10;
const MAX_TESTED_LINE_LENGTH = 1000;
const LAST_LINES = 15;

const fits = (pattern: RegExp, line: string): boolean => pattern.test(line.slice(0, MAX_TESTED_LINE_LENGTH));

/** A test runner's output without its passing lines, in at most about `limit` characters. Undefined for any other text. */
export function condenseTestLog(text: string, limit: number): { text: string; passes: number } | undefined {
  if (text.length < MIN_SAVED) return undefined;
  const lines = text.split("\n");
  const dropped = lines.map((line) => fits(PASSED, line));
  const passes = dropped.filter(Boolean).length;
  const isLog = (): boolean => lines.some((line) => fits(SUMMARY, line)) || text.startsWith("timed out");
  if (passes < MIN_PASSES || !isLog()) return undefined;
  for (const [i, line] of lines.entries()) dropped[i] ||= fits(ROUTINE, line);
  dropPendingTests(lines, dropped);
  dropTapDetails(lines, dropped);
  dropUnittestNames(lines, dropped);
  dropEmptyHeadings(lines, dropped);
  const kept = lines.filter((line, i) => !dropped[i] && (line.trim() || !dropped[i - 1]));
  const short = kept.join("\n");
  if (text.length - short.length < MIN_SAVED) return undefined;
  return { text: short.length > limit ? aroundFailures(kept, limit) : short, passes };
}

/** Mocha lists pending tests with a dash above its summary, which counts them. Below it, a dash belongs to a diff. */
function dropPendingTests(lines: string[], dropped: boolean[]): void {
  const summary = lines.findIndex((line) => /^ {2}\d+ pending$/.test(line));
  for (let i = 0; i < summary; i++) dropped[i] ||= /^ {4,}- \S/.test(lines[i] ?? "");
}

/** TAP puts a block from `---` to `...` under each test. */
function dropTapDetails(lines: string[], dropped: boolean[]): void {
  let inBlock = false;
  for (const [i, line] of lines.entries()) {
    inBlock ||= line.trim() === "---" && (dropped[i - 1] || /^\s*ok \d/.test(lines[i - 1] ?? ""));
    if (inBlock || /^\s+1\.\.\d+$/.test(line)) dropped[i] = true;
    if (line.trim() === "..." || indentOf(line) === 0) inBlock = false;
  }
}

/** unittest puts the name of a doctest, or of a test with a docstring, on a line of its own above the verdict. */
function dropUnittestNames(lines: string[], dropped: boolean[]): void {
  for (const [i, line] of lines.entries()) {
    const next = lines[i + 1] ?? "";
    if (dropped[i + 1] && fits(UNITTEST_NAME, line) && next.endsWith(" ... ok")) dropped[i] = true;
  }
}

/** Drops the name of a suite if all the lines under it were dropped. */
function dropEmptyHeadings(lines: string[], dropped: boolean[]): void {
  let next = { indent: 0, dropped: false };
  /** The indent of the nearest kept line below. A line with a smaller indent is a heading that must stay. */
  let keptBelow = 0;
  for (let i = lines.length - 1; i >= 0; i--) {
    const line = lines[i] ?? "";
    const indent = indentOf(line);
    if (indent < 0) continue;
    const mayHead = (indent > 0 || line.startsWith("▶")) && !fits(FAILED, line) && !/^\s*at /.test(line);
    if (mayHead && next.dropped && next.indent > indent && keptBelow <= indent) dropped[i] = true;
    keptBelow = dropped[i] ? Math.min(keptBelow, indent) : indent;
    next = { indent, dropped: Boolean(dropped[i]) };
  }
}

/** Keeps fewer and fewer lines around each failure, until all failures fit. */
function aroundFailures(lines: string[], limit: number): string {
  const failures = lines.flatMap((line, i) => (fits(FAILED, line) ? i : []));
  let text = "";
  for (const reach of [60, 30, 15, 8, 4, 2, 0]) {
    const kept = lines.map((_, i) => i === 0 || i >= lines.length - LAST_LINES);
    for (const at of failures) kept.fill(true, Math.max(0, at - Math.floor(reach / 4)), at + reach + 1);
    text = lines
      .map((line, i) => (kept[i] ? line : "[…]"))
      .filter((_, i) => kept[i] || kept[i - 1])
      .join("\n");
    if (text.length <= limit) break;
  }
  return text;
}
