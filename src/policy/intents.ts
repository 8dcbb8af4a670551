import { type Arguments, readListed, readUnlisted, Unusual } from "./flags.ts";
import { HARMLESS_VARIABLES, OPEN_ENDED, PROGRAMS, type Program, SYNONYMS } from "./programs.ts";
import { isInterpreter, isWrapper, programOf } from "./wrappers.ts";

/** A recursive search through every file in some folders. */
export interface Sweep {
  folders: string[];
  /** If not empty, only file names that match these patterns are searched. */
  only: string[];
  except: string[];
  hidden: boolean;
  followsLinks: boolean;
}

/** What a command does, independent of how it is spelled. */
export interface Intent {
  /** The words of each rule that the command needs. `make lint test` needs two rules. */
  rules: string[][];
  /** Every argument that may be a path. */
  paths: string[];
  sweep?: Sweep;
}

const SUBCOMMAND = /^[a-z][a-z\d:_-]*$/;
/** Matches the path of a project's own copy of a known tool. */
const LOCAL_TOOL = /^(\.\/)?((\.?venv\/(bin|Scripts)|node_modules\/\.bin)\/(?<name>[\w.-]+)|(?<wrapper>gradlew|mvnw))$/;
/** These ways to start pytest all run the project's own code, so one rule covers them all. */
const PYTEST = /^(\.\/)?(\.?venv\/bin\/)?(python3? -m )?pytest$/;
const SCRIPT_RUNNER = /^(node|tsx|python[\d.]*|ruby|php|bash|sh)$/;
const SCRIPT_FLAGS: Program = { flags: "-uB --no-warnings --enable-source-maps --trace-warnings" };
/** The short flags with which most programs accept code or a settings file. */
const UNKNOWN_LOADS = "-c -e";

export function isHarmlessAssignment(assignment: string): boolean {
  const [name = "", value = ""] = assignment.split(/=(.*)/s);
  return HARMLESS_VARIABLES.has(name) && /^[\w.,:*@=+-]*(\/\w+)?$/.test(value) && !value.includes("..");
}

/**
 * Returns the command's intent, or `Unusual` if only a rule for the exact command would be safe. `isFile` prevents a
 * file name from being mistaken for a subcommand.
 */
export function classifyCommand(words: string[], isFile: (word: string) => boolean): Intent | Unusual {
  try {
    const intent = classifyWords(words, isFile, false);
    return { ...intent, rules: intent.rules.map(normalizeRule) };
  } catch (error) {
    if (error instanceof Unusual) return error;
    throw error;
  }
}

function normalizeRule(rule: string[]): string[] {
  const text = rule.join(" ");
  return PYTEST.test(text) ? ["pytest"] : (SYNONYMS.get(text)?.split(" ") ?? rule);
}

const withPaths = (intent: Intent, paths: string[]): Intent => ({ ...intent, paths: [...paths, ...intent.paths] });

const withPrefix = (word: string, intent: Intent, paths: string[] = []): Intent => ({
  ...withPaths(intent, paths),
  rules: intent.rules.map((rule) => [word, ...rule]),
});

/** `named` means that a runner or an interpreter was told to run this program, so its name is enough for a rule. */
function classifyWords([typed = "", ...args]: string[], isFile: (word: string) => boolean, named: boolean): Intent {
  const local = LOCAL_TOOL.exec(typed)?.groups;
  const name = local?.name ?? local?.wrapper ?? typed;
  const program = PROGRAMS.get(name);
  if (program) {
    const intent = classifyKnownProgram(program, args, isFile);
    return program.transparent ? intent : withPrefix(typed, intent);
  }
  if (SCRIPT_RUNNER.test(name))
    return withPrefix(typed === "python3" ? "python" : typed, classifyScript(name, args, isFile));
  // A program with a known name at another path could be anything, so it is not treated as the known one.
  const base = programOf([typed]);
  if (PROGRAMS.has(base) || isInterpreter(base) || isWrapper(base)) throw new Unusual();
  return withPrefix(typed, classifyUnknownProgram(args, isFile, named), typed.includes("/") ? [typed] : []);
}

function classifyKnownProgram(program: Program, args: string[], isFile: (word: string) => boolean): Intent {
  const { subcommands, bare, scripts, operands } = program;
  if (!subcommands && operands !== "command") return classifyOperands(program, args);
  if (bare && !/^[^-]/.test(args[0] ?? "")) return classifyOperands(bare, args);
  const { rest, paths } = readListed(args, program, true);
  if (!subcommands)
    return withPaths(classifyWords(commandStartedBy(rest, program), isFile, !program.transparent), paths);

  const [word = "", ...more] = rest;
  const isScript = SUBCOMMAND.test(word) && !OPEN_ENDED.test(word);
  const listed = Object.hasOwn(subcommands, word) ? subcommands[word] : undefined;
  const subcommand = listed ?? (isScript ? scripts : undefined);
  if (!subcommand) throw new Unusual();
  // A package manager can also run an installed program by name, as in `yarn jest`.
  const intent =
    !listed && isKnown(word)
      ? classifyWords(rest, isFile, true)
      : withPrefix(word, classifyKnownProgram(subcommand, more, isFile));
  return withPaths(intent, paths);
}

const isKnown = (word: string): boolean => word !== "test" && (PROGRAMS.has(word) || isInterpreter(word));

/** Returns the command that a runner starts, without the runner's own operands (a duration, or assignments). */
function commandStartedBy(words: string[], { first }: Program): string[] {
  if (first && !first.test(words[0] ?? "")) throw new Unusual(words[0]);
  const rest = first ? words.slice(1) : words;
  const start = rest.findIndex((word) => !isHarmlessAssignment(word));
  if (start < 0 || rest[start]?.includes("=")) throw new Unusual(rest[start]);
  return rest.slice(start);
}

function classifyOperands(program: Program, args: string[]): Intent {
  const read = program.loads === undefined ? readListed(args, program) : readUnlisted(args, program.loads);
  const passed = readUnlisted(read.rest, "-r -c");
  const paths = [...read.paths, ...passed.paths, ...passed.operands];
  const [first, ...others] = read.operands;
  if (first !== undefined && program.first?.test(first) === false) throw new Unusual(first);
  switch (program.operands) {
    case "text":
      return { rules: [[]], paths };
    case "none":
    case "onePath":
      if (read.operands.length > (program.operands === "onePath" ? 1 : 0)) throw new Unusual(read.operands.at(-1));
      return { rules: [[]], paths: [...paths, ...read.operands] };
    case "name":
      if (first === undefined) throw new Unusual();
      // If unknown flags come before the first operand, that operand may really be a flag's value.
      if (program.loads !== undefined && (first !== args[0] || OPEN_ENDED.test(first))) throw new Unusual();
      return { rules: [[first]], paths: [...paths, first, ...others] };
    case "goals":
      return { rules: goalsIn(read), paths };
    default: {
      const patternGiven = ["-e", "-f", "--regexp", "--files"].some((flag) => read.flags.has(flag));
      const takesPattern = program.operands === "pattern" && !(patternGiven && program.flags?.includes("--regexp"));
      const files = takesPattern ? others : read.operands;
      return { rules: [[]], paths: [...paths, ...files], sweep: sweepOf(program, read, files) };
    }
  }
}

function goalsIn({ operands, flags }: Arguments): string[][] {
  // Leave out numbers and assignments. For example, the 4 in `make -j 4` is not a goal.
  const goals = operands.filter((word) => !isHarmlessAssignment(word) && !(flags.has("-j") && /^\d+$/.test(word)));
  const odd = goals.find((goal) => goal.includes("=") || /^(deploy|publish|install)/.test(goal));
  if (odd !== undefined) throw new Unusual(odd);
  return goals.length > 0 ? goals.map((goal) => [goal]) : [[]];
}

function sweepOf({ recursive, flags = "" }: Program, read: Arguments, files: string[]): Sweep | undefined {
  const values = (...names: string[]): string[] => names.flatMap((name) => read.flags.get(name) ?? []);
  if (recursive === undefined || (recursive !== "" && values(...recursive.split(" ")).length === 0)) return undefined;
  const globs = values("-g", "--glob");
  const only = [...values("--include"), ...globs.filter((glob) => !glob.startsWith("!"))];
  const isRipgrep = flags.includes("--glob");
  return {
    folders: files.length > 0 ? files : ["."],
    only,
    // Ignore `--exclude` if there is also an include pattern, because which one wins depends on their order.
    except: only.length > 0 ? [] : values("--exclude"),
    hidden: !isRipgrep || only.length > 0,
    followsLinks: !isRipgrep && (recursive === "" || read.flags.has("-R")),
  };
}

/** Classifies an interpreter that runs a module or a project script. Inline code throws `Unusual`. */
function classifyScript(interpreter: string, args: string[], isFile: (word: string) => boolean): Intent {
  const module = interpreter.startsWith("python") ? args.indexOf("-m") : -1;
  if (module >= 0 && readListed(args.slice(0, module), SCRIPT_FLAGS).operands.length === 0)
    return withPrefix("-m", classifyWords(args.slice(module + 1), isFile, true));
  if (/^(node|tsx)$/.test(interpreter) && args[0] === "--test")
    return withPrefix("--test", classifyOperands({ loads: "-r -e -p --test-reporter --env-file" }, args.slice(1)));
  const [script, ...rest] = readListed(args, SCRIPT_FLAGS, true).rest;
  if (script === undefined || !/\.\w+$/.test(script)) throw new Unusual();
  return withPrefix(script, classifyUnknownProgram(rest, isFile, true), [script]);
}

function classifyUnknownProgram(args: string[], isFile: (word: string) => boolean, named: boolean): Intent {
  const { operands, paths } = readUnlisted(args, UNKNOWN_LOADS);
  const isWord = (word: string): boolean => SUBCOMMAND.test(word) && !isFile(word);
  const [first = ""] = args;
  const verb = operands.find((word) => OPEN_ENDED.test(word));
  if (verb !== undefined) throw new Unusual();
  const all = [...paths, ...operands];
  // A folder may share its name with a subcommand, as `test` and `build` often do.
  if (isWord(first) || /^(test|build|check|lint|docs?)$/.test(first)) return { rules: [[first]], paths: all };
  if (!named || operands.some(isWord)) throw new Unusual();
  return { rules: [[]], paths: all };
}
