import { describe, expect, test } from "vitest";
import { REPEAT_NOTE } from "../../src/core/repeats.ts";
import { UNFINISHED } from "../../src/core/unfinished.ts";
import { bench, read, textOf, together, write } from "../support/bench.ts";
import { call, DONE, refuse } from "../support/endpoint.ts";

const files = { "a.txt": "alpha\n", "b.txt": "beta\n" };

describe("a turn", () => {
  test("goes from model to tools and back until a reply has no calls", async () => {
    const { say, events, endpoint } = await bench([read("a.txt"), DONE], { files });
    expect(await say()).toEqual({ reason: "done", answer: "All done." });
    expect(endpoint.results).toEqual(["1\talpha"]);
    expect(events.map(({ type }) => type).join(" ")).toBe(
      "session setup user request reply decision result request reply ended",
    );
    expect(events.map(({ seq }) => seq)).toEqual(events.map((_, i) => i + 1));
  });

  test("stops at the step limit, and the next one goes on from there", async () => {
    const { say, endpoint } = await bench([read("a.txt"), read("b.txt"), DONE], { files, maxSteps: 2 });
    expect(await say()).toMatchObject({ reason: "limit", cause: "steps" });
    expect(endpoint.requests).toHaveLength(2);
    expect((await say()).reason).toBe("done");
    expect(endpoint.results).toEqual(["1\talpha", "1\tbeta"]);
  });

  test("ends on a permanent failure, and leaves the conversation usable", async () => {
    const { say, events } = await bench([refuse(401, "Invalid API key"), DONE]);
    expect(await say()).toMatchObject({ reason: "error", failure: { kind: "key" } });
    expect(events.at(-1).type).toBe("ended");
    expect((await say()).reason).toBe("done");
  });

  test("retries after a temporary failure", async () => {
    const { say, all } = await bench([refuse(429, "Slow down", { "retry-after-ms": "5" }), DONE]);
    expect((await say()).reason).toBe("done");
    expect({ retries: all("retry").length, replies: all("reply").length }).toEqual({ retries: 1, replies: 1 });
  });

  test("keeps the text so far when it is interrupted", async () => {
    const { conversation, say, all, endpoint } = await bench([{ text: "Half a", stall: true }, DONE]);
    const stop = conversation.deltas.listen(() => conversation.interrupt());
    expect(await say()).toEqual({ reason: "interrupted", answer: "Half a" });
    expect(all("reply")[0].cut).toBe("interrupted");
    stop();
    expect((await say()).reason).toBe("done");
    expect(textOf(endpoint.last)).toContain("Half a");
  });

  test("can be interrupted while it waits to retry", async () => {
    const { conversation, say, on, endpoint } = await bench([refuse(429, "Slow down", { "retry-after": "50" })]);
    on("retry", () => conversation.interrupt());
    expect((await say()).reason).toBe("interrupted");
    expect(endpoint.requests).toHaveLength(1);
  });

  test("never overlaps another, and none starts after closing", async () => {
    const { conversation, say } = await bench([{ stall: true }]);
    const first = say();
    await expect(say()).rejects.toThrow("still running");
    await conversation.close();
    expect((await first).reason).toBe("interrupted");
    await expect(say()).rejects.toThrow("closed");
  });

  test("does not start on an empty message", async () => {
    const { workspace, say, events } = await bench([DONE]);
    await expect(say(" \n")).rejects.toThrow("empty");
    expect({ events, stored: workspace.list() }).toEqual({ events: [], stored: [] });
  });
});

describe("mistakes by the model", () => {
  test.each([
    ["an unknown tool", call("teleport", {}), /no tool named "teleport".*read_file/],
    ["broken JSON", call("read_file", "path = a.txt"), /JSON/],
    ["a missing argument", call("read_file", {}), /"path".*again with: path, offset \(optional\)/],
    ["a wrong type", call("read_file", { path: "a.txt", limit: "many" }), /limit.*integer/],
    ["a tool that throws", read("c.txt"), /c\.txt/],
  ])("%s is reported back to the model", async (_, answer, advice) => {
    const { say, endpoint } = await bench([answer, DONE], { files });
    expect((await say()).reason).toBe("done");
    expect(endpoint.results).toEqual([expect.stringMatching(/^failed: /)]);
    expect(endpoint.results[0]).toMatch(advice);
  });

  test("an argument of the wrong type is converted if its meaning is clear", async () => {
    const steps = [{ title: "10", status: "todo" }];
    const answer = together(
      call("read_file", { path: "a.txt", limit: "1", offset: null }),
      call("update_plan", { steps: JSON.stringify(steps) }),
    );
    const { say, statuses, all } = await bench([answer, DONE], { files });
    await say();
    expect(statuses()).toEqual(["ok", "ok"]);
    expect(all("plan")[0].steps).toEqual(steps);
  });

  test("a repeated call gets a warning and then ends the turn", async () => {
    const { say, endpoint } = await bench(() => read("a.txt"), { files });
    expect(await say()).toMatchObject({ reason: "limit", cause: "repeats" });
    expect(endpoint.requests.map((each) => textOf(each).includes(REPEAT_NOTE))).toEqual([0, 0, 0, 1, 1].map(Boolean));
  });

  test("a repeated cycle of calls also ends the turn", async () => {
    const { say } = await bench((_, n) => read(n % 2 ? "a.txt" : "b.txt"), { files });
    expect(await say()).toMatchObject({ reason: "limit", cause: "repeats" });
  });

  test("a check that is repeated between different edits does not count as a repeat", async () => {
    const script = (_, n) => {
      if (n === 14) return DONE;
      return n % 2 ? read("a.txt") : write("c.txt", `${n}`);
    };
    const { say, all } = await bench(script, { files });
    expect((await say()).reason).toBe("done");
    expect(all("note")).toEqual([]);
  });

  test("a call written as text is pointed out once, and the second one fails the turn", async () => {
    const { say, endpoint, statuses } = await bench(() => ({ text: '<tool_call>{"name":"read_file"}</tool_call>' }));
    expect(await say()).toMatchObject({ reason: "error", failure: { kind: "badCalls" } });
    expect(endpoint.requests).toHaveLength(2);
    expect(textOf(endpoint.last)).toContain(UNFINISHED.leak.note);
    expect(statuses()).toEqual([]);
  });

  test("many unusable calls in a row end the turn", async () => {
    const { say, endpoint } = await bench((_, n) => ({ calls: [{ name: `tool_${n}`, args: {} }] }));
    expect(await say()).toMatchObject({ reason: "error", failure: { kind: "badCalls" } });
    expect(endpoint.requests).toHaveLength(8);
  });
});

describe("a message typed while the model works", () => {
  test("follows the results, ahead of the next request", async () => {
    const { conversation, say, on, all, endpoint } = await bench([together(read("a.txt"), read("b.txt")), DONE], {
      files,
    });
    const stop = on("result", () => {
      conversation.waiting.push({ text: "Be quick." });
      stop();
    });
    await say();
    expect(endpoint.last.body.messages.slice(-3).map(({ content }) => content)).toEqual([
      "1\talpha",
      "1\tbeta",
      "Be quick.",
    ]);
    expect(all("user")[1].steering).toBe(true);
  });

  test("keeps the turn going after what would have been its last reply", async () => {
    const { conversation, say, on, all } = await bench([DONE, { text: "That too." }]);
    on("reply", ({ text }) => text === DONE.text && conversation.waiting.push({ text: "One more thing." }));
    expect((await say()).answer).toBe("That too.");
    expect(all("ended")).toHaveLength(1);
  });
});
