import { expect, test } from "vitest";
import { takeBack } from "../../../src/features/undo/actions.ts";
import { bench, cast, write, YES } from "../../support/bench.ts";
import { DONE, shell } from "../../support/endpoint.ts";

const SCRIPT = cast({
  First: [write("lib/a.txt", "1"), DONE, write("lib/a.txt", "2"), DONE],
  Second: [write("b.txt", "1"), DONE, write("b.txt", "2"), DONE],
  Look: [shell("mkdir __pycache__; touch __pycache__/a.pyc"), DONE],
});
const warnedOf = (it) => it.all("notice").flatMap(({ about, title }) => (about === "otherWriter" ? title : []));

test("each of two writers is warned once, and the second before it writes", async () => {
  const first = await bench(SCRIPT);
  const second = await first.start();
  await first.say("First");
  await second.say("Second");
  await first.say("Again");
  await second.say("Again");
  expect({ first: warnedOf(first), second: warnedOf(second) }).toEqual({ first: ["Second"], second: ["First"] });
  expect(second.all("notice")[0].seq).toBeLessThan(second.all("request")[0].seq);
});

test("a conversation that is closed, or has only filled a cache, is no writer", async () => {
  const first = await bench(SCRIPT);
  await first.say("First");
  await first.conversation.close();
  const looking = await first.start({ approve: YES });
  await looking.say("Look");
  const second = await first.start();
  await second.say("Second");
  expect([...warnedOf(looking), ...warnedOf(second)]).toEqual([]);
});

test("a writer in a subfolder counts, and one in a neighbouring folder does not", async () => {
  const outer = await bench(SCRIPT, { files: { "one/x": "", "two/x": "" } });
  const one = await outer.start({ workspace: "one" });
  const two = await outer.start({ workspace: "two" });
  await one.say("First");
  await two.say("Second");
  await outer.say("Second");
  expect({ two: warnedOf(two), outer: warnedOf(outer).sort() }).toEqual({ two: [], outer: ["First", "Second"] });
});

test.each([
  ["a file tool", write("b.txt", "1")],
  ["a command", shell("echo 1 > b.txt")],
])("undo in one tab keeps what another tab wrote meanwhile with %s", async (_, step) => {
  const slow = shell("touch a.txt; until [ -e b.txt ]; do sleep 0.05; done; sleep 0.5");
  const it = await bench(cast({ First: [slow, DONE], Second: [step, DONE] }), { mode: "full" });
  const beside = it.workspace.open({}, { previous: it.conversation, isBeside: true });
  const running = it.say("First");
  await expect.poll(() => it.work.has("a.txt"), { timeout: 20_000 }).toBe(true);
  await Promise.all([running, beside.send({ text: "Second" })]);
  await takeBack(it.conversation);
  expect({ own: it.work.has("a.txt"), other: it.work.has("b.txt") }).toEqual({ own: false, other: true });
});
