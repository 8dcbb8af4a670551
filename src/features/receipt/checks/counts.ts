import type { TestCounts } from "../../../core/events/receipt.ts";

/** What the output of a test run says about it. */
export interface Summary extends TestCounts {
  /** True if a test ran, and false if the output says that none did. Absent if it says neither. */
  ranTests?: boolean;
  /** The number of tests that ran. If some failures may not be tests, it is the lowest possible number. */
  ran?: number;
  /** The output reports a failure, with or without a count. */
  hasFailure?: boolean;
}

type Counts = Required<TestCounts>;
type Reader = (line: string) => Partial<Counts> | undefined;

/** Longer lines are not parsed, because a test summary is short. The limit also keeps the patterns fast. */
const MAX_LINE_LENGTH = 300;

const WORDS: [keyof Counts, RegExp][] = [
  ["passed", /^(pass(ed|ing)?|succeeded)$/],
  ["failed", /^(fail(ed|ing|ures?)?|errors?|cancelled|unexpected successes)$/],
  ["skipped", /^(skip(ped|s)?|pending|ignored|todo|xfailed|expected failures?)$/],
];

/** Lines that list counts as "3 passed, 1 failed". */
const NUMBER_FIRST = [
  /^Tests:? +\d+ (passed|failed|skipped|todo|total)/, // Jest, Vitest
  /^(=+ )?\d+ [a-z]+(, \d+ [a-z ]+)* in [\d.]+ ?s/, // pytest
  /^test result: \w+\. \d+ passed/, // Cargo
  /^Summary \[.*\] +[\d/]+ tests? run: /, // nextest
  /^(ok|FAILED) \| \d+ passed/, // Deno
  /^\d+ (tests? )?(pass(ed|ing)?|fail(ed|ing)?|pending|skip(ped)?|todo)( \([\d.]+ ?m?[sm]\))?$/, // Mocha, Bun, AVA, Playwright
];
/** Lines that list counts as "pass 3" or "Passed: 3". */
const NUMBER_LAST = [
  /^[#ℹ] (pass|fail|cancelled|skip(ped)?|todo) +\d+$/, // node:test, TAP
  /^(Passed|Failed|Skipped)! +- Failed: /, // .NET
  /^Test summary: total: /,
  /^(Passed|Failed|Skipped|succeeded|failed|skipped): +\d+$/,
];
/** Matches summary lines that give the total number of tests, and how many of them did not pass. */
const WITH_TOTAL = [
  /^(?:\[\w+\] )?Tests run: (\d+), +Failures: \d+(?:, \w+: \d+)*$/, // Maven, JUnit 4
  /^(\d+) (?:tests? completed|specs?|examples?), \d+ fail/, // Gradle, Jasmine, RSpec
  /^OK \((\d+) tests?\b/, // JUnit 4, PHPUnit
  /^\d+% tests passed, \d+ tests failed out of (\d+)/, // CTest
];

const RAN = /^ok\s+\S+\s+(\(cached\)|[\d.]+s)(?!.*no tests to run)|^[.sxX]*\.[.sxX]* +\[100%\]$/;
const RAN_NOTHING =
  /no tests? (ran|to run|files|found|were found|is available|matches)|Tests are skipped|^Tests +no tests|:test (NO-SOURCE|SKIPPED)|Nothing to be done for|^g?make.* is up to date/i;
const FAILURE =
  /^(FAIL(\t|$)|--- FAIL: |(\[\w+\] )?BUILD FAIL(URE|ED)|test result: FAILED|Test (Suites:|Files) +\d+ failed|Errors +\d+ errors?$|g?make.*Error \d+ \(ignored\)|Found [1-9]\d* errors?( in \d+ files?.*|\.)$|✖ \d+ problems? \([1-9]|\S.*: error TS\d+: )/;

/** Matches failures that are counted beside the tests: Mocha's hooks, and the subtests of pytest and unittest. */
const EXTRA_FAILURE =
  /^"(before|after) (each|all)" hook.*:$|^SUBFAIL|^(FAIL|ERROR): \w+ \(\S+\) [([]|^ERROR: (setUp|tearDown)(Class|Module)/;
/** node:test reports a file as one test if the file ran no test of its own, or failed outside its tests. */
const FILE_AS_TEST = /^(ok \d+ -|not ok \d+ -|✔|✖) (.+\.[cm]?[jt]sx?)( \([\d.]+ms\))?$/;

/** Lists the files that node:test reported in place of tests, with the given result. */
export function listFilesAsTests(output: string, result: "passed" | "failed"): string[] {
  const files = splitLines(output).flatMap((line) => {
    const [, mark = "", file] = FILE_AS_TEST.exec(line) ?? [];
    return file && /^(ok|✔)/.test(mark) === (result === "passed") ? file : [];
  });
  return [...new Set(files)];
}

const splitLines = (output: string): string[] =>
  output.split("\n").flatMap((line) => (line.length > MAX_LINE_LENGTH ? [] : line.trim()));

function countTestsRun({ passed, failed }: Counts, lines: string[], output: string): number {
  let extra = listFilesAsTests(output, "failed").length;
  for (const line of lines) {
    if (EXTRA_FAILURE.test(line)) extra++;
    // pytest counts a test twice if it passes and its fixture then fails.
    extra += Number(/\b(\d{1,9}) errors? in [\d.]+ ?s/.exec(line)?.[1] ?? 0);
  }
  return passed + Math.max(0, failed - extra);
}

/** Adds up every summary in the output, since one command may run several suites. */
export function readSummary(output: string): Summary {
  const lines = splitLines(output);
  const readers = [readNumberFirst, readNumberLast, readWithTotal, readGoTest, createUnittestReader()];
  const total: Counts = { passed: 0, failed: 0, skipped: 0 };
  let hasCounts = false;
  for (const line of lines) {
    const counts = readers.map((read) => read(line)).find(Boolean);
    if (!counts) continue;
    hasCounts = true;
    for (const [key] of WORDS) total[key] += counts[key] ?? 0;
  }
  const hasFailure = total.failed > 0 || lines.some((line) => FAILURE.test(line));
  if (hasCounts)
    return {
      ...total,
      ran: countTestsRun(total, lines, output),
      hasFailure,
      ranTests: total.passed + total.failed > 0,
    };
  if (lines.some((line) => RAN.test(line))) return { hasFailure, ranTests: true };
  return { hasFailure, ranTests: lines.some((line) => RAN_NOTHING.test(line)) ? false : undefined };
}

function countWords(pairs: { word?: string; number?: string }[]): Counts {
  const counts: Counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { word = "", number } of pairs) {
    const key = WORDS.find(([, pattern]) => pattern.test(word.toLowerCase()))?.[0];
    if (key) counts[key] += Number(number);
  }
  return counts;
}

const findPairs = (line: string, pattern: RegExp): Counts =>
  countWords([...line.matchAll(pattern)].map(({ groups }) => ({ ...groups })));

const countNumberFirst = (line: string): Counts => findPairs(line, /\b(?<number>\d{1,9}) (?:tests? )?(?<word>[a-z]+)/g);

const countNumberLast = (line: string): Counts =>
  findPairs(line, /(?<word>(?:(?:un)?expected )?[a-z]+)(?::? +|=)(?<number>\d{1,9})\b/gi);

const readNumberFirst: Reader = (line) =>
  NUMBER_FIRST.some((pattern) => pattern.test(line)) ? countNumberFirst(line) : undefined;

const readNumberLast: Reader = (line) =>
  NUMBER_LAST.some((pattern) => pattern.test(line)) ? countNumberLast(line) : undefined;

const withTotal = (total: number, { failed, skipped }: Counts): Counts => ({
  passed: Math.max(0, total - failed - skipped),
  failed,
  skipped,
});

const readWithTotal: Reader = (line) => {
  const total = WITH_TOTAL.map((pattern) => pattern.exec(line)?.[1]).find(Boolean);
  if (total === undefined || total.length > 9) return undefined;
  return withTotal(Number(total), line.includes("Tests run:") ? countNumberLast(line) : countNumberFirst(line));
};

/**
 * Counts Go tests line by line, because Go prints no summary. It names each failing test, and with `-v` every other
 * test too.
 */
const readGoTest: Reader = (line) => {
  const word = /^--- (PASS|FAIL|SKIP): [^/\s]+ \(/.exec(line)?.[1];
  return word ? countWords([{ word, number: "1" }]) : undefined;
};

/** Reads unittest's summary, which has the total on one line and the failures on a later line. */
function createUnittestReader(): Reader {
  let total: number | undefined;
  return (line) => {
    const ran = /^Ran (\d{1,9}) tests? in [\d.]+s$/.exec(line);
    if (ran) total = Number(ran[1]);
    if (total === undefined || !/^(OK|FAILED|NO TESTS RAN)( \(.*\))?$/.test(line)) return undefined;
    const counts = withTotal(total, countNumberLast(line));
    total = undefined;
    return counts;
  };
}
