import type { Flag } from "../../../core/events/receipt.ts";
import { isTestFile } from "../file-kinds.ts";
import type { CodeLine } from "./code.ts";
import { type FileDiff, Tally } from "./diff.ts";
import type { Guard } from "./guards.ts";
import { findSharedMocks } from "./mocks.ts";
import { findTests, type Test } from "./tests.ts";

export interface CodeDiff extends FileDiff {
  old: CodeLine[];
  now: CodeLine[];
}

interface Located extends Test {
  file: CodeDiff;
}

/** A test with another name is the same test if this share of its lines is the same. */
const RENAMED_SHARE = 0.6;
/** A test within this many lines of an old test counts as the same test, if its name only became longer. */
const MAX_RENAME_DISTANCE = 5;
/** Past this number of comparisons, only a test with the very same lines counts as renamed. */
const MAX_COMPARISONS = 250_000;

/** Whether a file may contain tests. In Rust, any source file can. */
export const mayHoldTests = (path: string): boolean => isTestFile(path) || path.endsWith(".rs");

/** Whether a test runner would find this file. Runners find tests by file name. */
const isCollected = (path: string): boolean =>
  !/\.(py|go)$/.test(path) || /(^|\/)test[^/]*\.py$|_test\.(py|go)$/.test(path);

function locateTests(file: CodeDiff, version: "old" | "now"): Located[] {
  const path = version === "old" ? (file.from ?? file.path) : file.path;
  if (!mayHoldTests(path) || !isCollected(path)) return [];
  return findTests(file[version], path).map((test) => ({ ...test, file }));
}

/** Compares the tests of all changed files at once, so that a test which moved to another file is not missed. */
export function findTestFlags(files: CodeDiff[]): Flag[] {
  const oldTests = files.flatMap((file) => locateTests(file, "old"));
  const newTests = files.flatMap((file) => locateTests(file, "now"));
  const successors = matchTests(oldTests, newTests);
  const matched = new Set(successors.values());
  // An assertion that moved into a new test does not count as removed.
  const moved = new Tally(newTests.flatMap((test) => (matched.has(test) ? [] : test.assertions.map(({ key }) => key))));
  const flags: Flag[] = [];
  const goneFiles = new Set<CodeDiff>();
  for (const test of oldTests) {
    const successor = successors.get(test);
    const { file, name, line, assertions } = test;
    if (successor) flags.push(...compareTests(test, successor, moved));
    else if (assertions.length > 0 && assertions.every(({ key }) => moved.take(key))) continue;
    else if (file.change === "removed" || (file.from && !newTests.some((each) => each.file === file)))
      goneFiles.add(file);
    else flags.push({ kind: "testDeleted", path: file.path, line: line.number, name });
  }
  for (const file of new Set([...matched].map((test) => test.file).filter(({ change }) => change === "changed")))
    for (const { number } of findSharedMocks(file.old, file.now, file.path))
      flags.push({ kind: "assertionChanged", detail: "mocked", path: file.path, line: number });
  return [...[...goneFiles].map(({ path, from }): Flag => ({ kind: "testDeleted", path: from ?? path })), ...flags];
}

function compareTests(old: Located, now: Located, moved: Tally): Flag[] {
  const { name, file, earlyReturn } = now;
  const kept = new Tally(now.assertions.map(({ key }) => key));
  const lost = old.assertions.filter(({ key }) => !kept.take(key) && !moved.take(key));
  const flags: Flag[] = [];
  if (lost.length > 0) {
    const line = (old.file === file ? lost[0]?.changedAt : undefined) ?? now.line.number;
    flags.push({ kind: "assertionChanged", path: file.path, line, name });
  }
  const guard = findNewGuard(old, now);
  if (guard && lost.length === 0) {
    const kind = guard.detail === "caught" ? "assertionChanged" : "testSkipped";
    flags.push({ kind, detail: guard.detail, path: file.path, line: guard.line.number, name });
  }
  if (now.mocks.length > old.mocks.length) {
    const line = (now.mocks.find(({ isChanged }) => isChanged) ?? now.line).number;
    flags.push({ kind: "assertionChanged", detail: "mocked", path: file.path, line, name });
  }
  if (earlyReturn && !old.earlyReturn)
    flags.push({ kind: "testSkipped", path: file.path, line: earlyReturn.number, name });
  return flags;
}

/** Finds a condition or a `try` that is new around an assertion that the test already had. */
function findNewGuard(old: Test, now: Test): Guard | undefined {
  const keyOf = ({ key, guards }: Test["assertions"][number]): string =>
    [key, ...guards.map((guard) => guard.key)].join("\n");
  const [oldKeys, newKeys] = [old, now].map(({ assertions }) => new Tally(assertions.map(keyOf))) as [Tally, Tally];
  const added = now.assertions.filter((assertion) => !oldKeys.take(keyOf(assertion)));
  for (const before of old.assertions.filter((assertion) => !newKeys.take(keyOf(assertion)))) {
    const known = new Tally(before.guards.map(({ key }) => key));
    const guard = added.find(({ key }) => key === before.key)?.guards.find(({ key }) => !known.take(key));
    if (guard) return guard;
  }
  return undefined;
}

/** Finds what each old test has become. The surest kinds of match come first. */
function matchTests(oldTests: Located[], newTests: Located[]): Map<Located, Located> {
  const successors = new Map<Located, Located>();
  const free = new Set(newTests);
  const pair = (test: Located, successor: Located | undefined): void => {
    if (!successor) return;
    successors.set(test, successor);
    free.delete(successor);
  };
  const listUnmatched = (): Located[] => oldTests.filter((test) => !successors.has(test));
  const keys: ((test: Located) => string | undefined)[] = [
    ({ file, name, body }) => [file.path, name, ...body].join("\n"),
    ({ file, name }) => `${file.path}\n${name}`,
    ({ body }) => body.join("\n") || undefined,
  ];
  for (const keyOf of keys) {
    const candidates = new Map<string | undefined, Located[]>();
    for (const test of free) candidates.set(keyOf(test), [...(candidates.get(keyOf(test)) ?? []), test]);
    candidates.delete(undefined);
    for (const test of listUnmatched()) pair(test, candidates.get(keyOf(test))?.shift());
  }
  const rest = listUnmatched();
  if (rest.length * free.size > MAX_COMPARISONS) return successors;
  for (const test of rest) {
    const scored = [...free].filter(isNew).map((other) => ({ other, score: rateLikeness(test, other) }));
    pair(test, scored.filter(({ score }) => score >= RENAMED_SHARE).sort((a, b) => b.score - a.score)[0]?.other);
  }
  return successors;
}

const isNew = ({ line, file }: Located): boolean => line.isChanged || file.from !== undefined;

function rateLikeness(old: Located, now: Located): number {
  if (old.name === now.name) return 2;
  const isNear = old.file === now.file && Math.abs(old.line.number - now.line.number) <= MAX_RENAME_DISTANCE;
  if (isNear && now.name.startsWith(old.name)) return 1;
  const lines = new Tally(now.body);
  const share = old.body.filter((line) => lines.take(line)).length / Math.max(1, old.body.length);
  // A test at exactly the old test's position needs less similarity to count as renamed.
  const isInPlace = old.file === now.file && old.line.number === now.line.number;
  return isInPlace ? share + RENAMED_SHARE / 2 : share;
}
