import { type Context, createContext, runInContext } from "node:vm";
import { type OutputUnit, Validator } from "@cfworker/json-schema";
import type { JsonObject } from "./text.ts";

const MAX_CHECK_MS = 500;
/** The keywords that run a regular expression, and those that could refuse a good call once they are gone. */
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

/** A pattern in another language's dialect is left to the tool to check, since the model could never satisfy it here. */
export function listSchemaErrors(args: JsonObject, schema: JsonObject, ignored: string[] = []): OutputUnit[] {
  const json = JSON.stringify(schema, (key, value) => {
    const foreign = key === "pattern" && typeof value === "string" && !compiles(value);
    return foreign || ignored.includes(key) ? undefined : value;
  });
  const draft = /"exclusiveM(in|ax)imum":(true|false)/.test(json) ? "4" : "2019-09";
  return new Validator(JSON.parse(json), draft, false).validate(args).errors;
}

/** For someone else's schema, whose patterns may backtrack for years. What cannot be checked here is left to the tool. */
export function errorsWithinLimit(args: JsonObject, schema: JsonObject): OutputUnit[] {
  return (
    withinLimit(() => listSchemaErrors(args, schema)) ?? withinLimit(() => listSchemaErrors(args, schema, RISKY)) ?? []
  );
}

/** Only a script's timeout can stop a regular expression that is running. */
function withinLimit(check: () => OutputUnit[]): OutputUnit[] | undefined {
  timed ??= createContext();
  timed.check = check;
  try {
    return runInContext("check()", timed, { timeout: MAX_CHECK_MS });
  } catch {
    // Out of time, or a schema that the validator cannot follow, such as one that refers to another file.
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
