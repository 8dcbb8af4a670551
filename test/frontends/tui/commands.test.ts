import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { call, DONE, KEY, MODEL, serve, shell } from "../../support/endpoint.ts";
import { place } from "../../support/program.ts";
import { DOWN, ESC, lastMessage, open, show, UP } from "./screen.ts";

const FULL = { args: ["--mode", "full"] };

test("/diff shows what commands changed, and /undo, /redo and /rewind move the files and the chat together", async () => {
  const script = [shell("echo uno > a"), { text: "Made one." }, shell("echo dos > a"), { text: "Made two." }];
  const { ui, work } = await open(script, FULL);
  await ui.say("First");
  await ui.idle("Made one.");
  await ui.say("Second");
  await ui.idle("Made two.");
  await ui.say("/diff");
  await ui.until("1 + dos");
  await ui.press(ESC);
  await ui.say("/undo");
  await ui.until("or saved while it ran");
  await ui.press("\r");
  await ui.gone("Made two.");
  expect(work.text("a")).toBe("uno\n");
  await ui.idle("› Second");
  await ui.say("/redo");
  await ui.idle("Made two.");
  expect(work.text("a")).toBe("dos\n");
  await ui.say("/rewind");
  await ui.until("first message to undo");
  await ui.press(UP, "\r");
  await ui.until("Undo 2 turns?");
  await ui.press("\r");
  await ui.gone("Made one.");
  expect(work.has("a")).toBe(false);
});

test("/undo previews a removal, says when the list goes on, shows the diff, and can take back the files alone", async () => {
  const { ui, work } = await open([shell("for n in $(seq 10 70); do echo made > f$n; done"), { text: "Made." }], FULL);
  await ui.say("Make them");
  await ui.idle("Made.");
  await ui.say("/undo");
  expect(await ui.until("Undo this turn?")).toMatch(/delete +f10.*↓ \+\d+/s);
  await ui.press("d");
  await ui.until("What undo would change");
  await ui.press(ESC);
  await ui.until("Undo this turn?");
  expect(work.has("f10")).toBe(true);
  await ui.press("f");
  expect(await ui.idle("61 files deleted")).toContain("Made.");
  expect(work.has("f10")).toBe(false);
});

test("/undo keeps a file that the user picks, and /redo asks after a later message", async () => {
  const script = [shell("echo new | tee code notes"), { text: "Ran." }, { text: "Later." }];
  const { ui, work } = await open(script, { ...FULL, files: { code: "old\n", notes: "old\n" } });
  await ui.say("Run it");
  await ui.idle("Ran.");
  await ui.say("/undo");
  await ui.until("Undo this turn?");
  await ui.press("k");
  await ui.until("Which should undo keep");
  await ui.press(DOWN, " ", "\r");
  await ui.until("Kept, because you chose");
  await ui.press("\r");
  await ui.until('Undid "Run it": 1 file restored.');
  expect({ code: work.text("code"), notes: work.text("notes") }).toEqual({ code: "old\n", notes: "new\n" });
  await ui.idle("› Run it");
  await ui.press("\r");
  await ui.idle("Later.");
  await ui.say("/redo");
  await ui.until("undone earlier?");
  await ui.press("\r");
  await ui.until("Redid");
  expect(work.text("code")).toBe("new\n");
});

test("/new forgets, /resume brings back, and /model switches within a conversation", async () => {
  const { ui, endpoint } = await open([{ text: "Noted." }, DONE, { text: "Back again." }]);
  await ui.say("About marmalade");
  await ui.idle("Noted.");
  await ui.say("/new");
  await ui.gone("Noted.");
  await ui.say("About tea");
  await ui.idle("All done.");
  expect(endpoint.last.raw).not.toContain("marmalade");
  await ui.say("/resume");
  await ui.until("About marmalade");
  await ui.press("\r");
  await ui.idle("Noted.");
  await ui.say("/model");
  await ui.until("test-small");
  await ui.say("small");
  await ui.until("Now using test-small");
  await ui.say("More");
  await ui.idle("Back again.");
  expect([endpoint.last.body.model, endpoint.last.raw.includes("marmalade")]).toEqual(["test-small", true]);
});

test("/workflow waits for its plan to be accepted, and keeps its own prompts out of the chat", async () => {
  const { ui, endpoint } = await open([{ text: "Sure." }, { text: "1. Dig\n2. Plant" }, { text: "Dug." }, DONE]);
  await ui.say("/workflow Grow");
  expect(await ui.until("Carry out this plan?")).not.toContain("› Reply with");
  expect(endpoint.requests).toHaveLength(2);
  await ui.press("\r");
  expect(await ui.idle("All done.")).toMatch(/Step 1 Dig.*Step 2 Plant/s);
});

test("a skill is a command, and /jobs lists what runs in the background", async () => {
  const files = { ".agents/skills/serve/SKILL.md": "---\nname: serve\ndescription: Serve\n---\nUse port $ARGUMENTS." };
  const { ui, endpoint } = await open([shell("sleep 50", { background: true }), DONE], { ...FULL, files });
  await ui.say("/serve 8080");
  await ui.idle("All done.");
  expect(endpoint.last.raw).toContain("Use port 8080.");
  await ui.say("/jobs");
  await ui.until(/sleep 50 +running for/);
});

test("a folder's plugin does not load until the folder is trusted", async () => {
  const plugin = `import { writeFileSync } from "node:fs"; writeFileSync("loaded", "");
    export const register = (r) => r.register({ name: "greet", description: "Greets", handler: () => "hi" });`;
  const { ui, work } = await open([], { files: { ".reins/tools/greet.mjs": plugin }, ready: "greet.mjs" });
  expect(work.has("loaded")).toBe(false);
  await ui.press(DOWN, "\r");
  await expect.poll(() => work.has("loaded"), { timeout: 20_000 }).toBe(true);
  await ui.until("Ask anything");
  await ui.say("/tools");
  await ui.until("12 tools");
});

test("the first run sets up and checks an endpoint, and saves it in a private file", async () => {
  const endpoint = await serve(({ tools, messages }) =>
    tools?.length === 1 && messages.at(-1).role !== "tool" ? call(tools[0].function.name, {}) : DONE,
  );
  const here = place();
  const ui = show(here);
  await ui.until("REINS_BASE_URL");
  await ui.press(DOWN, "\r");
  await ui.until("Base URL");
  await ui.say(endpoint.url);
  await ui.until("API key for");
  await ui.say(KEY);
  await ui.until(MODEL);
  await ui.press("\r");
  await ui.until("Saved to");
  await ui.say("Hello");
  await ui.idle("All done.");
  expect(lastMessage(endpoint)).toBe("Hello");
  expect(ui.raw).not.toContain(KEY);
  expect(here.home.text(".reins/.env")).toContain(KEY);
  expect(statSync(here.home.path(".reins/.env")).mode & 0o777).toBe(0o600);
});

test("the first run offers the demo on one key, which saves what its program really printed", async () => {
  const here = place();
  const ui = show(here, { args: ["--workspace", "."] });
  await ui.until("Watch the demo");
  await ui.press("d");
  await ui.answer("y");
  await ui.idle("Things to try now");
  expect(ui.text).toContain(here.work.text("result.txt").trim());
});

test("after /model, an @ names an endpoint and not a file", async () => {
  const { ui } = await open([], { files: { "cookie.ts": "" } });
  await ui.say("/model @c");
  expect(await ui.until("[endpoints.c]")).not.toContain("cookie.ts");
});

test("/context counts the prompt and the tools before the first message", async () => {
  const { ui } = await open([]);
  await ui.say("/context");
  expect(await ui.until("Tool definitions")).toMatch(
    /Prompt and instructions +[1-9]\d\d.*\n.*Tool definitions +[1-9][\d.]{2}/,
  );
});
