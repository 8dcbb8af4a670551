import { expect, test } from "vitest";
import { takeBack } from "../../src/features/undo/actions.ts";
import { cardFor } from "../../src/views/card.ts";
import { bench, delegate, write, YES } from "../support/bench.ts";
import { call, DONE } from "../support/endpoint.ts";

const patch = (...lines) => call("apply_patch", { input: ["*** Begin Patch", ...lines, "*** End Patch"].join("\n") });
const EDITS = [
  "*** Update File: a.txt",
  "-a",
  "+A",
  "*** Add File: new/b",
  "+b",
  "*** Add File: new/c",
  "+c",
  "*** Delete File: old",
];
const files = { "a.txt": "a\n", old: "old\n" };
const stateOf = (work) => ({ a: work.text("a.txt"), new: work.has("new"), old: work.has("old") });
const UNTOUCHED = { a: "a\n", new: false, old: true };
const REVIEW = '[permissions]\nmode = "review"\n';

test("a patch has one card and one step, and undo takes back all of it", async () => {
  const it = await bench([patch(...EDITS), DONE], { files, config: REVIEW, approve: YES });
  await it.say();
  expect(it.asked).toHaveLength(1);
  expect(cardFor(it.asked[0], [it.work.root], "en").subject).toBe("a.txt\nnew/b\nnew/c\nold (deleted)");
  expect(it.asked[0].diff).toMatch(/\+A.*\+b.*\+c.*-old/s);
  expect(stateOf(it.work)).toEqual({ a: "A\n", new: true, old: false });
  await takeBack(it.conversation);
  expect(it.events.filter(({ type }) => type === "decision" || type === "changes")).toHaveLength(2);
  expect(stateOf(it.work)).toEqual(UNTOUCHED);
});

test("a secret file has a card of its own, and a no to it stops the whole patch", async () => {
  const approve = async ({ verdict }) => ({ allowed: verdict.reason !== "secret" });
  const it = await bench([patch(...EDITS, "*** Add File: .env", "+A=1"), DONE], { files, config: REVIEW, approve });
  await it.say();
  expect(it.asked.map(({ verdict }) => verdict.reason)).toEqual(["reviewMode", "secret"]);
  expect(stateOf(it.work)).toEqual(UNTOUCHED);
});

test.each([
  `${REVIEW}deny = ["tool:write_file"]`,
  `${REVIEW}[[hooks]]\non = "before_tool"\ntools = ["Write"]\ncommand = "! grep -q new/c"`,
])("one forbidden file stops the patch before any question: %s", async (config) => {
  const it = await bench([patch(...EDITS), DONE], { files, config, approve: YES });
  await it.say();
  expect(it.endpoint.results[0]).toMatch(/^denied: no file was changed. As to new/);
  expect({ ...stateOf(it.work), asked: it.asked }).toEqual({ ...UNTOUCHED, asked: [] });
});

test("a formatter runs on each file, and the model may then replace any of them", async () => {
  const script = {
    "format.cjs": 'require("fs").appendFileSync(JSON.parse(require("fs").readFileSync(0)).path, "formatted")',
  };
  const config = '[[hooks]]\non = "after_tool"\ncommand = "node format.cjs"';
  const it = await bench([patch(...EDITS), write("new/c", "again "), DONE], { files: { ...files, ...script }, config });
  await it.say();
  expect(["a.txt", "new/b", "new/c"].map((name) => it.work.text(name))).toEqual([
    "A\nformatted",
    "b\nformatted",
    "again formatted",
  ]);
});

test("an empty old_text does not get past a rule against write_file", async () => {
  const create = call("edit_file", { path: "new", old_text: "", new_text: "x" });
  const it = await bench([create, DONE], { config: '[permissions]\ndeny = ["tool:write_file"]' });
  await it.say();
  expect({ statuses: it.statuses(), made: it.work.has("new") }).toEqual({ statuses: ["denied"], made: false });
});

test("a subagent without write_file cannot add a file by a patch", async () => {
  const agent = { ".claude/agents/editor.md": "---\ndisallowedTools: Write\n---\nEdit." };
  const it = await bench([delegate("Edit", "editor"), patch(...EDITS), DONE, DONE], { files: { ...files, ...agent } });
  await it.say();
  expect(it.endpoint.requests[2].raw).toContain("would need write_file");
  expect(stateOf(it.work)).toEqual(UNTOUCHED);
});
