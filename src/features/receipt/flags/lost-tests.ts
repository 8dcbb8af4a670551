import type { Flag } from "../../../core/events/receipt.ts";
import { anyOf } from "../../../util/patterns.ts";
import { type CodeLine, indentOf, readCode } from "./code.ts";
import { type FileDiff, readVersion } from "./diff.ts";
import { findFlags } from "./flags.ts";
import { findTests, type Test } from "./tests.ts";

/** In some runners, `only` turns off the tests of every other file. */
const SELECTS_ONLY = /\.only\b|^\s*f(it|describe)\(|\bonly\s*:/;
const SKIPS_GROUP = /^\s*(\w+\.)?x?(describe|suite|context)\b|\b(pytestmark|__test__|importorskip)\b|#\[cfg\(/;
const DECORATOR = /^\s*([@[]|#\[)/;
const REPEATS = anyOf([
  /^\s*(for|while)\b|\.(forEach|map|each|for)\b/,
  /parametrize|parameterized|@(Parameterized|Repeated)Test|\[(Theory|TestCase)|#\[(rstest|test_case)/,
]);

/** The most tests that the flagged skips and deletions can have removed from a run. Infinity if the code cannot tell. */
export function countLostTests(files: FileDiff[]): number {
  let count = 0;
  for (const flag of findFlags(files)) {
    if (flag.kind !== "testDeleted" && flag.kind !== "testSkipped") continue;
    const file = files.find(({ path, from }) => flag.path === path || flag.path === from);
    if (file) count += countLostBy(flag, file);
  }
  return count;
}

function countLostBy(flag: Flag, file: FileDiff): number {
  const isSkip = flag.kind === "testSkipped";
  const path = isSkip ? file.path : (file.from ?? file.path);
  const lines = readCode(readVersion(file, isSkip ? "new" : "old"), path);
  const marker = isSkip ? lines[(flag.line ?? 0) - 1] : undefined;
  if (marker && SELECTS_ONLY.test(marker.code)) return Infinity;
  const tests = findTests(lines, path);
  const named = tests.find(({ name }) => name === flag.name);
  const single = named ?? (marker && findSkippedTest(marker, lines, tests));
  const lost = single ? [single] : tests;
  return lost.some((test) => isRepeated(test, lines)) ? Infinity : lost.length;
}

/** Finds the one test that a marker skips. Returns undefined if it skips a group of tests or the whole file. */
function findSkippedTest(marker: CodeLine, lines: CodeLine[], tests: Test[]): Test | undefined {
  if (SKIPS_GROUP.test(marker.code)) return undefined;
  if (!DECORATOR.test(marker.code)) return tests.findLast(({ line }) => line.number <= marker.number);
  const decorated = lines
    .slice(marker.number)
    .find((line) => indentOf(line) === indentOf(marker) && /^\s*\w/.test(line.code));
  return tests.find(({ line }) => line === decorated);
}

/** Whether a test runs once for each of several cases. It looks at the blocks around the test, and their decorators. */
function isRepeated({ line }: Test, lines: CodeLine[]): boolean {
  let indent = indentOf(line);
  let isAbove = true;
  for (const earlier of lines.slice(0, lines.indexOf(line) + 1).reverse()) {
    const own = indentOf(earlier);
    if (own < 0 || own > indent) continue;
    const isStart = earlier === line || own < indent;
    isAbove = isStart || (isAbove && (DECORATOR.test(earlier.code) || /^\s*[)\]]/.test(earlier.code)));
    if (isAbove && REPEATS.test(earlier.code)) return true;
    indent = own;
  }
  return false;
}
