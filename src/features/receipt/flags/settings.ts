import { posix } from "node:path";
import type { Flag } from "../../../core/events/receipt.ts";
import { isObject, tryJson } from "../../../util/text.ts";
import { kindOfTask } from "../checks/programs.ts";
import { type FileDiff, joinLines, type Line, normalize, readVersion } from "./diff.ts";

const CI =
  /(^|\/)(\.github\/(workflows|actions)\/.*\.ya?ml|\.circleci\/.*|\.buildkite\/.*|\.(gitlab-ci|travis|drone)\.yml|(azure|bitbucket)-pipelines\.yml|\.?appveyor\.yml|Jenkinsfile|\.husky\/[\w-]+)$/;
const SETTINGS =
  /^((jest|vitest|playwright|cypress|karma|ava|eslint|stylelint)\.(config|conf|workspace|setup)\..*|\.(eslintrc|mocharc|nycrc|c8rc|stylelintrc|oxlintrc|golangci)(\..*)?|\.eslintignore|\.npmrc|[tj]sconfig(\..*)?\.json|biome\.jsonc?|(pytest|tox|\.?mypy)\.ini|noxfile\.py|\.?(ruff|clippy|nextest)\.toml|\.flake8|\.?pylintrc|\.coveragerc|pyrightconfig\.json|\.pre-commit-config\.yaml|phpunit\.xml.*|checkstyle\.xml|.*\.runsettings|\.rspec|\.rubocop\.yml)$/;
const SCRIPT =
  /(^|\/)((run[-_]?)?(tests?|checks?|lint|ci|verify)\.(sh|bat|ps1)|(scripts?|bin|ci)\/(test|check|lint)|runtests\.py)$/;
const CHECK_TABLE =
  /^(tool[.:])?(pytest|mypy|ruff|pyright|pylint|flake8|coverage|tox|ty)\b|^(workspace\.)?lints\b|^test$|^profile\.test/;
const PACKAGE_SETTINGS = ["jest", "mocha", "ava", "eslintConfig", "nyc", "c8"];

/** For files that also hold other settings, the pattern of the lines that configure a check. */
const CHECK_LINES: [file: RegExp, line: RegExp][] = [
  [
    /^conftest\.py$/,
    /pytest_(collection|ignore_collect|runtest|sessionfinish|pyfunc_call|report)|collect_ignore|exitstatus/,
  ],
  [/^vite\.config\./, /^\s*(test|passWithNoTests)\s*:|\.(test|spec)\b/],
  [
    /^pom\.xml$/,
    /<(skip(Tests|ITs)?|maven\.test\.\w+|testFailureIgnore|(ex|in)clude|excludedGroups|failOnViolation)\b/,
  ],
  [/^build\.gradle(\.kts)?$/, /ignoreFailures|\btest\s*[{.]|(ex|in)cludeTe?(sts|ags)|abortOnError/],
  [
    /\.([cf]sproj|props)$/,
    /<(NoWarn|TreatWarningsAsErrors|IsTestProject|Nullable|VSTestTestCaseFilter)\b|<Compile Remove/,
  ],
  [/^Cargo\.toml$/, /^\s*(autotests|test|doctest|harness)\s*=/],
];

/** Flags a change to a CI workflow, a check's script or a checker's settings. Comments and layout do not count. */
export function findCheckChange(file: FileDiff): Flag[] {
  const { path, from } = file;
  const name = posix.basename(path);
  const flag = (line?: number, subject?: string): Flag[] => [
    { kind: "checkChanged", path, line: file.change === "changed" ? line : undefined, name: subject },
  ];
  if (from !== undefined && isWholly(from) && !isWholly(path)) return flag();
  if (name === "package.json") return findScriptChange(file, flag);
  const select = chooseSelector(path, name);
  if (!select) return [];
  if (!file.lines) return isWholly(path) ? flag() : [];
  const [old = [], now = []] = (["old", "new"] as const).map((version) =>
    select(readVersion(file, version)).filter(({ text }) => !/^\s*(#|\/\/|$)/.test(text)),
  );
  if (normalize(joinLines(old)) === normalize(joinLines(now))) return [];
  const changed = [...now, ...old].filter(({ isChanged }) => isChanged).map(({ number }) => number);
  return flag(changed.length > 0 ? changed.reduce((a, b) => Math.min(a, b)) : undefined);
}

const isWholly = (path: string): boolean => CI.test(path) || SETTINGS.test(posix.basename(path)) || SCRIPT.test(path);

/** Returns a function that selects the lines of a file that configure checks. */
function chooseSelector(path: string, name: string): ((lines: Line[]) => Line[]) | undefined {
  if (isWholly(path)) return (lines) => lines;
  if (/^(GNUm|M|m)akefile$|^[jJ]ustfile$/.test(name))
    return (lines) => selectUnder(lines, /^([^\s:=#][^:=]*):(?!=)|^[^\s#]/, isCheckTarget);
  const pattern = CHECK_LINES.find(([file]) => file.test(name))?.[1];
  const hasTables = /^(pyproject\.toml|setup\.cfg|Cargo\.toml)$/.test(name);
  if (!pattern && !hasTables) return undefined;
  return (lines) => [
    ...(hasTables ? selectUnder(lines, TABLE, (table) => CHECK_TABLE.test(table)) : []),
    ...lines.filter(({ text }) => pattern?.test(text)),
  ];
}

const isCheckTarget = (targets: string): boolean =>
  targets.split(/\s+/).some((target) => (kindOfTask(target) ?? "build") !== "build");

const TABLE = /^\[\[?([\w.:"' ()=*,-]+)\]\]?\s*(#.*)?$/;

/** The lines under each heading whose name is wanted, with that heading. */
function selectUnder(lines: Line[], heading: RegExp, isWanted: (name: string) => boolean): Line[] {
  let isInside = false;
  return lines.filter(({ text }) => {
    const match = heading.exec(text);
    if (match) isInside = isWanted(match[1] ?? "");
    return isInside;
  });
}

function findScriptChange(file: FileDiff, flag: (line?: number, name?: string) => Flag[]): Flag[] {
  const lines = readVersion(file, "new");
  const old = listCheckEntries(readVersion(file, "old"));
  const now = listCheckEntries(lines);
  // A new package script does not change a check, unless npm runs it with an existing one, as it runs `pretest` with
  // `test`.
  const isPartOfOld = (name: string): boolean =>
    old.has(name) ||
    old.has(name.replace(/^(pre|post)/, "")) ||
    (file.change === "changed" && PACKAGE_SETTINGS.includes(name));
  const changed = [...new Set([...old.keys(), ...now.keys()])].filter(
    (name) => old.get(name) !== now.get(name) && isPartOfOld(name),
  );
  return changed.flatMap((name) => {
    const own = [...lines, ...readVersion(file, "old")].filter(({ text }) => text.includes(`"${name}"`));
    return flag((own.find(({ isChanged }) => isChanged) ?? own[0])?.number, name);
  });
}

function listCheckEntries(lines: Line[]): Map<string, string> {
  const manifest = tryJson(joinLines(lines));
  if (!isObject(manifest)) return new Map();
  const scripts = Object.entries(isObject(manifest.scripts) ? manifest.scripts : {});
  const entries = [
    ...scripts.filter(([name]) => kindOfTask(name.replace(/^(pre|post)(?!ttier)/, ""))),
    ...Object.entries(manifest).filter(([name]) => PACKAGE_SETTINGS.includes(name)),
  ];
  return new Map(entries.map(([name, value]) => [name, JSON.stringify(value)]));
}
