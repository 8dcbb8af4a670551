import { describe, expect, test } from "vitest";
import { runCalls } from "../../src/core/gate.ts";
import { Log } from "../../src/core/log.ts";
import { bench, read, together, write, YES } from "../support/bench.ts";
import { call, DONE, shell } from "../support/endpoint.ts";

const edit = (path, old_text, new_text) => call("edit_file", { path, old_text, new_text });
const TOUCH = shell("touch made");

describe("approval", () => {
  test.each([
    ["a yes", YES, { allowed: true, by: "user" }, /^exit code 0/],
    ["a no", async () => ({ allowed: false }), { allowed: false, by: "user" }, /^denied: the user said no\./],
    [
      "a no with a reason",
      async () => ({ allowed: false, comment: "use make" }),
      { allowed: false, comment: "use make" },
      /^denied: the user said no: use make/,
    ],
    ["nobody", undefined, { allowed: false, by: "nobody" }, /^denied: .*nobody can be asked/],
    ["a rejection", () => Promise.reject(new Error("gone")), { allowed: false, reason: "gateError" }, /^denied: /],
    ["a throw", () => JSON.parse("{"), { allowed: false, reason: "gateError" }, /^denied: /],
    ["no answer at all", async () => undefined, { allowed: false, reason: "gateError" }, /^denied: /],
  ])("a decision from %s is logged, applied and reported to the model", async (_, approve, decision, told) => {
    const { say, all, work, endpoint } = await bench([TOUCH, DONE], { approve });
    expect((await say()).reason).toBe("done");
    expect(all("decision")).toMatchObject([decision]);
    expect(work.has("made")).toBe(decision.allowed);
    expect(endpoint.results).toEqual([expect.stringMatching(told)]);
  });

  test("if nobody can be asked, the model is told which parts of the command it may run", async () => {
    const script = [shell("git --version 2>&1 | tail -40"), DONE];
    const { say, endpoint } = await bench(script, { allow: ["git --version"] });
    await say();
    expect(endpoint.results[0]).toMatch(/^denied: .*if you run them alone: `git --version 2>&1`\.$/);
  });

  test("an edited command runs instead of the original, and the model is told", async () => {
    const approve = async () => ({ allowed: true, command: "touch other" });
    const { say, work, endpoint } = await bench([TOUCH, DONE], { approve });
    await say();
    expect({ originalRan: work.has("made"), editedRan: work.has("other") }).toEqual({
      originalRan: false,
      editedRan: true,
    });
    expect(endpoint.results[0]).toContain("changed the command to: touch other");
  });

  test("editing a command cannot bypass a deny rule", async () => {
    const approve = async () => ({ allowed: true, command: "mkdir other" });
    const { say, work, all } = await bench([TOUCH, DONE], { approve, config: '[permissions]\ndeny = ["mkdir"]' });
    await say();
    expect(all("decision")).toMatchObject([{ allowed: false, reason: "denyRule" }]);
    expect({ originalRan: work.has("made"), editedRan: work.has("other") }).toEqual({
      originalRan: false,
      editedRan: false,
    });
  });

  test('answering "always" applies at once and in later runs, until the rule is removed', async () => {
    const script = [together(TOUCH, TOUCH), DONE, TOUCH, DONE, TOUCH, DONE];
    const { say, asked, start } = await bench(script, { approve: async () => ({ allowed: true, always: true }) });
    await say();
    expect(asked).toHaveLength(1);
    const later = await start();
    expect(later.workspace.rules).toEqual(asked[0].verdict.rules);
    await later.say();
    later.workspace.removeRule(asked[0].verdict.rules[0]);
    await later.say();
    expect(later.statuses()).toEqual(["ok", "denied"]);
  });

  test('answering "always" saves nothing if no rule was offered', async () => {
    const { workspace, say, all } = await bench([shell("echo $(echo hi)"), DONE], {
      approve: async () => ({ allowed: true, always: true }),
    });
    await say();
    expect(all("decision")[0].always).toBeUndefined();
    expect(workspace.rules).toEqual([]);
  });

  test("an approved diff is not written if the file changed while the card was open", async () => {
    const { say, work, asked, statuses } = await bench([read("a.txt"), write("a.txt", "new\n"), DONE], {
      files: { "a.txt": "old\n" },
      mode: "review",
      approve: () => YES(work.write("a.txt", "the user's own\n")),
    });
    await say();
    expect(asked[0].diff).toContain("+new");
    expect({ statuses: statuses(), content: work.text("a.txt") }).toEqual({
      statuses: ["ok", "failed"],
      content: "the user's own\n",
    });
  });

  test("the user is not asked about an edit that cannot apply, unless the error could quote a secret file", async () => {
    const script = [together(edit("a.txt", "absent", "x"), edit(".env", "absent", "x")), DONE];
    const { say, asked, statuses } = await bench(script, {
      files: { "a.txt": "old\n", ".env": "A=1\n" },
      mode: "review",
      approve: async () => ({ allowed: false }),
    });
    await say();
    expect(statuses()).toEqual(["failed", "denied"]);
    expect(asked.map(({ args }) => args.path)).toEqual([".env"]);
  });
});

describe("the calls of one reply", () => {
  test("see each other's changes, in order", async () => {
    const script = [together(write("a.txt", "one\n"), edit("a.txt", "one", "two"), read("a.txt")), DONE];
    const { say, endpoint } = await bench(script);
    await say();
    expect(endpoint.results[2]).toBe("1\ttwo");
  });

  test("run together if they only read, and still report in order", async () => {
    const { say, addTool, endpoint } = await bench([together(call("first", {}), call("second", {})), DONE]);
    let release = (_) => {};
    const released = new Promise((resolve) => {
      release = resolve;
    });
    addTool("first", () => released, { readOnly: true });
    addTool("second", () => release("one") ?? "two", { readOnly: true });
    await say();
    expect(endpoint.results).toEqual(["one", "two"]);
  });

  test.each(["reply", "asked", "decision", "output"])("get one result each when interrupted at %s", async (moment) => {
    const script = [together(shell("echo started; sleep 50"), read("a.txt"), write("b.txt", "b")), DONE];
    const approve = moment === "asked" ? () => new Promise(() => {}) : YES;
    const { conversation, say, on, statuses, work, endpoint } = await bench(script, {
      approve,
      files: { "a.txt": "a" },
    });
    const stop = on(moment, () => conversation.interrupt());
    conversation.deltas.listen(({ type }) => type === moment && conversation.interrupt());
    expect((await say()).reason).toBe("interrupted");
    stop();
    expect(statuses()).toEqual(["cancelled", "cancelled", "cancelled"]);
    expect(work.has("b.txt")).toBe(false);
    expect((await say()).reason).toBe("done");
    expect(endpoint.results).toEqual(Array(3).fill(expect.stringMatching(/^cancelled: /)));
  });

  test("do not wait for a tool that ignores the interrupt", async () => {
    const { conversation, say, addTool, statuses } = await bench([call("deaf", {})], { mode: "full" });
    addTool("deaf", () => new Promise(() => conversation.interrupt()));
    expect((await say()).reason).toBe("interrupted");
    expect(statuses()).toEqual(["cancelled"]);
  });

  test("do not ask for approval after the user has interrupted", async () => {
    const stop = new AbortController();
    const asked = [];
    const prepare = () => ({ effect: { kind: "command", line: "true" }, preview: async () => stop.abort() });
    const gate = {
      tools: new Map([["slow", { name: "slow", parameters: { type: "object" }, prepare }]]),
      stages: [],
      translate: (each) => each,
      inTurn: (ask) => ask(),
      policy: () => ({ action: "ask", reason: "noRule", mode: "ask" }),
      approve: async (request) => asked.push(request),
    };
    const results = await runCalls([{ id: "1", name: "slow", arguments: "{}" }], gate, new Log(), stop.signal);
    expect({ asked, results }).toMatchObject({ asked: [], results: [{ status: "cancelled" }] });
  });
});

test("stages check a call, wrap its execution and change its outcome, in list order", async () => {
  const seen = [];
  const stage = (name) => ({
    before(_, { word }) {
      if (word === name) throw new Error("not that word");
    },
    async around(_, run) {
      seen.push(`into ${name}`);
      return run().finally(() => seen.push(`out of ${name}`));
    },
    after: (outcome) => ({ ...outcome, text: `${outcome.text} ${name}` }),
  });
  const prepare = ({ word }) => ({ effect: { kind: "none" }, run: async () => ({ text: word }) });
  const gate = {
    tools: new Map([["echo", { name: "echo", parameters: { type: "object" }, prepare }]]),
    stages: [stage("a"), stage("b")],
    policy: () => ({ action: "allow", reason: "harmless", mode: "ask" }),
  };
  const calls = ["hi", "b"].map((word) => ({ id: word, name: "echo", arguments: JSON.stringify({ word }) }));
  const results = await runCalls(calls, gate, new Log(), new AbortController().signal);
  expect(results.map(({ text }) => text)).toEqual(["hi a b", "failed: not that word a b"]);
  expect(seen).toEqual(["into a", "into b", "out of b", "out of a"]);
});
