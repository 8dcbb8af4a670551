import fc from "fast-check";
import { expect, test } from "vitest";
import { LoopWatch } from "../../src/model/reply/loop-watch.ts";
import { DONE, refuse } from "../support/endpoint.ts";
import { after, chunk, deltas, events, start } from "./support.ts";

const ANSWER = "The build fails because the lock file is older than the manifest. 请重新安装。";
const startsOf = (text, step) =>
  Array.from({ length: Math.ceil(text.length / step) }, (_, i) => text.slice(0, (i + 1) * step));

test.each([1, 3, 30, 40])(
  "cumulative text and reasoning that grow by %d characters per delta are not duplicated",
  async (step) => {
    const pieces = startsOf(ANSWER, step);
    const { attempt } = await start([
      deltas(...pieces.map((piece) => ({ reasoning_content: piece })), ...pieces.map((content) => ({ content }))),
    ]);
    expect(await attempt()).toMatchObject({ text: ANSWER, reasoning: ANSWER });
  },
);

test("cumulative text is shown once while it streams", async () => {
  const { attempt, shown } = await start([deltas(...startsOf(ANSWER, 3).map((content) => ({ content })))]);
  await attempt();
  expect(shown("text")).toBe(ANSWER);
});

test.each([
  [["ha", "ha", "ha"]],
  [["#", "##", "###", "####", "#####", "######"]],
  [["no", "not"]],
  [["a", "ab", "abc", " and so on"]],
  [["The same long line again.\n", "The same long line again.\n"]],
  [["The same long line again.", "The same long line again. Then", " more."]],
])("text that really repeats is kept: %j", async (pieces) => {
  const { attempt } = await start([deltas(...pieces.map((content) => ({ content })))]);
  expect((await attempt()).text).toBe(pieces.join(""));
});

test.each([
  ["Hm, maybe.\n</think>\n\nPort 8080.", "Port 8080."],
  ["Hm, maybe.</think>Port 8080.", "Port 8080."],
  ["</think>\nPort 8080.", "Port 8080."],
  ["Remove the </think> tag."],
  ["It ends with `x</think>`."],
  ["Like this:\n```\n</think>\n```"],
  ["Wrap it in <think>so</think>."],
])(
  "the content %j is split the same way in the reply and on the screen, however it is chunked",
  async (content, answer = content) => {
    let size = 1;
    const cutUp = () => content.match(new RegExp(`.{1,${size}}`, "gs")).map((piece) => ({ content: piece }));
    const { attempt, log } = await start(() => deltas(...cutUp()));
    let shown = "";
    log.deltas.listen(({ type, text }) => {
      if (type === "wasReasoning") shown = "";
      if (type === "text") shown += text;
    });
    for (; size < 12; size++) {
      shown = "";
      expect({ text: (await attempt()).text, shown }).toEqual({ text: answer, shown: answer });
    }
  },
);

test("signed thinking blocks are joined and sent back, together with the redacted ones", async () => {
  const piece = (thinking, signature) => ({ thinking_blocks: [{ type: "thinking", thinking, signature }] });
  const redacted = { type: "redacted_thinking", data: "xyz" };
  const answer = deltas(
    piece("Look "),
    piece("first."),
    piece("", "S1"),
    { thinking_blocks: [redacted] },
    piece("Again."),
    piece("Again.", "S2"),
    { content: "Hi" },
  );
  const { attempt, server } = await start([answer, DONE]);
  const reply = await attempt();
  expect(reply.reasoning).toBe("Look first.Again.");
  await attempt(after(reply));
  expect(server.last.body.messages[2].thinking_blocks).toEqual([
    { type: "thinking", thinking: "Look first.", signature: "S1" },
    redacted,
    { type: "thinking", thinking: "Again.", signature: "S2" },
  ]);
});

test.each([
  events(chunk({ content: "Here it comes." }, "function_call_filter: MALFORMED_FUNCTION_CALL")),
  events({ choices: [{ delta: {}, finish_reason: "stop", native_finish_reason: "MALFORMED_FUNCTION_CALL" }] }),
  { status: 400, body: { error: { message: "Failed to call a function.", code: "tool_use_failed" } } },
])("a call that the server dropped is requested again: %#", async (answer) => {
  const { refusal } = await start([answer]);
  expect(await refusal()).toMatchObject({ failure: { kind: "badCalls" }, remedy: { retries: 2 } });
});

const HOUR = 3_600_000;
test.each([
  [{ message: "Limit reached", resets_in_seconds: 7200 }],
  [{ message: "Limit reached", resets_at: Math.round((Date.now() + 2 * HOUR) / 1000) }],
  [{ message: "Rate limit exceeded", metadata: { headers: { "X-RateLimit-Reset": String(Date.now() + 2 * HOUR) } } }],
  [{ message: "Your limit resets in 1 hour and 60 minutes." }],
  [{ message: "Please try again in 1h59m60s." }],
  [{ message: "额度已用完，请在 2 小时后重试" }],
  [{ message: `Your quota will reset at ${new Date(Date.now() + 2 * HOUR).toISOString()}.` }],
])("a limit that resets in hours is not retried, and its time is given: %#", async (error) => {
  const { refusal } = await start([{ ...refuse(429, ""), body: { error } }]);
  const { failure, remedy } = await refusal();
  expect([failure.kind, remedy.retries, Math.round((failure.resetAt - Date.now()) / HOUR)]).toEqual([
    "planLimit",
    0,
    2,
  ]);
});

/** Whether `text`, written at this many characters a second, is taken for a loop. */
function loops(text, speed) {
  const watch = new LoopWatch();
  return [...text].some((character, i) => watch.add(character, (i / speed) * 1000));
}

test("a passage that repeats for minutes counts as a loop, and one that repeats briefly does not", () => {
  fc.assert(
    fc.property(fc.string({ minLength: 1, maxLength: 400, size: "max" }), (passage) => {
      const text = `Well. ${passage.repeat(Math.ceil(6000 / passage.length))}`;
      expect({ slow: loops(text, 20), fast: loops(text, 2000) }).toEqual({ slow: true, fast: false });
    }),
    { numRuns: 20 },
  );
});

test("a long, slow and repetitive table does not count as a loop", () => {
  expect(loops(Array.from({ length: 2000 }, (_, i) => `| row | ${i} | same |\n`).join(""), 20)).toBe(false);
});
