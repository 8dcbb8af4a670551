import { expect, test } from "vitest";
import { readArguments } from "../../src/core/arguments.ts";

const $defs = { count: { type: "integer" }, "a/b c": { type: "integer" }, list: { anyOf: [{ type: "integer" }] } };
const read = (schema, value) =>
  readArguments(
    { id: "1", name: "t", arguments: JSON.stringify({ x: value }) },
    { name: "t", description: "", parameters: { type: "object", properties: { x: schema }, $defs } },
  ).x;
const optional = (schema) => ({ anyOf: [schema, { type: "null" }] });

test.each([
  [optional({ type: "integer" }), "10", 10],
  [optional({ type: "boolean" }), "True", true],
  [{ $ref: "#/$defs/a~1b%20c" }, "10", 10],
  [{ $ref: "#/$defs/list/anyOf/0" }, "10", 10],
  [optional({ type: "array", items: { $ref: "#/$defs/count" } }), '["1"]', [1]],
  [{ oneOf: [{ type: "integer" }, { type: "string" }] }, "10", "10"],
  [{ anyOf: [{ type: "integer" }, {}] }, "10", "10"],
  [{ type: "string", pattern: "(?i)^abc$" }, "ABC", "ABC"],
  [{ type: "string", pattern: "^[\\w\\_]+$" }, "a_b", "a_b"],
  [{ type: "number", minimum: 0, exclusiveMinimum: true }, 1, 1],
])("with the schema %j, the argument %j is converted to %j", (schema, given, meant) => {
  expect(read(schema, given)).toEqual(meant);
});

test.each([
  [{ type: "string", pattern: "^a$" }, "b"],
  [{ type: "number", minimum: 0, exclusiveMinimum: true }, 0],
  [optional({ type: "integer" }), "ten"],
])("with the schema %j, the argument %j is refused", (schema, given) => {
  expect(() => read(schema, given)).toThrow("Call t again");
});
