import fc from "fast-check";
import { expect, test } from "vitest";
import { plainSchema } from "../../src/util/plain-schema.ts";

const text = { type: "string" };
const object = (properties, more = {}) => ({ type: "object", properties, ...more });
const $defs = {
  "a/b c": { type: "integer" },
  base: object({ id: text }, { required: ["id"] }),
  node: object({ next: { anyOf: [{ $ref: "#/$defs/node" }, { type: "null" }] } }),
  loop: { $ref: "#/$defs/loop" },
  choice: { anyOf: [{ type: "boolean" }] },
};
const derived = (properties) => ({ allOf: [{ $ref: "#/$defs/base" }], properties });

test.each([
  [
    { type: ["null", "number"], title: "A" },
    { type: "number", description: "(may be null)" },
  ],
  [
    { anyOf: [{ type: "null" }, text], description: "A" },
    { ...text, description: "A (may be null)" },
  ],
  [{ oneOf: [{ const: "a" }, { const: "b" }] }, { ...text, enum: ["a", "b"] }],
  [{ enum: [null, "a"] }, { ...text, description: "(may be null)", enum: ["a"] }],
  [{ enum: [1, 2] }, { type: "number", description: "(one of: [1,2])" }],
  [{ enum: [] }, text],
  [{ type: ["string", "number"] }, { ...text, description: "(types: string or number)" }],
  [{ type: "object", additionalProperties: true }, { type: "object" }],
  [
    { type: "object", additionalProperties: text },
    { type: "object", description: '(any key, each holding: {"type":"string"})' },
  ],
  [{ anyOf: [text, { type: "number" }] }, { ...text, description: '(forms: [{"type":"string"},{"type":"number"}])' }],
  [
    { oneOf: ["x", "y"].map((name) => object({ kind: { const: name }, [name]: text }, { required: ["kind", name] })) },
    object(
      { kind: { ...text, enum: ["x", "y"] }, x: text, y: text },
      { required: ["kind"], description: expect.stringContaining('["kind","y"]') },
    ),
  ],
  [
    { ...text, format: "uri", description: "A" },
    { ...text, description: 'A (format: "uri")' },
  ],
  [{ type: "array" }, { type: "array", items: text }],
  [{ prefixItems: [{ type: "number" }] }, { type: "array", items: { type: "number" } }],
  [true, text],
  [{ $ref: "#/$defs/a~1b%20c" }, { type: "integer" }],
  [{ $ref: "#/$defs/choice/anyOf/0" }, { type: "boolean" }],
  [{ $ref: "#/$defs/loop" }, text],
  [{ $ref: "other.json" }, text],
  [{ $ref: "#" }, { type: "object" }],
  [{ $ref: "#/$defs/node" }, object({ next: { type: "object" } })],
  [
    object({ a: text }, { required: ["a", "gone"], additionalProperties: false }),
    object({ a: text }, { required: ["a"] }),
  ],
  [derived({ child: derived({}) }), object({ id: text, child: $defs.base }, { required: ["id"] })],
])("%j is offered as %j", (given, plain) => {
  expect(plainSchema({ properties: { a: given }, $defs })).toEqual(object({ a: plain }));
});

test("references that fan out stay small", () => {
  const level = (n) => object(Object.fromEntries([..."abcdefgh"].map((name) => [name, { $ref: `#/$defs/${n + 1}` }])));
  const schema = { ...level(-1), $defs: Array.from({ length: 9 }, (_, n) => level(n)) };
  expect(JSON.stringify(plainSchema(schema)).length).toBeLessThan(50_000);
});

test("any schema, however malformed, comes out in the plain keywords", () => {
  const keyword = fc.constantFrom(
    "type",
    "properties",
    "items",
    "enum",
    "const",
    "anyOf",
    "allOf",
    "$ref",
    "required",
    "description",
  );
  const values = [fc.constantFrom("object", "array", "null", "#", "#/properties/type", "#/%", 1, null, true)];
  const schema = fc.anything({ key: keyword, values, maxDepth: 4 });
  const check = ({ type, description = "", enum: choices = [], items, properties = {}, required = [], ...rest }) => {
    expect(["string", "number", "integer", "boolean", "array", "object"]).toContain(type);
    expect({ otherKeywords: rest, hasItems: items !== undefined }).toEqual({
      otherKeywords: {},
      hasItems: type === "array",
    });
    expect([description, ...choices].every((each) => typeof each === "string")).toBe(true);
    expect(Object.keys(properties)).toEqual(expect.arrayContaining(required));
    for (const child of [...Object.values(properties), ...(items ? [items] : [])]) check(child);
  };
  fc.assert(
    fc.property(schema, (a) => check(plainSchema({ properties: { a } }))),
    { numRuns: 500 },
  );
});
