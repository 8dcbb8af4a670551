import { posix } from "node:path";
import type { CheckRun, CheckScope } from "../../../core/events/receipt.ts";
import type { CheckProgram } from "./programs.ts";

/**
 * Options that change how a result is shown, or when a run stops after a failure, but not what a passing run has
 * checked.
 */
const COSMETIC =
  /^(--|clean|-[qvxsB]+|-r[a-zA-Z]+|-count=1|-j\d*|-cover|--(pdb|trace|showlocals|inspect(-brk)?|quiet|silent|verbose|run|ci|bail|exitfirst|noEmit|no-?capture|no-header|no-fail-fast|(no-)?colou?rs?(=.*)?|pretty|nologo|offline|batch-mode|coverage|runInBand|(tb|reporter|test-reporter|console|maxfail|durations)=.*|watch(All)?=false))$/;
/** Options that make a run check more. A run without them does not cover a run with them. */
const WIDENING =
  /^--?(workspaces?|all|ignored|include-ignored|race|strict|tags|features|recursive|filter|project|config|prefix|[pcCPrw]$)/;
/** A variable may switch tests on, as in `FULL=1 npm test`, unless it only passes options or asks for more output. */
const WIDENING_VARIABLE = /^(?!\w*(ADDOPTS|DEBUG|LOG|TRACE|VERBOSE)\w*=)\w+=/;
const HARMLESS_VARIABLE =
  /^(CI|TERM|PATH|PYTHON(PATH|UNBUFFERED|DONTWRITEBYTECODE)|(NO|FORCE)_COLOR|RUST_BACKTRACE|GOCACHE)=/;

export const isHarmlessVariable = (variable: string): boolean => HARMLESS_VARIABLE.test(variable);

export function scopeOf({ program, args }: Pick<CheckProgram, "program" | "args">, variables: string[]): CheckScope {
  const options = variables.filter((variable) => !isHarmlessVariable(variable));
  const paths: string[] = [];
  for (const [i, arg] of args.entries()) {
    const previous = args[i - 1] ?? "";
    if (COSMETIC.test(arg)) continue;
    // It is unknown which options take a value. Mistaking a path for a value is safe, because the run then only seems
    // to cover less.
    const mayBeValue = /^-[^=]+$/.test(previous) && !COSMETIC.test(previous);
    if (arg.startsWith("-")) options.push(arg);
    else if (mayBeValue) options.push(`${previous} ${arg}`);
    else paths.push(posix.normalize(arg).replace(/\/$/, ""));
  }
  if (!program.startsWith("go ")) return { program, options, paths: paths.includes(".") ? [] : paths };
  // Go checks one package, unless the path ends in three dots.
  const packages = (paths.length > 0 ? paths : ["."]).map((path) => (path.endsWith("...") ? path : `${path}/*.go`));
  return { program, options, paths: packages.includes("...") ? [] : packages.map((path) => path.replace("/...", "")) };
}

export const isSameCheck = (one: CheckRun, other: CheckRun): boolean =>
  one.command === other.command && one.folder === other.folder;

export const isSameProgram = (one: CheckRun, other: CheckRun): boolean =>
  one.scopes.some(({ program }) => other.scopes.some((scope) => scope.program === program));

/** Whether `wide` checked everything that `narrow` did. Returns false if that is uncertain. */
export function covers(wide: CheckRun, narrow: CheckRun): boolean {
  if (isSameCheck(wide, narrow)) return true;
  return (
    wide.folder === narrow.folder && narrow.scopes.every((inner) => wide.scopes.some((outer) => includes(outer, inner)))
  );
}

function includes(wide: CheckScope, narrow: CheckScope): boolean {
  if (wide.program !== narrow.program || !wide.options.every((option) => narrow.options.includes(option))) return false;
  const widens = (option: string): boolean => WIDENING.test(option) || WIDENING_VARIABLE.test(option);
  if (narrow.options.some((option) => widens(option) && !wide.options.includes(option))) return false;
  if (wide.paths.length === 0) return true;
  const isIncluded = (path: string): boolean =>
    wide.paths.some((outer) => path === outer || ["/", "::", "."].some((mark) => path.startsWith(outer + mark)));
  return narrow.paths.length > 0 && narrow.paths.every(isIncluded);
}
