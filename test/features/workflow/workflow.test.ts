import { expect, test } from "vitest";
import { adoptPlan, hasWorkflow, planWorkflow, runWorkflow, stepsIn } from "../../../src/features/workflow/workflow.ts";
import { bench, textOf, write } from "../../support/bench.ts";
import { call, DONE, refuse } from "../../support/endpoint.ts";

const PLAN = { text: "1. Dig\n2. Plant\n3. Water" };
const marksOf = (conversation) => conversation.history.plan.map(({ status }) => status);

async function run(conversation, goal = undefined) {
  if (goal) adoptPlan(conversation, goal, (await planWorkflow(conversation, goal)).steps);
  const turns = [];
  for await (const { step, reason } of runWorkflow(conversation)) turns.push(`${step} ${reason}`);
  return turns;
}

test.each([
  ["Sure:\n\n1. a\r\n2) b\n\nShall I?", ["a", "b"]],
  ["- a\n* b\n• c", ["a", "b", "c"]],
  ["- [ ] a\n- [x] b", ["a", "b"]],
  ["1. a\n   - detail\n   1. more\n2. b\n\n- a remark", ["a", "b"]],
  ["- uses npm\n- has tests\n\nPlan:\n  1. a\n  2. b", ["a", "b"]],
  ["- a\n  1. detail\n- b", ["a", "b"]],
  ["**Step 1:** a\n### Step 2 - b\n**3. c**", ["a", "b", "c"]],
  ["1、甲\n（2）乙\n第三步：丙\n步骤4：丁\n5、3个文件", ["甲", "乙", "丙", "丁", "3个文件"]],
  ["1. **Lint** src/**/a.ts and **/b.ts\n2. Print 2 ** 8", ["Lint src/**/a.ts and **/b.ts", "Print 2 ** 8"]],
  ["1. a\n2. b\n3. c\n4. d\n5. e\n6. f", ["a", "b", "c", "d", "e; f"]],
  ["3.14 is near enough.\n10:30 suits me.\n---", []],
])("the steps in %j are %j", (text, steps) => {
  expect(stepsIn(text)).toEqual(steps);
});

test("each step is a turn that knows the goal and what came before", async () => {
  const { conversation, all, endpoint } = await bench([PLAN, { text: "Dug a hole." }, DONE, DONE]);
  expect(await run(conversation, "Grow a tree")).toEqual(["Dig done", "Plant done", "Water done"]);
  expect(endpoint.requests.map(({ body }) => Boolean(body.tools))).toEqual([false, true, true, true]);
  expect(all("request").map(({ cacheBreak }) => cacheBreak)).toEqual([undefined, "tools", undefined, undefined]);
  expect(textOf(endpoint.requests[2])).toMatch(/Dug a hole.*The goal: Grow a tree\n1\. \[done\] Dig.*Do step 2/s);
  expect([marksOf(conversation), hasWorkflow(conversation)]).toEqual([["done", "done", "done"], false]);
  await expect(run(conversation)).rejects.toThrow("no unfinished workflow");
});

test("a reply without a list is asked for once more, and only once", async () => {
  const { conversation, endpoint } = await bench([DONE, PLAN, DONE, DONE]);
  expect((await planWorkflow(conversation, "Grow")).steps).toHaveLength(3);
  await expect(planWorkflow(conversation, "Grow")).rejects.toThrow("no list of steps");
  expect(endpoint.requests).toHaveLength(4);
});

test("nothing runs before the plan is accepted, even if the model calls a tool that it was not offered", async () => {
  const { conversation, work, statuses } = await bench([write("early", "x"), PLAN], { mode: "full" });
  expect((await planWorkflow(conversation, "Grow")).steps).toHaveLength(3);
  expect([work.has("early"), statuses()]).toEqual([false, ["failed"]]);
});

test("a failed step stops the rest", async () => {
  const { conversation } = await bench([PLAN, DONE, refuse(401, "Invalid API key")]);
  expect(await run(conversation, "Grow")).toEqual(["Dig done", "Plant error"]);
  expect(marksOf(conversation)).toEqual(["done", "todo", "todo"]);
});

test("a step that the model gives up on stops the rest, and the model's own plan does not replace the workflow", async () => {
  const own = call("update_plan", { steps: [{ title: "Aside", status: "done" }] });
  const { conversation, say, all } = await bench([
    PLAN,
    { text: "**FAILED:** no spade." },
    own,
    DONE,
    DONE,
    DONE,
    DONE,
  ]);
  expect(await run(conversation, "Grow")).toEqual(["Dig error"]);
  expect(all("ended").at(-1).failure).toEqual({ kind: "gaveUp", message: "no spade." });
  await say();
  expect(await run(conversation)).toEqual(["Dig done", "Plant done", "Water done"]);
});

test("an interrupted workflow continues at its step, in a later run too", async () => {
  const { conversation, on, start } = await bench((_, n) => (n ? DONE : PLAN));
  on("user", ({ step }) => step === 2 && conversation.interrupt());
  expect(await run(conversation, "Grow")).toEqual(["Dig done", "Plant interrupted"]);
  await conversation.close();
  const later = await start({ open: { newest: true } });
  expect(await run(later.conversation)).toEqual(["Plant done", "Water done"]);
});

test("the model cannot replace a workflow's checklist, but may keep its own afterwards", async () => {
  const own = call("update_plan", { steps: [] });
  const { conversation, say, statuses } = await bench([PLAN, own, DONE, DONE, DONE, own, DONE]);
  expect(await run(conversation, "Grow")).toHaveLength(3);
  await say();
  expect(statuses()).toEqual(["failed", "ok"]);
});
