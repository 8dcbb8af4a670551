import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { redo, turnsOf, undo } from "../../src/agent/undo.ts";
import { History, OUTCOME_UNKNOWN } from "../../src/core/history.ts";
import { UserError } from "../../src/i18n/phrase.ts";
import { Chat } from "../../src/views/chat.ts";
import { Trace } from "../../src/views/trace.ts";
import { call, DONE, refuse, shell } from "../support/endpoint.ts";
import { bench, read, textOf, together, write, YES } from "./bench.ts";

const fileOf = (agent) => agent.conversations.pathOf(agent.journal.id);

describe("a stored conversation", () => {
  test("has one writer, who may open it again, while others may fork it", async () => {
    const { agent, say, events, start, endpoint } = await bench(() => DONE);
    await say("First.");
    const { id } = agent.journal;
    expect(agent.open({ id })).toEqual(events);
    const other = await start();
    expect(() => other.agent.open({ id })).toThrow("open in another Reins");

    const before = readFileSync(fileOf(agent), "utf8");
    const [session] = other.agent.open({ id: id.slice(0, 6), fork: true });
    expect(session).toMatchObject({ id: other.agent.journal.id, forkedFrom: id, title: "First." });
    await other.say("Forked.");
    expect(textOf(endpoint.last)).toContain("First.");
    expect(readFileSync(fileOf(agent), "utf8")).toBe(before);
  });

  test("stays apart from a new one, and can be returned to", async () => {
    const { agent, say, endpoint } = await bench(() => DONE);
    await say("Apples.");
    const { id } = agent.journal;
    agent.open({});
    await say("Pears.");
    agent.open({ id });
    await say("Plums.");
    expect(endpoint.requests.map((each) => textOf(each).match(/Apples|Pears|Plums/g))).toEqual([
      ["Apples"],
      ["Pears"],
      ["Apples", "Plums"],
    ]);
  });

  test("remembers which version of a file the model read", async () => {
    const script = [read("a"), DONE, write("a", "the model's"), DONE];
    const { agent, say, start, work } = await bench(script, { files: { a: "old" } });
    await say();
    await agent.close();
    work.write("a", "the user's");
    const later = await start();
    later.agent.open({ newest: true });
    await later.say();
    expect([later.statuses(), work.text("a")]).toEqual([["failed"], "the user's"]);
  });

  test("that was killed during a command never runs it again, and undo admits that it stays", async () => {
    const script = [together(shell("echo ran >> count"), write("b", "b")), DONE, DONE, DONE];
    const { agent, say, on, start, work, endpoint } = await bench(script, { mode: "full" });
    const atDecisions = [];
    on("decision", () => atDecisions.push(readFileSync(fileOf(agent))));
    await say();
    await agent.close();
    writeFileSync(fileOf(agent), atDecisions[0]);
    const later = await start({ mode: "full" });
    expect(later.agent.open({ newest: true }).at(-1)).toMatchObject({ type: "ended", reason: "interrupted" });
    await later.say();
    expect([endpoint.results, work.text("count")]).toEqual([[OUTCOME_UNKNOWN, OUTCOME_UNKNOWN], "ran\n"]);
    expect((await undo(later.agent, turnsOf(later.agent)[0].seq)).uncovered).toBe(true);
    await later.say();
    expect(textOf(endpoint.last)).toContain("whatever that step changed stays");
  });

  test("reports its damaged lines", async () => {
    const { agent, say, start } = await bench([DONE]);
    await say();
    await agent.close();
    appendFileSync(fileOf(agent), '{"type":"us');
    const later = await start();
    later.agent.open({ newest: true });
    expect(later.warnings).toEqual([expect.stringContaining("1 damaged line")]);
  });
});

const ANSWERS = {
  read: together(read("文.txt"), read("absent"), call("nothing", {})),
  write: { ...together(write("a.txt", "一\n"), read("a.txt")), text: "写入。", reasoning: "Hm." },
  command: shell("echo $RANDOM > b.txt"),
  plan: call("update_plan", { steps: [{ title: "Look", status: "doing" }] }),
  busy: refuse(429, "Slow down", { "retry-after-ms": "1" }),
  failure: refuse(401, "Invalid API key"),
  leak: { text: "<tool_call>", usage: { prompt_tokens: 3000, completion_tokens: 5 } },
};

/** Whatever a user and a model can do to a conversation. */
async function player() {
  let queue = [];
  const it = await bench((body) => (body.tools && ANSWERS[queue.shift()]) || DONE, {
    files: { "文.txt": "汉字 😀\n" },
    config: "[context]\nkeep_recent_messages = 0",
    approve: YES,
  });
  const { agent } = it;
  const moves = {
    async turn({ answers, interruptAt, steerAt }) {
      queue = [...answers];
      let count = 0;
      const stop = agent.events.listen(() => {
        if (++count === interruptAt) agent.interrupt();
        if (count === steerAt) agent.waiting.push({ text: "也看看这个。" });
      });
      await it.say("改一下 😀").finally(stop);
    },
    undo: () => undo(agent),
    rewind: () => undo(agent, turnsOf(agent)[0]?.seq),
    redo: () => redo(agent),
    compact: () => agent.compact(),
    async mode() {
      agent.workshop.permissions.mode = agent.workshop.permissions.mode === "plan" ? "review" : "plan";
    },
  };
  const play = (move) =>
    (typeof move === "string" ? moves[move]() : moves.turn(move)).catch((error) => {
      if (!(error instanceof UserError && /no turn to undo|nothing to redo/.test(error.message))) throw error;
    });
  return { ...it, play };
}

const turn = fc.record({
  answers: fc.array(fc.constantFrom(...Object.keys(ANSWERS)), { maxLength: 3 }),
  interruptAt: fc.nat(30),
  steerAt: fc.nat(20),
});
const moves = fc.array(fc.oneof(turn, fc.constantFrom("undo", "rewind", "redo", "compact", "mode")), { maxLength: 8 });

test("a view folded live equals the one folded from disk", async () => {
  const { agent, play } = await player();
  await fc.assert(
    fc.asyncProperty(turn, moves, async (first, rest) => {
      agent.open({});
      const trace = new Trace();
      let chat = new Chat();
      const stop = agent.events.listen((event) => {
        trace.apply(event);
        if (event.type === "undo" || event.type === "redo") chat = Chat.of(agent.journal.read());
        else chat.apply(event);
      });
      for (const move of [first, ...rest]) await play(move);
      stop();
      const stored = agent.conversations.read(agent.journal.id);
      expect(agent.journal.history).toEqual(History.of(stored));
      expect(trace.rows).toEqual(Trace.of(stored).rows);
      expect(trace.open).toEqual([]);
      expect(chat.items).toEqual(Chat.of(stored).items);
      expect(stored.filter(({ failure }) => failure && !["key", "busy"].includes(failure.kind))).toEqual([]);
    }),
    { numRuns: 25 },
  );
});

describe("a history that a strict endpoint accepts is resumed from a log", () => {
  async function recorded() {
    const { agent, play, say, endpoint } = await player();
    const turnOf = (...answers) => ({ answers, steerAt: 9 });
    const moves = [turnOf("read", "write"), turnOf("command"), "undo", "redo", "mode", turnOf("plan", "busy", "leak")];
    for (const move of [...moves, { answers: ["read"], interruptAt: 3 }, "compact", turnOf("read"), "undo"])
      await play(move);
    const whole = readFileSync(fileOf(agent));
    agent.open({});
    async function expectResumes(bytes) {
      writeFileSync(agent.conversations.pathOf("copy"), bytes);
      agent.open({ id: "copy" });
      agent.waiting.length = 0;
      const requests = endpoint.requests.length;
      expect(await say()).toEqual({ reason: "done", answer: DONE.text });
      expect(endpoint.requests.length).toBe(requests + 1);
      expect(History.of(agent.conversations.read("copy"))).toEqual(agent.journal.history);
      agent.open({});
    }
    return { whole, expectResumes };
  }

  test("that is cut at any byte", async () => {
    const { whole, expectResumes } = await recorded();
    // The edges of lines are where the cases differ, and chance alone would seldom hit them.
    const edges = [...whole.keys()].filter((i) => whole[i] === 10).flatMap((i) => [i, i + 1]);
    await fc.assert(
      fc.asyncProperty(fc.oneof(fc.nat(whole.length), fc.constantFrom(...edges)), (end) =>
        expectResumes(whole.subarray(0, end)),
      ),
      { numRuns: 120, examples: [[0], [1]] },
    );
  });

  test("that has lost any one line, or a run of lines", async () => {
    const { whole, expectResumes } = await recorded();
    const lines = whole.toString().split("\n");
    for (const count of [1, 4])
      for (const start of lines.keys()) await expectResumes(lines.toSpliced(start, count).join("\n"));
  });
});

test.each([
  ["plan", undefined, "plan"],
  ["review", undefined, "review"],
  ["plan", "ask", "ask"],
  ["full", undefined, "ask"],
])("a conversation left in %s mode, opened with the option %s, is in %s mode", async (left, mode, opened) => {
  const { agent, say, start } = await bench([DONE]);
  await say();
  agent.setMode(left);
  await agent.close();
  const later = (await start({ mode })).agent;
  later.open({ newest: true });
  expect(later.workshop.permissions.mode).toBe(opened);
});
