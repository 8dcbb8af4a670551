import { expect, test } from "vitest";
import { DONE, refuse } from "../../support/endpoint.ts";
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
