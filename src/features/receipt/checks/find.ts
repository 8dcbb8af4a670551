import { type Command, forEachChild, parse, type SyntaxNode } from "unbash";
import { parseCommandLine } from "../../../policy/command-line.ts";
import { findWrappedCommands } from "../../../policy/wrappers.ts";
import { type CheckProgram, recognizeCheck } from "./programs.ts";
import { isAssignment, readSetup, type Setup, selectSetup } from "./setup.ts";

/** A check command, and its position in a command line. */
export interface CheckSite extends CheckProgram {
  /** The check's command without its redirections, after the earlier commands that change its environment. */
  command: string;
  /** The variables that the line sets for the check, as `NAME=value`, and its other changes to the environment. */
  variables: string[];
  rerun?: string;
  start: number;
  end: number;
  /** The check cannot be wrapped without changing what the line does, so its exit status is not known. */
  isUnobserved?: boolean;
  /** The exit status may come from another command, so only a failure can be trusted. */
  hidesStatus?: boolean;
  /** The check is a whole command line that the user named as a check. */
  isWholeLine?: boolean;
  /** The check's output goes into a pipe. */
  isPiped?: boolean;
  /** A group or a function around the check may redirect its output. */
  isRedirected?: boolean;
  /** The file that the check's own redirection overwrites, as written in the command line. */
  outputFile?: string;
  /** The check itself has an output redirection. */
  redirectsOutput?: boolean;
}

type Surroundings = Pick<CheckSite, "isUnobserved" | "isPiped" | "isRedirected">;

/** The nesting limit, in syntax nodes. The permission policy denies a command line that is nested deeper. */
const MAX_DEPTH = 500;
/** Matches shell variables such as `$?`, whose values would change if a command were wrapped. */
const READS_SHELL_STATE = /\$\{?(\?|_\b|PIPESTATUS)/;

/** Finds the checks in a command line. `named` are the commands that the user has named as checks. */
export function findChecks(line: string, named: readonly string[]): CheckSite[] {
  const root = parse(line);
  const sites: CheckSite[] = [];
  const setup: Setup[] = [];
  const redefined = new Set<string>();
  let hasExec = false;

  function visitCommand(node: Command, source: string, around: Surroundings): void {
    const words = [...(node.name ? [node.name] : []), ...node.args];
    const values = words.map((word) => (word.type === "Word" ? word.value : word.text));
    const variables = node.prefix.flatMap((each) => (each.type === "Assignment" ? each.text : []));
    const command = [...variables, ...words.map(({ text }) => text)].join(" ");
    const [name = ""] = values;
    hasExec ||= name === "exec";
    const change = readSetup(node, values, command);
    const found = recognize(values, command, named);
    // A check that is sourced, as in `. ./check.sh`, is not a step that prepares a check.
    if (change && !found) setup.push(change);
    if (!found) return;
    const hasDocument = node.redirects.some(({ type }) => type === "HereDoc");
    const earlier = selectSetup(setup, command, line);
    const after = (steps: Setup[]): string => [...steps.map((step) => step.command), command].join(" && ");
    const fullCommand = after(earlier.filter(({ effects }) => effects.length > 0));
    // A wrapper such as `env` takes variables as its arguments.
    const wrapped = values.filter((word) => isAssignment(word) && !found.args.includes(word));
    sites.push({
      ...found,
      ...around,
      ...describeRedirections(node),
      command: fullCommand,
      variables: [...earlier.flatMap(({ effects }) => effects), ...variables, ...wrapped],
      rerun: /[$`]/.test(fullCommand.replace(/'[^']*'|\$(PATH|PWD|HOME)\b/g, "")) ? undefined : after(earlier),
      start: node.pos,
      end: node.end,
      hidesStatus: found.hidesStatus || redefined.has(name),
      isRedirected: around.isRedirected || hasExec,
      isUnobserved:
        around.isUnobserved || hasDocument || source !== line || name === "exec" || READS_SHELL_STATE.test(command),
    });
  }

  function visit(node: SyntaxNode, source: string, around: Surroundings, depth: number): void {
    if (depth > MAX_DEPTH) return;
    if (node.type === "Function") redefined.add(node.name.value);
    if (node.type === "Command") visitCommand(node, source, around);
    const ownSource = (node.type === "Script" && node.source) || source;
    forEachChild(node, (child) => visit(child, ownSource, surround(node, child, around), depth + 1));
  }

  visit(root, line, { isUnobserved: Boolean(root.errors?.length) }, 0);
  const whole = line.trim();
  if (!named.includes(whole) || sites.some(({ command }) => command === whole)) return sites;
  const site = { ...asNamed(whole), command: whole, variables: [], rerun: whole, start: 0, end: line.length };
  return [...sites, { ...site, isWholeLine: true, isUnobserved: Boolean(root.errors?.length) }];
}

function surround(parent: SyntaxNode, child: SyntaxNode, around: Surroundings): Surroundings {
  if (parent.type === "Pipeline") {
    const operator = parent.operators[(parent.commands as readonly SyntaxNode[]).indexOf(child)];
    return operator ? { ...around, isPiped: true, isRedirected: around.isRedirected || operator === "|&" } : around;
  }
  if (parent.type === "CommandExpansion")
    return { ...around, isPiped: true, isUnobserved: around.isUnobserved || parent.text.startsWith("`") };
  if (parent.type === "Redirected" || parent.type === "Function") return { ...around, isRedirected: true };
  const isBackground = parent.type === "Statement" && parent.background;
  const isApart = isBackground || ["Coproc", "ProcessSubstitution", "HereDoc"].includes(parent.type);
  return isApart ? { ...around, isUnobserved: true } : around;
}

function describeRedirections({ redirects }: Command): Pick<CheckSite, "outputFile" | "redirectsOutput"> {
  const outputs = redirects.flatMap((each) =>
    each.type === "Redirect" && each.operator.includes(">") && each.operator !== ">&" ? each : [],
  );
  const file = outputs.find(({ operator, target }) => !operator.endsWith(">>") && target?.value !== "/dev/null");
  const text = file?.target?.text;
  // Accept the file name only if expanding it runs nothing, because it is expanded a second time to read the file.
  return { redirectsOutput: outputs.length > 0, outputFile: text && !/[(`]/.test(text) ? text : undefined };
}

const asNamed = (command: string): CheckProgram => ({ kind: "test", program: command, args: [] });

function recognize(
  words: string[],
  command: string,
  named: readonly string[],
): (CheckProgram & Pick<CheckSite, "hidesStatus">) | undefined {
  const known = recognizeCheck(words);
  if (known)
    return { ...known, hidesStatus: words.some((word) => /^--(exit-zero|fail-never|ignore-errors)$/.test(word)) };
  const name = named.find((each) => command === each || command.startsWith(`${each} `));
  if (name) return { ...asNamed(name), args: words.slice(name.split(" ").length) };
  // Look inside a wrapped script, as in `bash -c "npm test"`. Only a chain of `&&` is sure to report a failure.
  const script = findWrappedCommands(words, []).find((inner) => typeof inner === "string");
  if (script === undefined) return undefined;
  const inner = parseCommandLine(script).commands.flatMap((each) => recognizeCheck(each.words) ?? []);
  const main = inner.find(({ kind }) => kind === "test") ?? inner[0];
  return main && { ...main, program: command, args: [], script: undefined, hidesStatus: !passesFailureOn(script) };
}

/** Whether a script is sure to fail if one of its commands does. */
export const passesFailureOn = (script: string): boolean =>
  !/[|;&\n!]|\bexit\b|--exit-zero/.test(script.trim().replace(/'[^']*'|"[^"]*"|&&|\d>&\d/g, ""));
