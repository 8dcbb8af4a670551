import { dereference, type Schema, type SchemaDraft, Validator } from "@cfworker/json-schema";
import { readJsonFile } from "../../system/files/files.ts";
import { type Phrase, UserError } from "../../util/phrase.ts";
import { isObject, messageOf } from "../../util/text.ts";
import { texts } from "./texts.ts";

export interface OutputSchema {
  json: string;
  /** Validates a value. Each problem says where in the value it is. */
  listProblems(value: unknown): string[];
}

const TYPES: unknown[] = ["object", "array", "string", "number", "integer", "boolean", "null"];
const MAX_SCHEMA_LENGTH = 200_000;
/**
 * Checks for the values of schema keywords. A mistake in one of these keywords would make every answer wrong, or let
 * every answer pass.
 */
const KEYWORD_CHECKS: Record<string, (value: unknown) => boolean> = {
  type: (value) => [value].flat().every((type) => TYPES.includes(type)),
  required: Array.isArray,
  enum: Array.isArray,
  anyOf: Array.isArray,
  oneOf: Array.isArray,
  allOf: Array.isArray,
  properties: (value) => isObject(value) && Object.values(value).every(isSchema),
  pattern: (value) => typeof value === "string" && Boolean(new RegExp(value, "u")),
};

const isSchema = (value: unknown): boolean => isObject(value) || typeof value === "boolean";

/** Reads a JSON Schema file. An unusable schema is rejected now, before any request is paid for. */
export function readSchema(path: string): OutputSchema {
  const read = readJsonFile(path);
  const refuse = (why: Phrase): UserError => new UserError(texts.unusable(path, why), 2);
  if (read === undefined) throw refuse(texts.missing);
  if (!isObject(read)) throw refuse(texts.notObject);
  // Unwrap a schema that is in OpenAI's `response_format` form. Read as a schema itself, the wrapper would let any
  // answer pass.
  const wrapper = isObject(read.json_schema) ? read.json_schema : read;
  const schema = (isObject(wrapper.schema) ? wrapper.schema : read) as Schema;
  const json = JSON.stringify(schema);
  if (json.length > MAX_SCHEMA_LENGTH) throw refuse(texts.tooLarge);
  let fault: Phrase | undefined;
  try {
    fault = findFault(schema);
  } catch (error) {
    fault = texts.invalid(messageOf(error));
  }
  if (fault) throw refuse(fault);
  const validator = new Validator(schema, draftOf(schema), false);
  return {
    json,
    listProblems: (value) =>
      validator.validate(value).errors.map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`),
  };
}

function findFault(root: Schema): Phrase | undefined {
  const known = dereference(structuredClone(root));
  const isTarget = (uri: string): boolean => known[uri] !== undefined;
  for (const [uri, schema] of Object.entries(known)) {
    // The library also lists the content of unknown keywords, such as `examples`, which is not a schema.
    if (typeof schema === "boolean" || /#.*\/(examples?|x-[^/]*)(\/|$)/.test(uri)) continue;
    if (schema.__absolute_ref__ && !isTarget(schema.__absolute_ref__)) return texts.unknownRef(String(schema.$ref));
    for (const [keyword, isValid] of Object.entries(KEYWORD_CHECKS))
      if (keyword in schema && !isValid(schema[keyword]))
        return texts.invalid(`"${keyword}": ${JSON.stringify(schema[keyword])}`);
  }
  return undefined;
}

function draftOf({ $schema = "" }: Schema): SchemaDraft {
  if (/draft-0[34]/.test($schema)) return "4";
  if (/draft-0[67]/.test($schema)) return "7";
  return /2019-09/.test($schema) ? "2019-09" : "2020-12";
}
