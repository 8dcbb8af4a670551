import { type Context, createContext, runInContext } from "node:vm";
import { type OutputUnit, Validator } from "@cfworker/json-schema";
import type { JsonObject } from "./text.ts";

const MAX_CHECK_MS = 500;
/**
 * The schema keywords that run a regular expression, plus the keywords that could reject a valid call if those were
 * removed.
 */
const RISKY = [
  "pattern",
  "patternProperties",
  "format",
  "additionalProperties",
  "unevaluatedProperties",
  "oneOf",
  "not",
  "if",
];

let timed: Context | undefined;
/** A tool's schema never changes, and preparing it costs more than a validation. */
const validators = new WeakMap<JsonObject, Validator>();

/**
 * Validates arguments. A pattern that JavaScript cannot compile is skipped and left for the tool to check, because no
 * value could ever satisfy it here.
 */
export function listSchemaErrors(args: JsonObject, schema: JsonObject): OutputUnit[] {
  const validator = validators.get(schema) ?? createValidator(schema);
  validators.set(schema, validator);
  return validator.validate(args).errors;
}

function createValidator(schema: JsonObject, ignored: string[] = []): Validator {
  const json = JSON.stringify(schema, (key, value) => {
    const foreign = key === "pattern" && typeof value === "string" && !compiles(value);
    return foreign || ignored.includes(key) ? undefined : value;
  });
  const draft = /"exclusiveM(in|ax)imum":(true|false)/.test(json) ? "4" : "2019-09";
  return new Validator(JSON.parse(json), draft, false);
}

/**
 * Validates against a third-party schema with a time limit, because its patterns may backtrack for a very long time.
 * Anything that cannot be checked in time is left for the tool to check.
 */
export function errorsWithinLimit(args: JsonObject, schema: JsonObject): OutputUnit[] {
  return (
    withinLimit(() => listSchemaErrors(args, schema)) ??
    withinLimit(() => createValidator(schema, RISKY).validate(args).errors) ??
    []
  );
}

/** Runs the check in a `vm` context, because only a script timeout can stop a running regular expression. */
function withinLimit(check: () => OutputUnit[]): OutputUnit[] | undefined {
  timed ??= createContext();
  timed.check = check;
  try {
    return runInContext("check()", timed, { timeout: MAX_CHECK_MS });
  } catch {
    // The check timed out, or the validator cannot handle the schema, for example because it refers to another file.
    return undefined;
  }
}

function compiles(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern, "u"));
  } catch {
    return false;
  }
}
