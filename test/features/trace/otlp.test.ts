import { expect, test } from "vitest";
import { toOtlp } from "../../../src/features/trace/otlp.ts";
import { Trace } from "../../../src/views/trace.ts";
import { approvedTurn, BUSY, command, ended, log, reply, request, result, user } from "../../views/events.ts";

const spansOf = (events, id = "c1") => toOtlp(Trace.of(events), id, "1.0.0").resourceSpans[0].scopeSpans[0].spans;
const attributesOf = ({ attributes }) => Object.fromEntries(attributes.map(({ key, value }) => [key, value]));

test("a turn is a root span with a child for each step, timed in nanoseconds", () => {
  const spans = spansOf(approvedTurn());
  expect(spans.map((span) => [span.name, span.kind, span.startTimeUnixNano, span.endTimeUnixNano])).toEqual([
    ["invoke_agent reins", 1, "1000000000", "5000000000"],
    ["chat m", 3, "1000000000", "2000000000"],
    ["execute_tool run_command", 1, "4000000000", "4500000000"],
    ["approval", 1, "2000000000", "4000000000"],
    ["chat m", 3, "4500000000", "5000000000"],
  ]);
  expect(spans.map(({ parentSpanId }) => parentSpanId)).toEqual([undefined, ...Array(4).fill(spans[0].spanId)]);
});

test("ids are well formed, the same on each export, and differ between turns and conversations", () => {
  const turn = [user("hi"), request(), reply(), ended()];
  const events = log(...turn, ...turn);
  const spans = [...spansOf(events), ...spansOf(events, "c2")];
  expect(spansOf(events)).toEqual(spans.slice(0, 4));
  expect(new Set(spans.map(({ traceId }) => traceId)).size).toBe(4);
  expect(new Set(spans.map(({ spanId }) => spanId)).size).toBe(8);
  for (const { traceId, spanId } of spans) expect(`${traceId} ${spanId}`).toMatch(/^[\da-f]{32} [\da-f]{16}$/);
});

test("a request has typed attributes, and none for a figure that was not given", () => {
  const attributes = attributesOf(spansOf(approvedTurn())[1]);
  expect(attributes).toMatchObject({
    "gen_ai.conversation.id": { stringValue: "c1" },
    "gen_ai.usage.input_tokens": { intValue: "1000" },
    "gen_ai.usage.output_tokens": { intValue: "20" },
    "gen_ai.response.time_to_first_chunk": { doubleValue: 0.25 },
    "gen_ai.response.finish_reasons": { arrayValue: { values: [{ stringValue: "tool_call" }] } },
  });
  expect(Object.keys(attributes)).not.toContain("gen_ai.usage.cache_read.input_tokens");
  expect(JSON.parse(attributes["gen_ai.output.messages"].stringValue)[0].parts).toEqual([
    { type: "tool_call", id: "a", name: "run_command", arguments: { command: "npm test" } },
  ]);
});

test.each([
  ["api.test", "api.test", undefined],
  ["api.test:8080", "api.test", "8080"],
  ["[::1]:8080", "::1", "8080"],
  ["[::1]", "::1", undefined],
])("the host %s is split into address and port", (host, address, port) => {
  const attributes = attributesOf(spansOf(log(request({ host })))[1]);
  expect([attributes["server.address"].stringValue, attributes["server.port"]?.intValue]).toEqual([address, port]);
});

test("failures are errors, and a refusal is not", () => {
  const events = log(
    user("hi"),
    reply({ calls: [command("a", "make"), command("b", "rm x")] }),
    result("a", { status: "failed", text: "no\ntarget" }),
    result("b", { status: "denied" }),
    request(),
    ended({ reason: "error", failure: BUSY }),
  );
  expect(spansOf(events).map((span) => [attributesOf(span)["error.type"]?.stringValue, span.status])).toEqual([
    ["busy", { code: 2, message: "slow down" }],
    ["tool_error", { code: 2, message: "no target" }],
    [undefined, {}],
    ["busy", { code: 2, message: "slow down" }],
  ]);
});

test("the provider, the set-up, compaction and the turn's totals use the attribute names of the GenAI conventions", () => {
  const tools = [{ name: "run_command", description: "Runs.", parameters: {} }];
  const asked = request({ host: "api.deepseek.com" });
  const events = log(
    { type: "setup", system: "Be brief.", tools },
    user("hi"),
    asked,
    reply({ calls: [command("a", "make")], usage: { input: 10, output: 1 } }),
    result("a"),
    { type: "compaction", text: "", keepFrom: 0, pinned: [], before: 2, after: 1 },
    asked,
    reply({ usage: { input: 20, output: 2 } }),
    ended(),
  );
  const [turn, first, tool, , second] = spansOf(events).map(attributesOf);
  expect(turn).toMatchObject({
    "gen_ai.provider.name": { stringValue: "deepseek" },
    "gen_ai.agent.version": { stringValue: "1.0.0" },
    "gen_ai.usage.input_tokens": { intValue: "30" },
  });
  expect(JSON.parse(first["gen_ai.tool.definitions"].stringValue)).toEqual([{ type: "function", ...tools[0] }]);
  expect(tool["gen_ai.tool.description"]).toEqual({ stringValue: "Runs." });
  const only = (a, b) => Object.keys(a).filter((key) => !(key in b));
  expect(only(first, second)).toEqual(["gen_ai.system_instructions", "gen_ai.tool.definitions"]);
  expect(only(second, first)).toEqual(["gen_ai.conversation.compacted"]);
  expect(second["gen_ai.request.stream"]).toEqual({ boolValue: true });
});
