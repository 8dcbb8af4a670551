import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { DONE, refuse } from "../../support/endpoint.ts";
import { tempFolder } from "../../support/folder.ts";
import { open } from "./screen.ts";

test("the screen offers to wait for a plan's limit, and the wait goes on after Enter has tried too early", async () => {
  const limit = refuse(429, "Usage limit reached", { "retry-after": "7200" });
  const { ui } = await open([limit, limit, DONE]);
  await ui.say("Go");
  await ui.until("Enter waits until");
  await ui.press("\r");
  await ui.until("Esc cancels");
  await ui.press("\r");
  await expect
    .poll(async () => (await ui.until("Esc cancels")).match(/Usage limit reached/g)?.length)
    .toBeGreaterThan(1);
  await ui.press("\r");
  await ui.idle("All done.");
});

test("once the limit has reset, the turn continues without a key", async () => {
  const clock = tempFolder({
    "clock.cjs":
      'const { now } = Date; Date.now = () => now() + (require("fs").existsSync(__dirname + "/later") ? 8e6 : 0);',
  });
  const script = [refuse(429, "Usage limit reached", { "retry-after": "7200" }), DONE];
  const { ui, endpoint } = await open(script, { env: { NODE_OPTIONS: `--require ${clock.path("clock.cjs")}` } });
  await ui.say("Go");
  await ui.until("Enter waits until");
  await ui.press("\r");
  await ui.until("Esc cancels");
  writeFileSync(clock.path("later"), "");
  await ui.idle("All done.");
  expect(endpoint.requests).toHaveLength(2);
});
