import { expect, test } from "vitest";
import { bench, read, textOf, write } from "../../support/bench.ts";
import { call, DONE } from "../../support/endpoint.ts";

const shell = (command) => call("run_command", { command });
const MISS = call("edit_file", { path: "a.txt", old_text: "absent", new_text: "x" });

test("the prompt holds neither the workspace's path nor a remark on what is absent", async () => {
  const it = await bench([DONE]);
  await it.say();
  expect(textOf(it.endpoint.last)).not.toContain(it.work.root);
  expect(textOf(it.endpoint.last)).not.toMatch(/git repository|no AGENTS/);
});

test.each([
  [[MISS], "The file has been updated.", true],
  [[MISS], "已成功修改文件。", true],
  [[read("absent")], "I have added the line.", true],
  [[write("b", "x"), shell("echo 1 failing; exit 1")], "All tests pass.", true],
  [[MISS], "I could not find that text, so nothing has been updated.", false],
  [[MISS, write("b", "x")], "The file has been updated.", false],
  [[write("b", "x"), shell("grep old b")], "Renamed it everywhere, and the tests pass.", false],
  [[write("b", "x"), read("absent")], "I have added the line.", false],
])("after calls %#, is %j sent back, once? %j", async (calls, text, isSentBack) => {
  const it = await bench([...calls, { text }, { text }], { files: { "a.txt": "one\n" }, mode: "full" });
  expect(await it.say()).toMatchObject({ reason: "done" });
  expect(it.all("note").filter(({ about }) => about === "falseClaim")).toHaveLength(Number(isSentBack));
});
