import { describe, expect, test } from "vitest";
import { Repeats } from "../../src/core/repeats.ts";
import { detectUnfinishedReply } from "../../src/core/unfinished.ts";
import { bench, textOf } from "../support/bench.ts";
import { call, DONE } from "../support/endpoint.ts";

const judge = (text, mayAct = true) => detectUnfinishedReply({ text }, [{ name: "read_file" }], mayAct);
const JSON_CALL = '{"name":"read_file","arguments":{"path":"a"}}';

test.each([
  "<function=read_file>",
  JSON_CALL,
  `[${JSON_CALL}]`,
  '{"name":"read_file","parameters":{"path":"a"}}',
  `{"tool_calls":[{"type":"function","function":${JSON_CALL}}]}`,
  '<|tool_call_begin|>functions.read_file:0<|tool_call_argument_begin|>{"path":"a"}',
  'functions.read_file:0 {"path":"a"}',
  '<|channel|>commentary to=functions.read_file <|constrain|>json<|message|>{"path":"a"}',
  "read_file\n<arg_key>path</arg_key>\n<arg_value>a</arg_value>",
  'read_file\n{"path":"a"}',
  `Reading it.\n\`\`\`json\n${JSON_CALL}\n\`\`\``,
  `\`\`\`json\n${JSON_CALL}`,
  '```tool_code\nread_file(path="a")\n```',
  `\`\`\`xml\n<tool_call>${JSON_CALL}</tool_call>\n\`\`\``,
])("%j is a tool call written as text", (text) => {
  expect(judge(text)).toBe("leak");
});

test.each([
  "Let me now run the tests:",
  "The import is wrong. I'll fix it now.",
  "Let me check if it builds.",
  "Now I’ll run your tests.",
  "First, I need to read `a.b.ts`.",
  "Running the tests now.",
  "Now running the tests.",
  "Next, the parser:",
  "接下来我来运行测试。",
  "好的，让我先看看这个文件。",
  "现在修改配置文件：",
  "我来检查一下测试是否通过。",
])("%j only announces a step", (text) => {
  expect({ whenActing: judge(text), whenProposing: judge(text, false) }).toEqual({
    whenActing: "announced",
    whenProposing: undefined,
  });
});

test.each([
  '{"name":"Ada","arguments":[]}',
  "The tag is `<tool_call>`.",
  "```\n<tool_call>\n```",
  `A call looks like this:\n\`\`\`json\n${JSON_CALL}\n\`\`\``,
  `\`\`\`json\n${JSON_CALL}\n\`\`\`\nThat is the request.`,
  '```json\n{"name":"read_file","description":"Reads.","parameters":{}}\n```',
  "Done. Let me know if you need anything else.",
  "I'll run the migration once you confirm.",
  "Shall I run the tests?",
  "I'll leave the rest as it is.",
  "I'll use tabs from now on.",
  "I ran the tests, and they pass.",
  "Running the tests takes a minute.",
  "The steps:\n1. I'll read it.\n2. I'll fix it.",
  'It prints "Let me check the file".',
  "Use this:\n```sh\nnpm test\n```",
  "已修复，测试全部通过。",
  "如果需要，我可以再添加测试。",
  "接下来你可以运行 npm test。",
  "需要我继续修改吗？",
  "我修改了三个文件。",
])("%j is a real ending", (text) => {
  expect(judge(text)).toBeUndefined();
});

describe("a turn", () => {
  test("fails if the model still only announces a step after two reminders", async () => {
    const { say, endpoint } = await bench(() => ({ text: "Let me run the tests:" }));
    expect(await say()).toMatchObject({ reason: "error", failure: { kind: "unfinished" } });
    expect(endpoint.requests).toHaveLength(3);
  });

  test("joins an answer that was cut off with its continuation", async () => {
    const { say, endpoint } = await bench([{ text: "One, tw", finish: "length" }, { text: "o, three." }]);
    expect(await say()).toEqual({ reason: "done", answer: "One, two, three." });
    expect(textOf(endpoint.last)).toContain("cut off");
  });

  test("fails if every piece is cut off", async () => {
    const { say, endpoint } = await bench((_, n) => ({ text: `piece ${n}`, finish: "length" }));
    expect(await say()).toMatchObject({ reason: "error", failure: { kind: "cutOff" } });
    expect(endpoint.requests).toHaveLength(4);
  });

  test("in plan mode ends with its proposal", async () => {
    const { say, endpoint } = await bench([{ text: "Then I'll run the tests." }], { mode: "plan" });
    expect({ reason: (await say()).reason, requests: endpoint.requests.length }).toEqual({
      reason: "done",
      requests: 1,
    });
  });

  test("stores a call that uses another assistant's names both translated and as written", async () => {
    const { say, all } = await bench([call("Read", { file_path: "a" }), DONE], { files: { a: "x" } });
    await say();
    expect(all("reply")[0].calls).toMatchObject([
      { name: "read_file", arguments: '{"path":"a"}', original: { name: "Read", arguments: '{"file_path":"a"}' } },
    ]);
  });
});

test.each([
  [10, 5],
  [2000, 65],
])("the same call, taking %i ms, is stopped at its repeat number %i", (ms, expected) => {
  const repeats = new Repeats();
  let count = 1;
  while (repeats.add([{ name: "a", arguments: "{}" }], [{ text: "pending", ms }]) !== "stop") count++;
  expect(count).toBe(expected);
});
