import { symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { bench, read, textOf, write } from "../../support/bench.ts";
import { call, DONE } from "../../support/endpoint.ts";

const shell = (command) => call("run_command", { command });
const MISS = call("edit_file", { path: "a.txt", old_text: "absent", new_text: "x" });
const namesOf = (it) => it.all("user").map(({ attachments = [] }) => attachments.map(({ name }) => name));

test("the prompt holds neither the workspace's path nor a remark on what is absent", async () => {
  const it = await bench([DONE]);
  await it.say();
  expect(textOf(it.endpoint.last)).not.toContain(it.work.root);
  expect(textOf(it.endpoint.last)).not.toMatch(/git repository|no AGENTS/);
});

describe("a file that the user names", () => {
  const files = {
    "a.txt": "ALPHA\n",
    "src/价格.py": "x\n",
    Makefile: "x\n",
    "big.txt": "x".repeat(5000),
    "b.bin": "\0",
  };

  test.each([
    ["Fix a.txt.", ["a.txt"]],
    ["修改a.txt里的错字，再看 src/价格.py", ["a.txt", "src/价格.py"]],
    ["See `./a.txt:1` and the Makefile", ["a.txt", "Makefile"]],
    ["Compare big.txt, b.bin, absent.txt and src/", []],
    ["Do not read a.txt", []],
    ["不要读 a.txt", []],
  ])("in %j attaches %j", async (message, names) => {
    const it = await bench([DONE], { files });
    await it.say(message);
    expect(namesOf(it)).toEqual([names]);
  });

  test("counts as read, and is not sent twice", async () => {
    const it = await bench([DONE, write("a.txt", "new\n"), DONE, DONE], { files, mode: "full" });
    for (const message of ["Explain a.txt", "Rewrite a.txt", "Is a.txt right?"]) await it.say(message);
    expect({ names: namesOf(it), statuses: it.statuses() }).toEqual({ names: [["a.txt"], [], []], statuses: ["ok"] });
  });

  test("is left out if it is secret, forbidden or behind a hook, and is masked otherwise", async () => {
    const secret = "q8Zr4mXv1LpT7sKd";
    const all = { ...files, ".env": `TOKEN=${secret}\n`, "copy.txt": `${secret}\n` };
    const it = await bench([DONE], { files: all, config: '[permissions]\nsecret = ["a.txt"]\n' });
    symlinkSync(".env", it.work.path("link.txt"));
    await it.say("Check .env, link.txt, a.txt and copy.txt");
    expect(namesOf(it)).toEqual([["copy.txt"]]);
    expect(it.endpoint.last.raw).not.toContain(secret);

    const hooked = await bench([DONE], { files, config: '[[hooks]]\non = "before_tool"\ncommand = "exit 2"\n' });
    await hooked.say("Fix a.txt");
    expect(namesOf(hooked)).toEqual([[]]);
  });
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
