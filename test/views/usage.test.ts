import { expect, test } from "vitest";
import { Spending } from "../../src/views/usage.ts";
import { compaction, log, reply, request, user } from "./events.ts";

function spend(prices, ...bodies) {
  const spending = new Spending(prices);
  for (const event of log(...bodies)) spending.apply(event);
  return spending;
}
const step = (usage, model = "m") => [request({ model }), reply({ usage })];
const USAGE = { input: 1_000_000, cached: 400_000, output: 100_000 };

test("summaries and undone turns count, and what was not reported stays absent", () => {
  const undo = { type: "undo", from: 1, kept: [] };
  const spending = spend({}, user("a"), ...step({ input: 10, output: 2 }), undo, compaction({ usage: { input: 5 } }));
  expect([spending.input, spending.output, spending.cached, spending.money]).toEqual([15, 2, undefined, ""]);
});

test.each([
  ["cached tokens at their own price", { input: 2, cached: 0.5, output: 10 }, USAGE, "$2.40"],
  ["cached tokens as input if they have none", { input: 2, output: 10 }, USAGE, "$3.00"],
  ["what the endpoint says, small sums finely", undefined, { cost: 0.0123 }, "$0.0123"],
  ["the user's price before the endpoint's, even zero", { input: 0, output: 0 }, { ...USAGE, cost: 9 }, "$0.0000"],
])("charges %s", (_, price, usage, money) => {
  expect(spend({ m: price }, ...step(usage)).money).toBe(money);
});

test("each model has its price, and currencies are kept apart", () => {
  const prices = { m: { input: 1, output: 0 }, n: { input: 7, output: 0, currency: "¥" } };
  const spending = spend(prices, ...step(USAGE), ...step(USAGE, "n"), ...step(USAGE));
  expect([spending.money, spending.cached]).toEqual(["$2.00 + ¥7.00", 1_200_000]);
});
