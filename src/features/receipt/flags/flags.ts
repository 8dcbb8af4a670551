import type { Flag, FlagKind } from "../../../core/events/receipt.ts";
import { anyOf } from "../../../util/patterns.ts";
import { isSource } from "../file-kinds.ts";
import { type CodeLine, readCode } from "./code.ts";
import { findAddedDependencies } from "./dependencies.ts";
import { type FileDiff, normalize, readVersion, Tally } from "./diff.ts";
import { findCheckChange } from "./settings.ts";
import { type CodeDiff, findTestFlags, mayHoldTests } from "./test-flags.ts";

const SKIP = anyOf([
  /\b(it|test|describe|suite|context|specify)(\.\w+)?\.(skip|only|todo|fails|failing|fixme|skipIf|runIf)\b/,
  /^\s*(x(it|test|describe|context)|f(it|describe))\(|\b(t|this|ctx|context)\.(skip|todo)\(/,
  /\b(it|test|describe|suite)\(.*[{,]\s*(skip|only|todo)\s*:\s*(?!\s|false)/,
  /\bmark\.(skip|skipif|xfail)\b|\bpytest\.(skip|xfail|importorskip)\(|\b__test__\s*=\s*False/,
  /@(unittest\.)?(skip(If|Unless)?\w*|expectedFailure)\b|\.skipTest\(|\braise (unittest\.)?SkipTest\b/,
  /\b[tb]\.Skip(f|Now)?\(|#\[ignore\b|#\[cfg_attr\(.*\bignore\b|#\[cfg\((any\(\)|FALSE|false)\)\]/,
  /@(Disabled\w*|Ignore)\b|\bassume(True|False)\(|\[(Ignore|Explicit)\b|\[(Fact|Theory)\(.*\bSkip\s*=|\bAssert\.(Ignore|Inconclusive)\(/,
]);
const SNAPSHOT_FILE = /\.(snap|snapshot|ambr|golden|(approved|verified)\.\w+)$|(^|\/)(__snapshots__|golden)\//;
const GO_IGNORE = /^\/\/(go:build| \+build) ignore\b/;
const SUPPRESSION = anyOf([
  /(\/\/|\/\*|<!--)\s*(@ts-(ignore|nocheck|expect-error)|(es|ox|ts|style)lint[-:]disable|biome-ignore|deno-lint-ignore|(istanbul|[cv]8) ignore|nolint|lint:ignore|NOLINT|NOSONAR|#nosec)/,
  /#\s*((type|pyright|ty): ?ignore|noqa|(ruff|flake8): ?noqa|(pylint: ?|rubocop:|shellcheck )disable|mypy: ?(ignore-errors|disable)|pragma: no cover|nosec)/,
  /^\s*(#!?\[(allow|expect)\(|@Suppress(Warnings)?\(|#pragma warning disable|\[SuppressMessage\()/,
]);

/** An added line counts as an edit of a removed line only if they are at most this many lines apart. */
const MAX_EDIT_DISTANCE = 10;

/** Facts about a set of changes that a reviewer would want to know. They say what changed, and not whether it was right. */
export function findFlags(files: FileDiff[]): Flag[] {
  const code = files.filter(({ path, from }) => isSource(path) || isSource(from ?? "")).map(readBothVersions);
  const tests = code.filter(({ path }) => mayHoldTests(path));
  return [
    ...findTestFlags(code),
    ...files.flatMap(findChangedSnapshot),
    ...findAdded("testSkipped", tests, ({ code, text }) => (SKIP.exec(code) ?? GO_IGNORE.exec(text))?.[0]),
    ...files.flatMap(findCheckChange),
    ...findAdded("suppressionAdded", code, ({ unquoted }) => SUPPRESSION.exec(unquoted)?.[0]),
    ...files.flatMap(findAddedDependencies),
  ];
}

/** A snapshot file holds a test's expected values, so `jest -u` changes assertions. New snapshots do not count. */
function findChangedSnapshot(file: FileDiff): Flag[] {
  if (!SNAPSHOT_FILE.test(file.path)) return [];
  const changed = readVersion(file, "old").find(({ isChanged, text }) => isChanged && text.trim());
  return changed ? [{ kind: "assertionChanged", path: file.path, line: changed.number }] : [];
}

const readBothVersions = (file: FileDiff): CodeDiff => ({
  ...file,
  old: readCode(readVersion(file, "old"), file.from ?? file.path),
  now: readCode(readVersion(file, "new"), file.path),
});

/**
 * Finds added lines that have a marker, such as a skipped test. A line that already had it, and was only moved or
 * edited, does not count.
 */
function findAdded(kind: FlagKind, files: CodeDiff[], findMarker: (line: CodeLine) => string | undefined): Flag[] {
  const listMarked = (lines: CodeLine[], path: string) =>
    lines.flatMap((line, i) => {
      const marker = line.isChanged ? findMarker(line) : undefined;
      if (marker === undefined) return [];
      // A decorator or a comment on a line of its own is about the next line.
      const isAlone = /^\s*([@[]|#\[|$)/.test(line.code);
      const whole = normalize(line.text + (isAlone ? lines[i + 1]?.text : ""));
      return { path, line: line.number, whole, marker: `${path} ${normalize(marker)}` };
    });
  const removed = files.flatMap(({ old, path }) => listMarked(old, path));
  const added = files.flatMap(({ now, path }) => listMarked(now, path));
  const removedLines = new Tally(removed.map(({ whole }) => whole));
  const addedLines = new Tally(added.map(({ whole }) => whole));
  const edited = removed.filter(({ whole }) => !addedLines.take(whole));
  // Match an added line with the removed line that it replaces. Their line numbers may differ by up to the size of the
  // edit.
  const takeEdited = ({ marker, line }: (typeof added)[number]): boolean => {
    const index = edited.findIndex((old) => old.marker === marker && Math.abs(old.line - line) <= MAX_EDIT_DISTANCE);
    if (index >= 0) edited.splice(index, 1);
    return index >= 0;
  };
  return added
    .filter(({ whole }) => !removedLines.take(whole))
    .filter((each) => !takeEdited(each))
    .map(({ path, line }) => ({ kind, path, line }));
}
