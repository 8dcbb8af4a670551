import { expect, test } from "vitest";
import { call, DONE, shell } from "../../support/endpoint.ts";
import { ctrl, DOWN, ESC, LEFT, open, PAGE_DOWN, PAGE_UP, paste } from "./screen.ts";

async function asked(script = [shell("touch made"), DONE], options = {}) {
  const opened = await open(script, options);
  await opened.ui.say("Go");
  await opened.ui.until("╭─");
  return opened;
}

test.each([
  ["y", true],
  ["\r", true],
  ["n", false],
])("a command waits for the card, and %j answers it", async (key, runs) => {
  const { ui, work, endpoint } = await asked();
  expect([work.has("made"), endpoint.requests.length]).toEqual([false, 1]);
  await ui.answer(key);
  await ui.idle("All done.");
  expect([work.has("made"), endpoint.results[0].startsWith("denied")]).toEqual([runs, !runs]);
});

test("always saves the rule that it showed, and /rules removes it", async () => {
  const { ui } = await asked([shell("git --version"), shell("git --version"), DONE, shell("git --version")]);
  await ui.answer("a");
  await ui.idle("All done.");
  await ui.say("/rules");
  await ui.until("Rules for this folder");
  await ui.press("\r");
  await ui.until("▸ Remove");
  await ui.press("\r");
  await ui.until("Removed the rule");
  await ui.say("Once more");
  expect(await ui.until("Run this command?")).toContain("git --version");
});

test("a card hides the empty input, and choosing always first scrolls to a rule that is out of view", async () => {
  const line = Array.from({ length: 20 }, (_, i) => `echo ${i}`).join(" &&\n");
  const { ui, endpoint } = await asked([shell(line), DONE], { columns: 80, rows: 24 });
  expect(await ui.until("y yes")).not.toMatch(/Ask anything|allows/);
  await ui.answer("a");
  await ui.until('"echo" with safe arguments');
  expect(endpoint.requests).toHaveLength(1);
  await ui.press(PAGE_DOWN);
  await ui.gone("below: PageDown");
  await ui.answer("a");
  await ui.idle("All done.");
  await ui.press(ctrl("o"), PAGE_UP, PAGE_UP);
  await ui.until(/^ +echo 3 &&\n +echo 4/m);
});

test("an edited command is the one that runs, and the model is told", async () => {
  const { ui, work, endpoint } = await asked();
  await ui.answer("e");
  await ui.gone("Run this command?");
  await ui.press(LEFT, LEFT, LEFT, LEFT, "re", "\r");
  await ui.idle("All done.");
  expect([work.has("made"), work.has("remade")]).toEqual([false, true]);
  expect(endpoint.results[0]).toContain("touch remade");
});

test("a reason for a no reaches the model", async () => {
  const { ui, endpoint } = await asked();
  await ui.answer("t");
  await ui.gone("Run this command?");
  await ui.say("先别建文件");
  await ui.idle("All done.");
  expect(endpoint.results[0]).toMatch(/^denied.*先别建文件/s);
});

test("neither a paste nor a draft can approve, and Esc cancels the call", async () => {
  const { ui, work } = await asked();
  await ui.answer(paste("y"));
  await ui.until("› y");
  await ui.answer("y");
  await ui.until("› yy");
  await ui.press(ctrl("u"), ESC);
  await ui.idle("Interrupted.");
  expect(work.has("made")).toBe(false);
});

test("a risky card starts on no, and shows what is invisible", async () => {
  const { ui, endpoint } = await asked([shell("sudo --version # \u202e"), DONE]);
  expect(ui.text).toContain("⟨U+202E⟩");
  await ui.answer("\r");
  await ui.idle("All done.");
  expect(endpoint.results[0]).toMatch(/^denied/);
});

test("Shift+Tab leads to plan mode and never to full, and an accepted plan goes on in review mode", async () => {
  const { ui, work } = await open([{ text: "1. Write it" }, call("write_file", { path: "a", content: "new\n" }), DONE]);
  await ui.press("\x1b[Z", "\x1b[Z");
  await ui.until(/^ plan /);
  await ui.say("Plan it");
  await ui.until("Enter accepts the plan");
  await ui.press("\r");
  await ui.until("in which mode?");
  await ui.press(DOWN, "\r");
  expect(await ui.until("Apply this change?")).toMatch(/^ review .*│.*1 \+ new/s);
  expect(work.has("a")).toBe(false);
  await ui.answer("y");
  await ui.idle("All done.");
  expect(work.text("a")).toBe("new\n");
});

test("/rules adds, tests and edits a rule, and keeps the old rule if the new one is invalid", async () => {
  const { ui, work } = await open([DONE]);
  await ui.say("/rules add like:touch");
  await ui.until('Saved the rule: "touch" with safe arguments');
  await ui.say("/rules test touch a && touch ../b");
  expect(await ui.until("Would ask")).toMatch(/touch a · allowed by your rule.*outside the workspace/s);
  for (const [typed, said] of [
    ["host:", "is not a rule"],
    ["host:example.test", "Saved the rule: the host"],
  ]) {
    await ui.say("/rules");
    await ui.until('▸ "touch" with safe arguments');
    await ui.press("\r");
    await ui.until("▸ Remove");
    await ui.press(DOWN, "\r");
    await ui.until("(exact)");
    await ui.press(ctrl("u"), typed, "\r");
    await ui.until(said);
  }
  await ui.say("/rules test touch c");
  await ui.until("Would ask: touch c");
  expect(work.has("a")).toBe(false);
});
