import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { addHook } from "../../../src/features/hooks/index.ts";
import { takeBack } from "../../../src/features/undo/actions.ts";
import { drawItem } from "../../../src/frontends/tui/draw/chat-items.ts";
import { Chat } from "../../../src/views/chat.ts";
import { rowLine } from "../../../src/views/row-summary.ts";
import { Trace } from "../../../src/views/trace.ts";
import { bench, cast, delegate, read, textOf, write, YES } from "../../support/bench.ts";
import { call, DONE, KEY, shell } from "../../support/endpoint.ts";

const hook = (on, command, more = "") => `[[hooks]]\non = "${on}"\ncommand = '''${command}'''\n${more}\n`;
const edit = (old_text, new_text) => call("edit_file", { path: "a.txt", old_text, new_text });

test("each hook gets its event, what it prints reaches the model, and each run is a row", async () => {
  const moments = ["start", "prompt", "before_tool", "after_tool", "turn_end", "waiting"];
  const config = moments.map((on) => hook(on, `cat >> events.jsonl; echo SAID-$((0))-${on}`)).join("");
  const { say, work, endpoint, events } = await bench([write("a.txt", "x"), DONE, DONE], { config, approve: YES });
  await say("First");
  const given = work.text("events.jsonl").trim().split("\n").map(JSON.parse);
  expect(given).toMatchObject([
    { on: "start", resumed: false, workspace: work.root, mode: "ask" },
    { on: "prompt", text: "First" },
    { on: "before_tool", tool: "write_file", args: { content: "x" }, path: work.path("a.txt") },
    { on: "after_tool", result: { status: "ok" } },
    { on: "turn_end", answer: "All done.", changed: expect.arrayContaining(["a.txt"]) },
    { on: "waiting", for: "message" },
  ]);
  expect(Trace.of(events).rows.filter((row) => rowLine(row, "en").includes("hook  cat"))).toHaveLength(6);
  await say("Second");
  for (const on of moments) expect(textOf(endpoint.last)).toContain(`SAID-0-${on}`);
  expect(textOf(endpoint.last).match(/SAID-0-start/g)).toHaveLength(1);
});

test("a message that a hook stops never reaches the model, also when it steers or after a resume", async () => {
  const config = hook("prompt", "if grep -q PRIVATE; then echo Not that. >&2; exit 2; fi");
  const it = await bench([DONE, DONE], { config });
  expect(await it.say("PRIVATE one")).toMatchObject({ failure: { kind: "hookRefused", message: "Not that." } });
  it.on("reply", () => it.conversation.waiting.push({ text: "PRIVATE two" }));
  expect((await it.say("Fine")).reason).toBe("done");
  await it.workspace.close();
  await (await it.start({ open: { newest: true } })).say("Again");
  expect(it.endpoint.requests.map(({ raw }) => raw.includes("PRIVATE"))).toEqual([false, false]);
});

test.each([
  ["objects", "echo NO >&2; exit 2", /^denied.*NO/s],
  ["breaks", "exit 1", /^denied.*exit code 1/s],
  ["is missing", "no-such-program", /^denied.*not found/s],
  ["hangs", "sleep 30", /^denied.*stopped after 0.2 s/s],
])("a before_tool hook that %s denies the call without asking the user", async (_, command, result) => {
  const config = hook("before_tool", command, 'timeout_s = 0.2\ntools = ["Bash"]').replace(
    "0.2",
    command.startsWith("sleep") ? "0.2" : "20",
  );
  const { say, work, endpoint, asked } = await bench([shell("touch a"), write("b", "x"), DONE], {
    config,
    approve: YES,
  });
  await say();
  expect([work.has("a"), work.has("b"), asked]).toEqual([false, true, []]);
  expect(endpoint.results[0]).toMatch(result);
});

test("a hook cannot approve a call, sees the user's edit of a command, and also guards a subagent", async () => {
  const config = hook("before_tool", "grep -q frozen && exit 2; echo allow");
  const script = cast({
    Go: [shell("touch a"), shell("touch b"), delegate("WORK", "work"), DONE],
    WORK: [write("frozen", "x"), DONE],
  });
  const answers = [{ allowed: false }, { allowed: true, command: "touch frozen" }];
  const { say, work } = await bench(script, { config, approve: async () => answers.shift() });
  await say();
  expect(["a", "b", "frozen"].filter(work.has)).toEqual([]);
});

test("a formatter's change is shown to the model, makes no later write stale, and is undone", async () => {
  const config = hook("after_tool", 'sed -i s/messy/tidy/ "$REINS_FILE" b.txt', 'tools = ["edit_file"]');
  const script = [
    read("a.txt"),
    read("b.txt"),
    edit("start", "messy"),
    write("a.txt", "A\n"),
    write("b.txt", "B\n"),
    DONE,
  ];
  const { say, statuses, endpoint, conversation, work } = await bench(script, {
    config,
    files: { "a.txt": "start\n", "b.txt": "messy\n" },
  });
  await say();
  expect(statuses()).toEqual(Array(5).fill("ok"));
  expect(endpoint.results[2]).toMatch(/it changed a.txt, b.txt.*-messy\n\+tidy/s);
  await takeBack(conversation);
  expect([work.text("a.txt"), work.text("b.txt")]).toEqual(["start\n", "messy\n"]);
});

test("running a hook does not mark a file that the user changed as seen by the model", async () => {
  const config = hook("after_tool", "echo more >> a.txt", 'tools = ["list_files"]');
  const it = await bench([read("a.txt"), call("list_files", {}), write("a.txt", "x"), DONE], {
    config,
    files: { "a.txt": "1\n" },
  });
  it.on("result", ({ name }) => name === "read_file" && it.work.write("a.txt", "the user's\n"));
  await it.say();
  expect(it.statuses()).toEqual(["ok", "ok", "failed"]);
});

test("its output is masked and bounded", async () => {
  const config = hook("prompt", "cat key.txt; seq 1 100000");
  const { say, endpoint, events } = await bench([DONE], { config, files: { "key.txt": KEY } });
  await say();
  expect(JSON.stringify(events)).not.toContain(KEY);
  expect(endpoint.last.body.messages.at(-1).content).toMatch(/masked.*left out.*100000/s);
  expect(endpoint.last.raw.length).toBeLessThan(22_000);
});

test("turn_end makes the model retry three times, and then the turn ends as unfinished", async () => {
  const { say, endpoint } = await bench(() => DONE, { config: hook("turn_end", "echo RED >&2; exit 2") });
  expect(await say()).toMatchObject({ reason: "error", failure: { kind: "sentBack", message: "RED" } });
  expect(endpoint.requests).toHaveLength(4);
});

test("a waiting hook does not delay the question, and delays its answer only briefly", async () => {
  const config = hook("waiting", "grep -q approval || exit 0; touch told; sleep 30");
  const approve = () => vi.waitFor(() => expect(it.work.has("told")).toBe(true), 10_000).then(YES);
  const it = await bench([shell("true"), DONE], { config, approve });
  await it.say();
  expect([it.statuses(), it.all("hookResult").map(({ status }) => status)]).toEqual([["ok"], ["cancelled", "ok"]]);
});

test("an interrupt stops a hook, and a tool name that matches nothing gets a warning", async () => {
  const config = hook("after_tool", "sleep 30") + hook("before_tool", "true", 'tools = ["edit_fiel"]');
  const it = await bench([write("a", "x"), DONE], { config });
  it.on("hook", () => sleep(100).then(() => it.conversation.interrupt()));
  expect([(await it.say()).reason, it.warnings]).toEqual(["interrupted", [expect.stringContaining("edit_fiel")]]);
});

test("a function is a hook too", async () => {
  const { say, workspace, endpoint } = await bench([write("a", "x"), write("b", "x"), write("c", "x"), DONE]);
  const answers = {
    a: () => ({ objection: "Not a." }),
    b: () => "Noted.",
    c: () => Promise.reject(new Error("Broke.")),
  };
  addHook(workspace.project, { on: "before_tool", handler: ({ args }) => answers[args.path]() });
  expect(() => addHook(workspace.project, { on: "later", handler() {} })).toThrow("turn_end");
  await say();
  expect(endpoint.results).toEqual(
    [/^denied.*Not a/, /^Created.*Noted/s, /^denied.*Broke/].map((text) => expect.stringMatching(text)),
  );
});

test("the example hooks format, check, block the end of a turn and notify the user", async () => {
  const config = readFileSync(join(import.meta.dirname, "../../../examples/hooks/config.toml"), "utf8");
  const script = [write("a.ts", "BAD"), DONE, write("a.ts", "good"), DONE, DONE];
  const { say, work, home, endpoint, workspace } = await bench(script, { config, approve: YES });
  // Stand-ins for the project's own tools, which the examples only call.
  work.write("package.json", '{"scripts":{"test":"echo ran >> $HOME/tests; ! grep BAD a.ts"}}');
  work.write("node_modules/.bin/prettier", '#!/bin/sh\nfor file; do :; done; echo >> "$file"', 0o755);
  work.write("node_modules/.bin/tsc", '#!/bin/sh\ngrep -q BAD a.ts || exit 0; echo "error TS1"; exit 2', 0o755);
  home.write("bin/notify-send", '#!/bin/sh\necho "$@" >> $HOME/notices', 0o755);
  workspace.settings.env.PATH = `${home.path("bin")}:${process.env.PATH}`;
  expect((await say()).reason).toBe("done");
  expect([work.text("a.ts"), endpoint.results[0]]).toEqual(["good\n", expect.stringContaining("error TS1")]);
  await say("Only a question.");
  expect([home.text("tests"), home.text("notices")]).toEqual(["ran\nran\n", expect.stringContaining("Reins")]);
});

test.each([
  ["the model's", [write("a.txt", "x\n"), DONE]],
  ["a subagent's", cast({ INNER: [write("a.txt", "x\n"), DONE], "": [delegate("INNER", "work"), DONE] })],
])("what a silent hook changes after %s edit shows in the chat", async (_, script) => {
  const config = hook("after_tool", "echo tidied > a.txt", 'tools = ["write_file"]');
  const { say, events } = await bench(script, { config, mode: "full" });
  await say();
  const lines = Chat.of(events).items.flatMap((item) => drawItem(item, { columns: 80, language: "en" }));
  expect(lines.join("\n")).toMatch(/hook: a\.txt.*tidied/s);
});
