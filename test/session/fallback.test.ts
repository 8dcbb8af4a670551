import { expect, test } from "vitest";
import { rowLine } from "../../src/views/row-summary.ts";
import { Trace } from "../../src/views/trace.ts";
import { bench, read } from "../support/bench.ts";
import { DONE, KEY, MODEL, refuse, serve } from "../support/endpoint.ts";

const BUSY = refuse(529, "Overloaded", { "retry-after": "0" });
const configWith = (...names) => `[model]\nmax_retries = 1\nfallback = ${JSON.stringify(names)}\n`;
const modelsAsked = (endpoint) => endpoint.requests.map(({ body }) => body.model);

test("fallbacks are tried in order, last for the turn, and show in the trace", async () => {
  const script = [BUSY, BUSY, refuse(404, "model_not_found"), read("a"), DONE, DONE];
  const it = await bench(script, { config: configWith(MODEL, "second", "third"), files: { a: "a" } });
  expect((await it.say()).reason).toBe("done");
  await it.say();
  expect(modelsAsked(it.endpoint)).toEqual([MODEL, MODEL, "second", "third", "third", MODEL]);
  expect(it.all("notice").map(({ to }) => to)).toEqual(["second", "third", MODEL]);
  expect(
    Trace.of(it.events)
      .rows.map((row) => rowLine(row, "en"))
      .join("\n"),
  ).toContain("fallback: third");
});

test("a model whose limit has not reset is left alone in the next turn", async () => {
  const it = await bench([refuse(429, "Usage limit", { "retry-after": "7200" }), DONE, DONE], {
    config: configWith("second"),
  });
  await it.say();
  await it.say();
  expect(modelsAsked(it.endpoint)).toEqual([MODEL, "second", "second"]);
});

test("a refused key is not a reason to switch", async () => {
  const it = await bench([refuse(401, "Invalid API key")], { config: configWith("second") });
  expect(await it.say()).toMatchObject({ failure: { kind: "key" } });
});

test("a named endpoint gets its own key, and one without a key is passed over with a warning", async () => {
  const other = await serve([DONE], { key: "sk-other-0123456789" });
  const named = (name, variable) => `[endpoints.${name}]\nbase_url = "${other.url}"\napi_key_env = "${variable}"\n`;
  const config = configWith("a@broken", "b@other") + named("broken", "UNSET_KEY") + named("other", "OTHER_KEY");
  const it = await bench([BUSY, BUSY], { config, homeFiles: { ".reins/.env": "OTHER_KEY=sk-other-0123456789" } });
  expect((await it.say()).reason).toBe("done");
  expect(modelsAsked(other)).toEqual(["b"]);
  expect(JSON.stringify(other.last.headers)).not.toContain(KEY);
  expect(it.warnings.join()).toContain("UNSET_KEY");
});
