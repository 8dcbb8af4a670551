import { expect, test } from "vitest";
import { Spending } from "../../src/session/spending.ts";
import { compaction, log, reply, request, user } from "../views/events.ts";

async function spend(prices, ...bodies) {
  const spending = new Spending(prices);
  for (const event of log(...bodies)) spending.apply(event);
  await spending.priced;
  return spending;
}
const step = (usage, model = "m") => [request({ model }), reply({ usage })];
const USAGE = { input: 1_000_000, cached: 400_000, output: 100_000 };

test("summaries and undone turns count, and what was not reported stays absent", async () => {
  const undo = { type: "undo", from: 1, kept: [] };
  const spending = await spend(
    {},
    user("a"),
    ...step({ input: 10, output: 2 }),
    undo,
    compaction({ usage: { input: 5 } }),
  );
  expect([spending.input, spending.output, spending.cached, spending.money]).toEqual([15, 2, undefined, ""]);
});

test.each([
  ["cached tokens at their own price", { input: 2, cached: 0.5, output: 10 }, USAGE, "$2.40"],
  ["cached tokens as input if they have none", { input: 2, output: 10 }, USAGE, "$3.00"],
  ["what the endpoint says, small sums finely", undefined, { cost: 0.0123 }, "$0.0123"],
  ["the user's price before the endpoint's, even zero", { input: 0, output: 0 }, { ...USAGE, cost: 9 }, "$0.0000"],
])("charges %s", async (_, price, usage, money) => {
  expect((await spend({ m: price }, ...step(usage))).money).toBe(money);
});

test("each model has its price, and currencies are kept apart", async () => {
  const prices = { m: { input: 1, output: 0 }, n: { input: 7, output: 0, currency: "¥" } };
  const spending = await spend(prices, ...step(USAGE), ...step(USAGE, "n"), ...step(USAGE));
  expect([spending.money, spending.cached]).toEqual(["$2.00 + ¥7.00", 1_200_000]);
});

const SONNET = "claude-sonnet-4-5";
const asked = (model, host) => [
  request({ model, host }),
  reply({ usage: { input: 100_000, cached: 60_000, cacheWritten: 20_000, output: 2000 } }),
];

test.each([
  // 20,000 at $3, 60,000 at $0.30, 20,000 at $3.75 and 2,000 at $15.
  [SONNET, "api.anthropic.com", "~$0.18"],
  [`anthropic/${SONNET}`, "gateway.example", "~$0.18"],
  [SONNET, "127.0.0.1:4000", "~$0.18"],
  ["deepseek-r1:8b", "localhost:11434", ""],
  ["no-such-model", "gateway.example", ""],
])("%s at %s is estimated as %j", async (model, host, money) => {
  expect((await spend({}, ...asked(model, host))).money).toBe(money);
});

test("the user's price wins over the catalogue, and a model with no price is not taken as free", async () => {
  const prices = { [SONNET]: { input: 10, output: 0 } };
  const spending = await spend(prices, ...asked(SONNET, "api.anthropic.com"), ...asked("other", "gateway.example"));
  expect({ money: spending.money, unpriced: [...spending.unpriced] }).toEqual({
    money: "$1.00 + ?",
    unpriced: ["other"],
  });
});

test("an attempt that failed is paid for too", async () => {
  const retry = { type: "retry", waitMs: 0, failure: { kind: "thoughtTooLong", message: "", usage: { output: 1e6 } } };
  expect((await spend({ m: { input: 0, output: 2 } }, request({ model: "m" }), retry)).money).toBe("$2.00");
});
