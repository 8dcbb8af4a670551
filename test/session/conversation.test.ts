import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { History, OUTCOME_UNKNOWN } from "../../src/core/history.ts";
import { putBack, takeBack } from "../../src/features/undo/actions.ts";
import { parseLog } from "../../src/session/storage/log-file.ts";
import { UserError } from "../../src/util/phrase.ts";
import { Chat } from "../../src/views/chat.ts";
import { Trace } from "../../src/views/trace.ts";
import { bench, read, textOf, together, write, YES } from "../support/bench.ts";
import { call, DONE, refuse, shell } from "../support/endpoint.ts";

const storedEvents = (path) => parseLog(readFileSync(path), path).events;

describe("a stored conversation", () => {
  test("has one writer, who may open it again, while others may fork it", async () => {
    const { conversation, open, say, events, start, fileOf, endpoint } = await bench(() => DONE);
    await say("First.");
    const { id } = conversation;
    expect(open({ id })).toBe(conversation);
    expect(conversation.read()).toEqual(events);
    const other = await start();
    expect(() => other.open({ id })).toThrow("open in another Reins");

    const before = readFileSync(fileOf(conversation.id), "utf8");
    const fork = other.open({ id: id.slice(0, 6), fork: true });
    expect(fork.session).toMatchObject({ id: fork.id, forkedFrom: id, title: "First." });
    await other.say("Forked.");
    expect(textOf(endpoint.last)).toContain("First.");
    expect(readFileSync(fileOf(conversation.id), "utf8")).toBe(before);
  });

  test("stays apart from a new one, and can be returned to", async () => {
    const { conversation, open, say, endpoint } = await bench(() => DONE);
    await say("Apples.");
    const { id } = conversation;
    open({});
    await say("Pears.");
    open({ id });
    await say("Plums.");
    expect(endpoint.requests.map((each) => textOf(each).match(/Apples|Pears|Plums/g))).toEqual([
      ["Apples"],
      ["Pears"],
      ["Apples", "Plums"],
    ]);
  });

  test("remembers which version of a file the model read", async () => {
    const script = [read("a"), DONE, write("a", "the model's"), DONE];
    const { conversation, say, start, work } = await bench(script, { files: { a: "old" } });
    await say();
    await conversation.close();
    work.write("a", "the user's");
    const later = await start({ open: { newest: true } });
    await later.say();
    expect([later.statuses(), work.text("a")]).toEqual([["failed"], "the user's"]);
  });

  test("that was killed during a command never reruns it, and undo reports that it cannot reverse it", async () => {
    const script = [together(shell("echo ran >> count"), write("b", "b")), DONE, DONE, DONE];
    const { conversation, say, on, start, fileOf, work, endpoint } = await bench(script, { mode: "full" });
    const atDecisions = [];
    on("decision", () => atDecisions.push(readFileSync(fileOf(conversation.id))));
    await say();
    await conversation.close();
    writeFileSync(fileOf(conversation.id), atDecisions[0]);
    const later = await start({ mode: "full", open: { newest: true } });
    expect(later.conversation.read().at(-1)).toMatchObject({ type: "ended", reason: "interrupted" });
    await later.say();
    expect([endpoint.results, work.text("count")]).toEqual([
      [OUTCOME_UNKNOWN, expect.stringContaining("not run")],
      "ran\n",
    ]);
    expect((await takeBack(later.conversation, { from: later.conversation.turns()[0].seq })).uncovered).toBe(true);
    await later.say();
    expect(textOf(endpoint.last)).toContain("whatever that step changed stays");
  });

  test("reports its damaged lines", async () => {
    const { conversation, say, start, fileOf } = await bench([DONE]);
    await say();
    await conversation.close();
    appendFileSync(fileOf(conversation.id), '{"type":"us');
    const later = await start({ open: { newest: true } });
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
  let { conversation } = it;
  const open = (choice) => {
    conversation = it.open(choice);
    return conversation;
  };
  const moves = {
    async turn({ answers, interruptAt, steerAt }) {
      queue = [...answers];
      let count = 0;
      const stop = conversation.events.listen(() => {
        if (++count === interruptAt) conversation.interrupt();
        if (count === steerAt) conversation.waiting.push({ text: "也看看这个。" });
      });
      await it.say("改一下 😀").finally(stop);
    },
    undo: () => takeBack(conversation),
    rewind: () => takeBack(conversation, { from: conversation.turns()[0]?.seq }),
    redo: () => putBack(conversation),
    compact: () => conversation.compact(),
    async mode() {
      conversation.setMode(conversation.mode === "plan" ? "review" : "plan");
    },
  };
  const play = (move) =>
    (typeof move === "string" ? moves[move]() : moves.turn(move)).catch((error) => {
      if (!(error instanceof UserError && /no turn to undo|nothing to redo/.test(error.message))) throw error;
    });
  return { ...it, open, play };
}

const turn = fc.record({
  answers: fc.array(fc.constantFrom(...Object.keys(ANSWERS)), { maxLength: 3 }),
  interruptAt: fc.nat(30),
  steerAt: fc.nat(20),
});
const moves = fc.array(fc.oneof(turn, fc.constantFrom("undo", "rewind", "redo", "compact", "mode")), { maxLength: 8 });

test("a view built from live events equals the one built from the stored log", async () => {
  const { open, play, fileOf } = await player();
  await fc.assert(
    fc.asyncProperty(turn, moves, async (first, rest) => {
      const conversation = open({});
      const trace = new Trace();
      let chat = new Chat();
      const stop = conversation.events.listen((event) => {
        trace.apply(event);
        if (event.type === "undo" || event.type === "redo") chat = Chat.of(conversation.read());
        else chat.apply(event);
      });
      for (const move of [first, ...rest]) await play(move);
      stop();
      const stored = storedEvents(fileOf(conversation.id));
      expect(conversation.history).toEqual(History.of(stored));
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
    const { conversation, open, play, say, fileOf, endpoint } = await player();
    const turnOf = (...answers) => ({ answers, steerAt: 9 });
    const moves = [turnOf("read", "write"), turnOf("command"), "undo", "redo", "mode", turnOf("plan", "busy", "leak")];
    for (const move of [...moves, { answers: ["read"], interruptAt: 3 }, "compact", turnOf("read"), "undo"])
      await play(move);
    const whole = readFileSync(fileOf(conversation.id));
    open({});
    async function expectResumes(bytes) {
      writeFileSync(fileOf("copy"), bytes);
      const copy = open({ id: "copy" });
      const requests = endpoint.requests.length;
      expect(await say()).toEqual({ reason: "done", answer: DONE.text });
      expect(endpoint.requests.length).toBe(requests + 1);
      expect(History.of(storedEvents(fileOf("copy")))).toEqual(copy.history);
      open({});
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
  const { conversation, say, start } = await bench([DONE]);
  await say();
  conversation.setMode(left);
  await conversation.close();
  const later = await start({ mode, open: { newest: true } });
  expect(later.conversation.mode).toBe(opened);
});

test("two conversations run at once in one workspace, each with its own log, mode, model and questions", async () => {
  const both = {};
  both.promise = new Promise((resolve) => Object.assign(both, { resolve }));
  let arrived = 0;
  const script = async ({ model, messages }) => {
    if (messages.some(({ role }) => role === "tool")) return { text: `${model} is done.` };
    // Neither is answered until both are waiting.
    if (++arrived === 2) both.resolve();
    await both.promise;
    const plan = call("update_plan", { steps: [{ title: model, status: "doing" }] });
    return together(plan, write(`${model}.txt`, model), shell(`echo ${model}`));
  };
  const { workspace, work } = await bench(script);
  const asked = [];
  const [writer, planner] = ["writer", "planner"].map((model) => {
    const approve = async ({ args }) => ({ allowed: asked.push(`${model}: ${args.command}`) > 0 });
    const opened = workspace.open({}, { approve });
    const { connection } = opened.model;
    opened.connect({ ...connection, endpoint: { ...connection.endpoint, model } });
    return opened;
  });
  planner.setMode("plan");
  const turns = await Promise.all([writer.send({ text: "Write." }), planner.send({ text: "Plan." })]);
  expect(turns.map(({ answer }) => answer)).toEqual(["writer is done.", "planner is done."]);
  expect(asked.sort()).toEqual(["planner: echo planner", "writer: echo writer"]);
  expect([work.has("writer.txt"), work.has("planner.txt")]).toEqual([true, false]);
  expect([writer, planner].map(({ history }) => history.plan[0].title)).toEqual(["writer", "planner"]);
  expect(JSON.stringify(writer.read())).not.toContain("planner");
  await takeBack(planner);
  expect(work.has("writer.txt")).toBe(true);
  await takeBack(writer);
  expect(work.has("writer.txt")).toBe(false);
});
