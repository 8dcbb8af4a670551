import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { bench, textOf } from "../../support/bench.ts";
import { DONE, KEY } from "../../support/endpoint.ts";
import { commandsIn } from "../../support/session.ts";

const utf16 = (text) => Buffer.from(`\uFEFF${text}`, "utf16le");

test.each([
  ["a paragraph with no last line break", "# Notes", "# Notes\n\n- 用制表符\n"],
  ["a list with CRLF and a BOM", "\uFEFF- a\r\n", "\uFEFF- a\r\n- 用制表符\r\n"],
  ["UTF-16", utf16("- a\n"), utf16("- a\n- 用制表符\n")],
])("a line is added once to %s", async (_, before, after) => {
  const it = await bench([], { files: { "agents.md": before } });
  await commandsIn(it)("/remember 用制表符");
  expect(await commandsIn(it)("/remember - 用制表符")).toContain("already");
  expect(it.work.bytes("agents.md")).toEqual(Buffer.from(after));
});

test("the running conversation learns both kinds of line, and other assistants' instructions still hold", async () => {
  const it = await bench(() => DONE, {
    files: { ".cursorrules": "CURSOR-RULE" },
    homeFiles: { ".claude/CLAUDE.md": "CLAUDE-RULE" },
  });
  await it.say();
  expect(textOf(it.endpoint.last)).not.toContain("Lasting notes");
  await it.say("Remember that I use tabs");
  expect(textOf(it.endpoint.last)).toContain("~/.reins/AGENTS.md");
  await commandsIn(it)("/remember PROJECT-LINE");
  await commandsIn(it)("/remember --user OWN-LINE");
  await it.say();
  expect(textOf(it.endpoint.last)).toMatch(/OWN-LINE.*PROJECT-LINE/s);
  await (await it.start()).say();
  expect(it.endpoint.last.body.messages[0].content).toMatch(/OWN-LINE.*CLAUDE-RULE.*PROJECT-LINE.*CURSOR-RULE/s);
});

test("a secret is not saved, and a link out of the project is not followed", async () => {
  const it = await bench([], { homeFiles: { "notes.md": "mine\n" } });
  await expect(commandsIn(it)(`/remember the key is ${KEY}`)).rejects.toThrow("contains a secret");
  symlinkSync(it.home.path("notes.md"), it.work.path("AGENTS.md"));
  await expect(commandsIn(it)("/remember anything")).rejects.toThrow("is a link");
  expect(it.home.text("notes.md")).toBe("mine\n");
});
