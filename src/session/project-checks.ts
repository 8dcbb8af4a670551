import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { tolerate, UNREACHABLE } from "../system/errors.ts";
import { decodeText } from "../system/files/files.ts";
import { namesIn } from "../system/files/paths.ts";
import { isObject, type JsonObject, tryJson } from "../util/text.ts";

const MAX_MANIFEST_BYTES = 2 ** 20;
/** A package script longer than this is not shown at all, because half a command would mislead the model. */
const MAX_SHOWN_SCRIPT_LENGTH = 70;
const LOCKFILES = { "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun run", "bun.lockb": "bun run" };
const CHECK_NAME =
  /^(?:(?:test|lint|check|verify|tsc|types|type-?check|check-types)(?:[:_-][\w:-]+)?|\w+[:_-]check|build)$/;
/** The same tests with another reporter, or a part of a part of a check, such as `check:type:js`. */
const REPEATS_ANOTHER = /^test(?=[:_-](?:ci|cov|coverage|tap|all)$)|^\w+:\w+(?=:)/;
const CHANGES_OR_WAITS = /fix|watch|write|update|debug|\b(?:dev|ui)\b/;

/** Maps a file in the project's top folder to the check commands that it implies. */
const BY_FILE: [RegExp, string[]][] = [
  [/^Cargo\.toml$/, ["cargo test", "cargo clippy"]],
  [/^go\.mod$/, ["go test ./...", "go vet ./..."]],
  [/^\.golangci\./, ["golangci-lint run"]],
  [/^pom\.xml$/, ["mvn test"]],
  [/^gradlew$/, ["./gradlew test"]],
  [/\.(sln|[cf]sproj)$/, ["dotnet test"]],
  [/^\.rspec$/, ["bundle exec rspec"]],
  [/^\.rubocop\.yml$/, ["bundle exec rubocop"]],
];
/** Node tools that are suggested to the model only if no script in package.json runs them. */
const NODE_TOOLS: [RegExp, string][] = [
  [/^tsconfig\.json$/, "tsc --noEmit"],
  [/^(eslint\.config\.|\.eslintrc)/, "eslint ."],
  [/^biome\.jsonc?$/, "biome check"],
];
/** Python tools, each detected by its own config file or by its name in the project's settings. */
const PYTHON_TOOLS: [RegExp, string][] = [
  [/^(pytest\.ini|conftest\.py)$/, "pytest"],
  [/^\.?ruff\.toml$/, "ruff check"],
  [/^\.flake8$/, "flake8"],
  [/^\.?pylintrc$/, "pylint ."],
  [/^\.?mypy\.ini$/, "mypy ."],
  [/^pyrightconfig\.json$/, "pyright"],
];

/** The commands that test, lint, type-check and build a project. Variants such as `test:e2e` come last. */
export function listProjectChecks(workspace: string): string[] {
  const names = namesIn(workspace);
  const read = (name: string): string => (names.includes(name) ? readManifest(join(workspace, name)) : "");
  const manifest = tryJson(read("package.json"));
  const commands = [
    ...(isObject(manifest) ? listNodeChecks(manifest, names) : []),
    ...BY_FILE.flatMap(([file, commands]) => (names.some((name) => file.test(name)) ? commands : [])),
    ...listPythonChecks(["pyproject.toml", "setup.cfg", "tox.ini"].map(read).join("\n"), names, workspace),
    ...listTargets(read("Makefile")).map((target) => `make ${target}`),
    ...listTargets(read("justfile") + read("Justfile")).map((target) => `just ${target}`),
  ];
  const rank = (command: string): number => Number(/^[\w ]+ (test|lint|check)[:_-](?!types)\S+$/.test(command));
  return [...new Set(commands)].sort((a, b) => rank(a) - rank(b));
}

function readManifest(path: string): string {
  const read = (): string => {
    const stats = statSync(path);
    return stats.isFile() && stats.size < MAX_MANIFEST_BYTES ? decodeText(readFileSync(path)) : "";
  };
  return tolerate(UNREACHABLE, read) ?? "";
}

const isCheckName = (name: string): boolean => CHECK_NAME.test(name) && !CHANGES_OR_WAITS.test(name);

const programOf = (command: string): string => command.split(" ")[0] ?? "";

function listNodeChecks(manifest: JsonObject, names: string[]): string[] {
  const scripts = isObject(manifest.scripts) ? manifest.scripts : {};
  const runner = Object.entries(LOCKFILES).find(([file]) => names.includes(file))?.[1] ?? "npm run";
  const checks = Object.keys(scripts).filter(isCheckName);
  const isRepeat = (name: string): boolean => checks.includes(REPEATS_ANOTHER.exec(name)?.[0] ?? "");
  const { test } = scripts;
  const hasTests = typeof test === "string" && !test.includes("no test specified");
  const shownScript = hasTests && test.length <= MAX_SHOWN_SCRIPT_LENGTH ? ` (${test})` : "";
  const scripted = checks.map((name) => scripts[name]).join(" ");
  const unscripted = NODE_TOOLS.filter(
    ([file, command]) => names.some((name) => file.test(name)) && !scripted.includes(programOf(command)),
  );
  return [
    ...(hasTests ? [`${runner.replace("npm run", "npm")} test${shownScript}`] : []),
    ...checks.filter((name) => name !== "test" && !isRepeat(name)).map((name) => `${runner} ${name}`),
    ...unscripted.map(([, command]) => `npx ${command}`),
  ];
}

function listPythonChecks(settings: string, names: string[], workspace: string): string[] {
  const used = PYTHON_TOOLS.filter(
    ([file, command]) =>
      names.some((name) => file.test(name)) || new RegExp(`\\b${programOf(command)}\\b`).test(settings),
  );
  return used.map(([, command]) => {
    const isInstalledIn = (folder: string): boolean =>
      namesIn(join(workspace, folder, "bin")).includes(programOf(command));
    const environment = [".venv", "venv"].find(isInstalledIn);
    return environment ? `${environment}/bin/${command}` : command;
  });
}

function listTargets(text: string): string[] {
  return [...text.matchAll(/^([\w-]+) *:(?!=)/gm)].map(([, target = ""]) => target).filter(isCheckName);
}
