import { expect, test } from "vitest";
import { readSchema } from "../../../src/features/output-schema/schema.ts";
import { textOf } from "../../support/bench.ts";
import { serve } from "../../support/endpoint.ts";
import { tempFolder } from "../../support/folder.ts";
import { place } from "../../support/program.ts";

const SCHEMA = { type: "object", properties: { risk: { enum: ["low", "high"] } }, required: ["risk"] };
const schemaIn = (content) => readSchema(tempFolder({ "s.json": content }).path("s.json"));

async function run(answers, schema = SCHEMA) {
  const endpoint = await serve(answers.map((text) => ({ text })));
  const here = place(endpoint, { "s.json": JSON.stringify(schema) });
  return { endpoint, ...(await here.run(["--output-schema", "s.json", "Rate it."])) };
}

test("a wrong answer goes back with its problem, and the right one is printed as written", async () => {
  const right = '{"risk":"high","id":12345678901234567890}';
  const { code, stdout, endpoint } = await run(['{"risk":"some"}', `Here:\n\`\`\`json\n${right}\n\`\`\``]);
  expect({ code, stdout }).toEqual({ code: 0, stdout: `${right}\n` });
  expect(textOf(endpoint.requests[0])).toContain(JSON.stringify(SCHEMA));
  expect(textOf(endpoint.last)).toContain("#/risk");
});

test("after three retries the run fails, and stdout is empty", async () => {
  const { code, stdout, stderr, endpoint } = await run(["no", "[]", "{}", "null", '{"risk":"low"}']);
  expect({ code, stdout, requests: endpoint.requests.length }).toEqual({ code: 1, stdout: "", requests: 4 });
  expect(stderr).toContain("does not fit --output-schema");
});

test("an unusable schema is a usage error, and costs no request", async () => {
  const { code, endpoint } = await run([], { type: "text" });
  expect({ code, requests: endpoint.requests.length }).toEqual({ code: 2, requests: 0 });
});

test.each([
  ["a BOM and CRLF", `\ufeff${JSON.stringify(SCHEMA, null, 2).replaceAll("\n", "\r\n")}`],
  ["UTF-16", Buffer.from(`\ufeff${JSON.stringify(SCHEMA)}`, "utf16le")],
  ["OpenAI's wrapper", JSON.stringify({ type: "json_schema", json_schema: { name: "a", schema: SCHEMA } })],
  ["a reference", JSON.stringify({ $ref: "#/$defs/a", $defs: { a: SCHEMA }, examples: [{ type: "cat" }] })],
  ["fields named like keywords", JSON.stringify({ ...SCHEMA, properties: { type: {}, required: {}, pattern: {} } })],
])("a schema with %s checks answers", (_, content) => {
  const { listProblems } = schemaIn(content);
  expect(listProblems({ risk: "low" })).toEqual([]);
  expect(listProblems({}).join()).toContain('"risk"');
});

test.each([
  ["", /JSON/],
  ["[]", /must be an object/],
  ['{"$ref":"other.json"}', /names nothing/],
  ['{"properties":{"a":{"pattern":"("}}}', /not a valid JSON Schema/],
  ['{"properties":{"a":"string"}}', /not a valid JSON Schema/],
  ['{"required":"a"}', /"required"/],
])("the schema %s is refused", (content, message) => {
  expect(() => schemaIn(content)).toThrow(message);
});
