import fc from "fast-check";
import { expect, test } from "vitest";
import { chunk, deltas, events, STOP, start, TOOL_NAMES } from "./support.ts";

const piece = (index, id, name, args) => ({ index, id, function: { name, arguments: args } });
const stream = (pieces) => deltas(...pieces.map((each) => ({ tool_calls: [each] })));
const meaning = ({ name, arguments: json, flaw }) => [name, flaw ? "flawed" : JSON.parse(json)];
const _ = undefined;

function cut(text, sizes) {
  const parts = [];
  for (let at = 0; at < text.length; at += parts.at(-1).length) {
    parts.push(text.slice(at, at + sizes[parts.length % sizes.length]));
  }
  return parts;
}

const INDEXES = { counted: (n) => n, fromOne: (n) => n + 1, zero: () => 0, minusOne: () => -1, absent: () => _ };
const ARGUMENTS = {
  pieces: (json, sizes) => cut(json, sizes),
  whole: (json) => [json],
  object: (json) => [JSON.parse(json)],
  cumulative: (json, sizes) => cut(json, sizes).map((_part, i, parts) => parts.slice(0, i + 1).join("")),
  resent: (json, sizes) => [...cut(json, sizes), JSON.stringify(JSON.parse(json), null, 1)],
  afterBraces: (json, sizes) => ["{}", "", ...cut(json, sizes)],
  encodedTwice: (json, sizes) => cut(JSON.stringify(json), sizes),
  blankIfNone: (json, sizes) => (json === "{}" ? [null] : cut(json, sizes)),
};

const awkwardText = fc.string({ unit: fc.constantFrom(...'{}"\\ :,\na好😀'), maxLength: 12 });
const anyCalls = fc.array(
  fc.tuple(
    fc.constantFrom(...TOOL_NAMES),
    fc.dictionary(awkwardText, fc.oneof(awkwardText, fc.jsonValue({ maxDepth: 2 })), { maxKeys: 3 }),
  ),
  { minLength: 1, maxLength: 4 },
);
const anyDialect = fc
  .record({
    index: fc.constantFrom(...Object.keys(INDEXES)),
    id: fc.constantFrom("once", "repeated", "blankLater", "fresh", "absent"),
    name: fc.constantFrom("once", "repeated", "blankLater", "pieces"),
    form: fc.constantFrom(...Object.keys(ARGUMENTS)),
    interleaved: fc.boolean(),
  })
  // In these mixtures the very same deltas could mean either one call or two.
  .filter(({ index, id, name, form }) => {
    const ownIndex = index === "counted" || index === "fromOne";
    if (name === "repeated" && id === "fresh") return false;
    if (id !== "absent") return true;
    if (name === "repeated") return ownIndex && !["resent", "afterBraces"].includes(form);
    return ownIndex || form !== "blankIfNone";
  });

function speak(calls, dialect, sizes) {
  const perCall = calls.map(([name, args], n) => {
    const names = dialect.name === "pieces" ? cut(name, sizes) : [name];
    const fragments = ARGUMENTS[dialect.form](JSON.stringify(args), sizes);
    const laterName = { repeated: name, blankLater: "" }[dialect.name];
    const idAt = (i) => {
      if (dialect.id === "absent") return _;
      if (i === 0 || dialect.id === "repeated") return `call_${n}`;
      return { blankLater: "", fresh: i < names.length ? _ : `other_${n}_${i}` }[dialect.id];
    };
    const parts = [...names.map((part) => [part, ""]), ...fragments.map((fragment) => [laterName, fragment])];
    return parts.map(([part, fragment], i) => piece(INDEXES[dialect.index](n), idAt(i), part, fragment));
  });
  if (!dialect.interleaved || !["counted", "fromOne"].includes(dialect.index)) return perCall.flat();
  const turns = perCall.flatMap((pieces) => pieces.map((each, turn) => ({ each, turn })));
  return turns.sort((a, b) => a.turn - b.turn).map(({ each }) => each);
}

test("calls are rebuilt correctly however the stream is split, in every provider's format", async () => {
  let answer = {};
  const { attempt } = await start(() => answer);
  const anySizes = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1, maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(anyCalls, anyDialect, anySizes, async (calls, dialect, sizes) => {
      answer = stream(speak(calls, dialect, sizes));
      const reply = await attempt();
      expect(reply.calls.map(meaning)).toEqual(JSON.parse(JSON.stringify(calls)));
      const ids = calls.map((_call, n) => (dialect.id === "absent" ? expect.stringMatching(/^\w{9}$/) : `call_${n}`));
      expect(reply.calls.map(({ id }) => id)).toEqual(ids);
    }),
    { numRuns: 400 },
  );
});

test.each([
  ["a numeric id becomes text", [piece(0, 7, "ls", "{}")], ["7 ls {}"]],
  ["an id in pieces is joined", [piece(0, "ab", "ls"), piece(0, "cd"), piece(0, _, _, "{}")], ["abcd ls {}"]],
  ["a name may follow its arguments", [piece(0, "a", _, "{}"), piece(0, _, "ls")], ["a ls {}"]],
  [
    "a name may begin with another tool's",
    [piece(0, "a", "read"), piece(0, _, "_f"), piece(0, _, "ile", "{}")],
    ["a read_file {}"],
  ],
  [
    "an unknown tool does not swallow the next call",
    [piece(0, "a", "nope"), piece(0, "b", "ls")],
    ["a nope {}", "b ls {}"],
  ],
  [
    "broken arguments do not swallow the next call",
    [piece(0, "a", "read", '{"p":'), piece(0, "b", "ls", '{"p":1}')],
    ["a read {}", 'b ls {"p":1}'],
  ],
  [
    "calls without an index are told apart by id",
    [piece(_, "a", "ls", '{"p"'), piece(_, "b", "ls", '{"q"'), piece(_, "a", _, ":1}"), piece(_, "b", _, ":2}")],
    ['a ls {"p":1}', 'b ls {"q":2}'],
  ],
  ["a delta that holds nothing makes no call", [piece(0, "a", "ls", "{}"), piece(1, "", "", ""), null], ["a ls {}"]],
])("%s", async (_title, pieces, expected) => {
  const { attempt } = await start([stream(pieces)]);
  expect((await attempt()).calls.map((call) => `${call.id} ${call.name} ${call.arguments}`)).toEqual(expected);
});

test("different calls that share an id and an index get ids of their own", async () => {
  const { attempt } = await start([stream([piece(0, "a", "ls", '{"p":1}'), piece(0, "a", "ls", '{"p":2}')])]);
  expect((await attempt()).calls).toMatchObject([
    { id: "a", arguments: '{"p":1}' },
    { id: expect.stringMatching(/^\w{9}$/), arguments: '{"p":2}' },
  ]);
});

test.each([
  ['{"content":"export con', "length", /smaller pieces/],
  ['{"content":"export con', "stop", /smaller pieces/],
  ['{"content":"function f() {}', "stop", /smaller pieces/],
  ['{"edits":[{"a":1}', "stop", /smaller pieces/],
  ['{}{"content":', "stop", /smaller pieces/],
  ["", "length", /smaller pieces/],
  ["{}", "length", /smaller pieces/],
  ['{"re":"\\d+"}', "stop", /not valid JSON.*backslash/s],
  ["ls -la", "stop", /not valid JSON/],
  ["[1]", "stop", /not an object/],
  ['{"p":1}{"p":2}', "stop", /not valid JSON/],
])("the arguments %j ending in %s are never guessed at", async (args, finish, flaw) => {
  const { attempt } = await start([{ calls: [{ name: "write_file", args }], finish }]);
  expect((await attempt()).calls).toMatchObject([{ arguments: "{}", flaw: expect.stringMatching(flaw) }]);
});

test("truncated arguments are never accepted as complete", async () => {
  let args = "";
  const { attempt } = await start(() => ({ calls: [{ name: "ls", args }], finish: "stop" }));
  await fc.assert(
    fc.asyncProperty(anyCalls, fc.nat(), async ([[, whole]], at) => {
      const json = JSON.stringify(whole);
      args = json.slice(0, 1 + (at % (json.length - 1)));
      expect((await attempt()).calls[0].flaw).toBeDefined();
    }),
  );
});

test("the output limit invalidates only the call that it truncated, whatever the finish reason", async () => {
  const calls = [piece(0, "a", "ls", ""), piece(1, "b", "read", '{"p')];
  const { attempt } = await start([events(chunk({ tool_calls: calls }, "length"), STOP)]);
  const reply = await attempt();
  expect(reply.calls.map(meaning)).toEqual([
    ["ls", {}],
    ["read", "flawed"],
  ]);
  expect(reply.cut).toBe("length");
});
