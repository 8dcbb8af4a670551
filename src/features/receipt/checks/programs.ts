import type { CheckKind } from "../../../core/events/receipt.ts";
import { findWrappedCommands, programOf } from "../../../policy/wrappers.ts";

/** A command that has been recognised as a check. */
export interface CheckProgram {
  kind: CheckKind;
  /** The program's standard name, however it was started, such as "pytest" or "go test". */
  program: string;
  args: string[];
  /** The program always prints how many tests ran, so a success without that summary proves nothing. */
  needsSummary?: boolean;
  /** The script of `package.json` that the command runs. */
  script?: string;
}

/** Each row is a pattern for the first words of a command. */
const PROGRAMS: [CheckKind | "runner", string][] = [
  ["runner", "jest|vitest( run)?|mocha|_mocha|ava|jasmine|(playwright|bun|deno|react-scripts) test"],
  ["runner", "py\\.?test(-3)?|unittest( discover)?|(manage\\.py|django|django-admin) test"],
  ["runner", "go test|gotestsum|cargo (test|t|nextest run)|dotnet (test|vstest)|ctest|rspec|phpunit"],
  ["test", "tox|nox|tap|uvu|karma start|cypress run|(ng|hatch|swift|mix|rake|bazel) test"],
  ["types", "tsc|tsgo|vue-tsc|svelte-check|(flow|deno|ty|pyrefly|cargo) check|mypy|(based)?pyright"],
  ["lint", "eslint|oxlint|stylelint|xo|standard|knip|biome (check|lint|ci)|(deno|next|ng) lint"],
  ["lint", "ruff check|flake8|pylint|pyflakes|pycodestyle|pre-commit run|shellcheck|rubocop"],
  ["lint", "go vet|golangci-lint run|staticcheck|cargo clippy"],
  ["build", "(vite|next|nuxt|astro|ng|go|cargo|dotnet|swift|bazel) build|webpack|javac|msbuild|ninja|cmake --build"],
];
const PATTERNS = PROGRAMS.map(([kind, pattern]) => ({ kind, pattern: new RegExp(`^(?:${pattern})(?= |$)`) }));
const OTHER_NAMES: Record<string, string> = {
  "vitest run": "vitest",
  "py.test": "pytest",
  "pytest-3": "pytest",
  _mocha: "mocha",
  "unittest discover": "unittest",
  "cargo t": "cargo test",
};

const FORMATTER = /^(prettier|black|isort|rustfmt|(ruff|dotnet) format|(cargo|deno) fmt)(?= |$)/;
const FORMAT_CHECK = /^--(check(-only)?|verify-no-changes)$/;
/** With one of these options, a program checks nothing. */
const CHECKS_NOTHING =
  /^(-h|-help|-list|--(help|version|init|dry-run|co|collect-?only|list(-tests|Tests|FilesOnly)?|show-?[cC]onfig|show-(files|settings)|print-config|fixtures|markers|noCheck|no-run|clean))(=|$)/;
const MAKE_CHECKS_NOTHING = /^(-[a-z]*[nqtv][a-z]*|--(just-print|recon|question|touch))$/;

/** The options of package managers and of `make` that take a value. */
const VALUED = /^(-[CFfwj]|--(prefix|cwd|dir|directory|filter|workspace|file))$/;
const TEST_FILE = /(^|[/._-])(tests?|spec)([._-][^/]*)?\.([cm]?[jt]s|py)$/;
const TEST_SCRIPT = /(^|\/)(run[-_]?)?(tests?|checks?|lint|ci|verify)(\.sh)?$/;

/** The kind of check that a script, a target or a task of this name usually is. */
export function kindOfTask(name: string): CheckKind | undefined {
  if (/(^|[:_-])(watch|dev|serve|clean|update|setup|install)($|[:_-])/.test(name)) return undefined;
  if (/^(type-?checks?|types|tsc|mypy|(check|test)[:_-]types?)($|[:_-])/.test(name)) return "types";
  if (/^(lint|eslint|vet|clippy|(format|fmt|prettier)[:_-]check)($|[:_-])/.test(name)) return "lint";
  if (/^(tests?|unit|e2e|spec|coverage|check|verify|validate|ci)($|[:_-])|[:_-]tests?$/.test(name)) return "test";
  return /^(build|compile|all)($|[:_-])/.test(name) ? "build" : undefined;
}

/** Recognises a check command, even inside wrappers such as `npx`, `timeout`, `uv run` and `python -m`. */
export function recognizeCheck(words: string[]): CheckProgram | undefined {
  if (words.some((word) => CHECKS_NOTHING.test(word))) return undefined;
  const program = programOf(words);
  // Skip an argument such as `+nightly`, which names a Rust toolchain.
  const args = words.slice(1).filter((arg, i) => !(program === "cargo" && i === 0 && arg.startsWith("+")));
  const found = recognizeListed(program, args) ?? recognizeTask(program, args) ?? recognizeFile(words);
  if (found) return found;
  const inner = unwrap(program, args, words);
  return inner?.length ? recognizeCheck(inner) : undefined;
}

function recognizeListed(program: string, args: string[]): CheckProgram | undefined {
  const line = [program, ...args].join(" ");
  const formatter = FORMATTER.exec(line)?.[0];
  if (formatter) return args.some((arg) => FORMAT_CHECK.test(arg)) ? listed("lint", formatter, args) : undefined;
  if (/^(node|tsx)$/.test(program) && args.includes("--test")) {
    const rest = args.filter((arg) => arg !== "--test");
    return { kind: "test", program: "node --test", args: rest, needsSummary: true };
  }
  if (program === "java" && args.includes("org.junit.runner.JUnitCore"))
    return { kind: "test", program: "junit", args, needsSummary: true };
  if (line === "tsc -v" || /^vitest (list|watch|bench|init)\b/.test(line)) return undefined;
  for (const { kind, pattern } of PATTERNS) {
    const name = pattern.exec(line)?.[0];
    if (name) return listed(kind, name, args);
  }
  return undefined;
}

function listed(kind: CheckKind | "runner", name: string, args: string[]): CheckProgram {
  return {
    kind: kind === "runner" ? "test" : kind,
    program: OTHER_NAMES[name] ?? name,
    args: args.slice(name.split(" ").length - 1),
    needsSummary: kind === "runner",
  };
}

function recognizeTask(program: string, args: string[]): CheckProgram | undefined {
  const operands = args.filter((arg, i) => !/^-|=/.test(arg) && !VALUED.test(args[i - 1] ?? ""));
  if (/^(npm|pnpm|yarn|bun)$/.test(program)) return recognizeScript(program, args, operands);
  if (/^(mvnw?|gradlew?)$/.test(program)) return recognizeJavaBuild(program.replace(/w$/, ""), args, operands);
  if (!/^(g?make|just|task)$/.test(program) || args.some((arg) => MAKE_CHECKS_NOTHING.test(arg))) return undefined;
  const targets = operands.filter(kindOfTask);
  if (targets.length === 0 && (operands.length > 0 || !program.endsWith("make"))) return undefined;
  const kinds = targets.map(kindOfTask);
  return {
    kind: kinds.includes("test") ? "test" : (kinds[0] ?? "build"),
    program: [program, ...targets].join(" "),
    args: args.filter((arg) => !targets.includes(arg)),
  };
}

function recognizeScript(manager: string, args: string[], operands: string[]): CheckProgram | undefined {
  const [first = "", second = ""] = operands;
  const isRun = /^run(-script)?$/.test(first);
  const typed = isRun ? second : first;
  const script = !isRun && typed === "t" ? "test" : typed;
  // Decide whether this runs a package script. `npm ci` installs packages and `yarn tsc` runs a program. With npm, only
  // `test` needs no `run`.
  const isScript = isRun || (manager === "npm" ? script === "test" : !/^(ci|tsc|eslint)$/.test(script));
  const kind = isScript ? kindOfTask(script) : undefined;
  if (!kind) return undefined;
  const at = args.indexOf(typed);
  const rest = args.filter((arg, i) => i !== at && !(isRun && arg === first));
  return { kind, program: `npm run ${script}`, args: rest, script };
}

function recognizeJavaBuild(tool: string, args: string[], goals: string[]): CheckProgram | undefined {
  const has = (pattern: RegExp): boolean => goals.some((goal) => pattern.test(goal));
  if (tool === "gradle" && args.includes("-m")) return undefined;
  const rest = args.filter((arg) => !/^(test|verify|package|install|check|build)$/.test(arg));
  const skipsTests = /-D(skipTests|maven\.test\.skip)(?!=false)|(-x|--exclude-task) test/.test(args.join(" "));
  const isTest = has(/(^|:)(test|\w+Test|verify)$/) || (tool === "gradle" && has(/(^|:)check$/));
  if (isTest) return { kind: "test", program: `${tool} test`, args: rest, needsSummary: tool === "mvn" };
  if (has(/^(package|install)$|(^|:)build$/) && !skipsTests)
    return { kind: "build", program: `${tool} test`, args: rest };
  if (has(/(^|:)((test-)?compile\w*|package|install|build|assemble)$/))
    return { kind: "build", program: `${tool} build`, args };
  return has(/:check$|(^|:)lint$|Check$/) ? { kind: "lint", program: `${tool} lint`, args } : undefined;
}

/** Recognises a test file, or a project's own test script, that is run directly. */
function recognizeFile(words: string[]): CheckProgram | undefined {
  const program = programOf(words);
  const [first = "", file = "", ...args] = words;
  if (/^(node|tsx|python[\d.]*|py)$/.test(program) && TEST_FILE.test(file)) {
    const runner = file.endsWith(".py") ? "unittest" : "node --test";
    return { kind: "test", program: runner, args: [file, ...args], needsSummary: true };
  }
  const script = /^(ba)?sh$/.test(program) ? words.slice(1) : words;
  const isProjectFile = script !== words || /^[^/].*\//.test(first);
  if (!isProjectFile || !TEST_SCRIPT.test(script[0] ?? "")) return undefined;
  const kind = script[0]?.includes("lint") ? "lint" : "test";
  return { kind, program: script[0]?.replace(/^\.\//, "") ?? "", args: script.slice(1) };
}

/** Returns the command that a wrapper runs, if the wrapper also passes on that command's exit status. */
function unwrap(program: string, args: string[], words: string[]): string[] | undefined {
  const [first = ""] = args;
  if (/^(xargs|find|watch|setsid)$/.test(program)) return undefined;
  if (/^(pnpm|yarn|bun)$/.test(program) && !/^(exec|dlx|x|-.*)$/.test(first))
    return args.slice(first === "run" ? 1 : 0);
  if (program === "node" && first.includes("node_modules/")) return [first.replace(/\.[cm]?js$/, ""), ...args.slice(1)];
  if (/^(python[\d.]*|py|coverage)$/.test(program)) {
    const module = args.indexOf("-m");
    if (first.endsWith("manage.py")) return args;
    return module < 0 || args.slice(0, module).some((arg) => /\.py$|^-c$/.test(arg))
      ? undefined
      : args.slice(module + 1);
  }
  if (/^(c8|nyc|cross-env|xvfb-run)$/.test(program)) return unwrap("env", args, ["env", ...args]);
  if (/^(uv|pdm|hatch|conda|pixi)$/.test(program) && first === "run")
    return args.slice(1).filter((_, i, rest) => i >= rest.findIndex(isProgramAt));
  const [inner] = findWrappedCommands(words, []);
  return Array.isArray(inner) ? inner : undefined;
}

const isProgramAt = (arg: string, i: number, args: string[]): boolean =>
  !arg.startsWith("-") && !/^(-[np]|--(with|group|extra|python|project|package|name))$/.test(args[i - 1] ?? "");
