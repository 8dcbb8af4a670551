import { expect, test } from "vitest";
import { Chat } from "../../src/views/chat.ts";
import { call, command, decision, ended, log, reply, result, user } from "./events.ts";

const itemsOf = (...bodies) => Chat.of(log(...bodies)).items;

test("only events that have something to show become chat items", () => {
  const silent = [user("", { brief: "go on" }), reply({ text: " \n" }), { type: "note", text: "mode" }, ended()];
  const telling = [
    user("", { attachments: [{ name: "a.png" }] }),
    reply({ reasoning: "hm" }),
    reply({ cut: "length" }),
    { type: "note", text: "stop", about: "repeats" },
    { type: "notice", about: "toolsIgnored" },
    ended({ reason: "interrupted" }),
  ];
  expect(itemsOf(...silent)).toEqual([]);
  expect(itemsOf(...telling)).toMatchObject(telling);
});

test.each([
  [command("a", "cd x\nmake"), "cd x\nmake"],
  [call("a", "search", { path: "src", pattern: "a\nb", limit: 3 }), "a b src"],
  [call("a", "update_plan", { steps: [{ status: "done" }, { status: "doing", title: "Test" }, null] }), "1/3 Test"],
  [call("a", "other", { name: "x", ids: [1] }), "x [1]"],
  [{ id: "a", name: "run_command", arguments: "{" }, ""],
])("the target of %j", (made, target) => {
  expect(itemsOf(reply({ calls: [made] }))[0].target).toBe(target);
});

test("an update to a call replaces its item and does not mutate the old one", () => {
  const chat = new Chat();
  const events = log(reply({ calls: [command("a", "ls")] }), decision("a", { command: "ls -l" }), result("a"));
  const states = events.map((event) => {
    chat.apply(event);
    return chat.items[0];
  });
  expect(states.map((item) => [item.target, item.running, item.result?.status])).toEqual([
    ["ls", undefined, undefined],
    ["ls -l", true, undefined],
    ["ls -l", false, "ok"],
  ]);
});

test("a result goes to the newest call with its id", () => {
  const calling = reply({ calls: [command("a", "ls")] });
  const items = itemsOf(calling, result("a", { text: "1" }), calling, result("a", { text: "2" }), result("unknown"));
  expect(items.map((item) => item.result.text)).toEqual(["1", "2"]);
});

test("an undone turn is left out until it is redone", () => {
  const undone = [user("a"), ended(), user("b"), ended(), { type: "undo", from: 3, kept: [] }];
  expect(itemsOf(...undone).map(({ text }) => text)).toEqual(["a"]);
  expect(itemsOf(...undone, { type: "redo", kept: [] }).map(({ text }) => text)).toEqual(["a", "b"]);
});
