import { expect, test } from "vitest";
import { EVERYTHING, fileOf, tiny } from "../../features/mcp/support.ts";
import { DONE, serve } from "../../support/endpoint.ts";
import { place } from "../../support/program.ts";
import { eventually, isAlive } from "../../tools/bench.ts";
import { DOWN, ESC, show } from "./screen.ts";

async function openWith(path, servers, args = []) {
  const endpoint = await serve(() => DONE);
  const here = place(endpoint);
  here.home.write(path, fileOf(servers));
  return { ui: show(here, { args }), endpoint, here };
}

test("conversations on one screen share a server, and closing one leaves it running", async () => {
  const { ui, endpoint, here } = await openWith(".reins/mcp.json", { s: tiny() });
  await ui.idle();
  await ui.say("First");
  await ui.idle("All done.");
  const pid = here.work.text("pid");
  await ui.say("/worktree other");
  await ui.until("2 + new");
  await ui.say("Second");
  await ui.until("2 ○ done");
  await ui.say("/close");
  await ui.gone("Ctrl+S");
  expect(endpoint.last.body.tools).toEqual(endpoint.requests[0].body.tools);
  expect({ pid: here.work.text("pid"), isAlive: isAlive(pid) }).toEqual({ pid, isAlive: true });
});

test("/mcp reconnects a server, and switches it off", async () => {
  const { ui, endpoint, here } = await openWith(".reins/mcp.json", { s: tiny() });
  await ui.idle();
  await eventually(() => expect(here.work.text("pid")).toMatch(/\d/));
  const first = here.work.text("pid");
  await ui.say("/mcp");
  await ui.until("Add a server");
  await ui.press("\r");
  await ui.until("Reconnect");
  await ui.press("\r");
  await eventually(() => expect(here.work.text("pid")).not.toBe(first));
  await ui.until("s · ready · 9 tools");
  expect(isAlive(first)).toBe(false);
  await ui.say("/mcp s");
  await ui.until("Switch off");
  await ui.press(DOWN, "\r");
  await ui.until("is off in this workspace");
  await ui.say("Hello");
  await ui.idle("All done.");
  expect(endpoint.last.raw).not.toContain("mcp__s__");
  expect(isAlive(here.work.text("pid"))).toBe(false);
});

test("a server's prompt is a slash command, also before the server is ready", async () => {
  const { ui, endpoint } = await openWith(".reins/mcp.json", { e: EVERYTHING }, ["/e:args-prompt Paris"]);
  await ui.idle("All done.");
  expect(endpoint.last.raw).toContain("weather in Paris?");
  await ui.press("/e:sim");
  await ui.until("/e:simple-prompt");
});

test("the first run offers another assistant's servers, and starts them on a yes", async () => {
  const { ui, here } = await openWith(".cursor/mcp.json", { s: tiny() });
  expect(await ui.until("Copy 1 MCP server")).toContain("Cursor");
  expect(here.work.has("pid")).toBe(false);
  await ui.press(DOWN, "\r");
  await ui.until('Added "s"');
  await eventually(() => expect(here.work.has("pid")).toBe(true));
});

test("an offer that was turned down copies nothing, and is not made again", async () => {
  const { ui, here } = await openWith(".cursor/mcp.json", { s: tiny() });
  await ui.until("Copy 1 MCP server");
  await ui.press(ESC);
  await ui.until("Nothing was copied");
  expect(await show(here, { args: ["Hello"] }).idle("All done.")).not.toContain("MCP");
  expect(here.home.has(".reins/mcp.json")).toBe(false);
});
