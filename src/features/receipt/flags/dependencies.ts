import { posix } from "node:path";
import type { Flag } from "../../../core/events/receipt.ts";
import { parseToml, TomlError } from "../../../system/files/toml.ts";
import { isObject, tryJson } from "../../../util/text.ts";
import { type FileDiff, joinLines, readVersion } from "./diff.ts";

type Lister = (text: string) => string[] | undefined;

const matching =
  (pattern: RegExp): Lister =>
  (text) =>
    [...text.matchAll(pattern)].map((match) => match[1] ?? "");

/**
 * For each kind of manifest, a function that lists its packages, or returns undefined if the manifest cannot be parsed.
 */
const MANIFESTS: [RegExp, Lister][] = [
  [/^(package|composer)\.json$/, (text) => listIn(text ? tryJson(text) : {})],
  [/^(pyproject\.toml|Cargo\.toml|Pipfile)$/, listToml],
  [/^(.*[-_])?requirements.*\.(txt|in)$/, matching(/^([A-Za-z\d][\w.-]*)\s*(?:[[<>=!~;@#]|$)/gm)],
  [/^go\.mod$/, matching(/^(?:require)?[ \t]+([\w.-]+\.\w+\/\S+) v\S+[ \t]*$/gm)],
  [/^pom\.xml$/, matching(/<dependency>\s*(?:<groupId>[^<]*<\/groupId>\s*)?<artifactId>([^<]+)/g)],
  [/^build\.gradle(\.kts)?$/, matching(/^[ \t]*(?:\w*[iI]mplementation|api|\w+Only)[ (]+["']([^:"']+:[^:"']+)/gm)],
  [/\.([cf]sproj|props)$/, matching(/<PackageReference\s+Include="([^"]+)"/g)],
  [/^Gemfile$/, matching(/^[ \t]*gem ["']([^"']+)/gm)],
];
const DEPENDENCY_KEY = /(^|-|[a-z](?=D))[dD]ependencies$|^(dependency-groups|require(s|-dev)?|(dev-)?packages)$/;

export function findAddedDependencies(file: FileDiff): Flag[] {
  const list = MANIFESTS.find(([name]) => name.test(posix.basename(file.path)))?.[1];
  if (!list || file.change === "removed") return [];
  const lines = readVersion(file, "new");
  // A Go module that was there as an indirect dependency is not new.
  const old = list(joinLines(readVersion(file, "old")).replaceAll("// indirect", ""));
  if (!old) return [];
  // Skip the project's own name. A Python project lists itself in order to depend on its own extras.
  const ownName = /^name = "(.+)"/m.exec(joinLines(lines))?.[1] ?? "";
  const known = new Set([...old, ownName].map(canonical));
  const added = [...new Set(list(joinLines(lines)))].filter((name) => !known.has(canonical(name)));
  return added.map((name) => {
    const line = lines.find(
      ({ text, isChanged }) =>
        isChanged &&
        text.split(/[^\w@/.:-]+|dependencies\./).some((word) => word === name || word.startsWith(`${name}:`)),
    );
    return { kind: "dependencyAdded", path: file.path, line: line?.number, name };
  });
}

/**
 * Normalizes a package name. A new major version of a Go module has a new path, and Python treats `-` and `_` as equal.
 */
const canonical = (name: string): string =>
  name
    .toLowerCase()
    .replace(/\/v\d+$/, "")
    .replaceAll("_", "-");

function listToml(text: string): string[] | undefined {
  try {
    return listIn(parseToml(text));
  } catch (error) {
    if (error instanceof TomlError) return undefined;
    throw error;
  }
}

function listIn(table: unknown): string[] | undefined {
  if (!isObject(table)) return undefined;
  return Object.entries(table).flatMap(([key, value]) => {
    if (!DEPENDENCY_KEY.test(key)) return listIn(value) ?? [];
    // In Python's dependency group tables, the keys are group names and not package names.
    const isGrouped = /^(optional-dependencies|dependency-groups)$/.test(key);
    if (isObject(value) && !isGrouped) return Object.keys(value).filter((name) => !/^(python|php|find)$/.test(name));
    if (key === "packages") return [];
    const specifiers = isObject(value) ? Object.values(value).flat() : [value].flat();
    return specifiers.flatMap((each) => (typeof each === "string" ? (/^[\w.-]+/.exec(each)?.[0] ?? []) : []));
  });
}
