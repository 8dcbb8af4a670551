import { utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { ConversationStore, newConversationId } from "../../src/session/storage/conversation-store.ts";
import { tempFolder } from "../support/folder.ts";

const session = (id) => ({ type: "session", id, version: 1, workspace: "/w", title: `关于 ${id}`, seq: 0, at: 1 });

function stored() {
  const folder = tempFolder({ "conversations/notes.txt": "x", "conversations/empty.jsonl": "" });
  const add = (id, time, text = `${JSON.stringify(session(id))}\n`) =>
    utimesSync(folder.write(`conversations/${id}.jsonl`, text), time, time);
  add("ab12", 200);
  add("ab34", 300);
  add("cd56", 100, "damaged");
  return new ConversationStore(folder.root);
}

test("the list is newest first, includes a damaged conversation, and skips other files", () => {
  expect(stored().list()).toEqual([
    { id: "ab34", title: "关于 ab34", changedAt: 300_000 },
    { id: "ab12", title: "关于 ab12", changedAt: 200_000 },
    { id: "cd56", title: "", changedAt: 100_000 },
  ]);
});

test.each([
  [undefined, "ab34"],
  ["ab12", "ab12"],
  [" AB1 ", "ab12"],
  ["c", "cd56"],
])("%j finds %s", (prefix, id) => {
  expect(stored().find(prefix)).toBe(id);
});

test.each([
  ["ab", "ab12, ab34"],
  ["zz", "reins sessions"],
  ["../conversations/ab12", "reins sessions"],
])("%j is wrong usage", (prefix, words) => {
  expect(() => stored().find(prefix)).toThrow(
    expect.objectContaining({ exitCode: 2, message: expect.stringContaining(words) }),
  );
});

test("a workspace without conversations says so", () => {
  const none = new ConversationStore(tempFolder().path("missing"));
  expect(none.list()).toEqual([]);
  expect(() => none.find()).toThrow("no stored conversation");
});

test("a conversation is read back", () => {
  expect(stored().read("ab12")).toEqual([session("ab12")]);
});

test("a new id can be found by typing it in any case", () => {
  expect(newConversationId()).toMatch(/^[\da-f]{12}$/);
});
