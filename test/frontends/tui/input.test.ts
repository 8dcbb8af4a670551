import { expect, test } from "vitest";
import { DONE } from "../../support/endpoint.ts";
import { ctrl, LEFT, lastMessage, open, paste, show, UP } from "./screen.ts";

test("the real cursor sits at the caret, among wide characters and on a second line", async () => {
  const { ui, endpoint } = await open([DONE]);
  await ui.press("one", ctrl("j"), "你好世界", LEFT, "x");
  await ui.until("你好世x界");
  const { active } = ui.screen.buffer;
  await expect.poll(() => [active.cursorX, ui.lines[active.cursorY]]).toEqual([9, "  你好世x界"]);
  await ui.press("\r");
  await ui.idle("All done.");
  expect(lastMessage(endpoint)).toBe("one\n你好世x界");
});

test("a long paste folds to a chip and is sent whole, with no command or mention taken from it", async () => {
  const text = Array.from({ length: 300 }, (_, i) => `/line ${i}\t@a.txt`).join("\n");
  const { ui, endpoint } = await open([DONE], { files: { "a.txt": "marmalade" } });
  await ui.press(paste(text.replaceAll("\n", "\r")));
  expect(await ui.until("300 lines")).not.toContain("line 5");
  await ui.press("\r");
  await ui.idle("All done.");
  expect(lastMessage(endpoint)).toBe(text);
});

test("history outlives the run", async () => {
  const { ui, here } = await open([DONE]);
  await ui.say("Remember me");
  await ui.idle("All done.");
  await ui.say("/exit");
  await ui.exited;
  const next = show(here);
  await next.until("Ask anything");
  await next.press(UP, UP);
  expect(await next.until("› Remember me")).not.toContain("All done.");
});

test("@ completes a path fuzzily and attaches the file", async () => {
  const { ui, endpoint } = await open([DONE], { files: { "src/shop/cart.ts": "marmalade\n", "other.md": "" } });
  await ui.press("See ", "@", "shcrt");
  await ui.until("▸ src/shop/cart.ts");
  await ui.press("\t", "\r");
  await ui.idle("All done.");
  expect(lastMessage(endpoint)).toMatch(/marmalade/);
});

test("! runs unasked, and its output goes with the next message", async () => {
  const { ui, endpoint } = await open([DONE]);
  await ui.say("!echo $((6 * 7))");
  await ui.until("next message");
  expect(endpoint.requests).toEqual([]);
  await ui.say("Why?");
  await ui.idle("All done.");
  expect(lastMessage(endpoint)).toContain("42");
});

test("Ctrl+G hands the draft to $EDITOR and takes back what was saved", async () => {
  const files = { "edit.sh": 'printf ", edited\\r\\n" >> "$2"' };
  const { ui, endpoint } = await open([DONE], { files, env: { EDITOR: "sh edit.sh --wait" } });
  await ui.press("Draft", ctrl("g"));
  await ui.until("› Draft, edited");
  await ui.press("\r");
  await ui.idle("All done.");
  expect(lastMessage(endpoint)).toBe("Draft, edited");
});

test("Up restores a draft that Ctrl+C cleared, and a leading space makes a slash plain text", async () => {
  const { ui, endpoint } = await open([DONE]);
  await ui.press(" /tmp is full", ctrl("c"));
  await ui.until("Ask anything");
  await ui.press(UP, "\r");
  await ui.idle("All done.");
  expect(lastMessage(endpoint)).toBe(" /tmp is full");
});

test("/ filters the command menu, an unknown command stays in the input, and a path is not a command", async () => {
  const { ui, endpoint } = await open([DONE]);
  await ui.press("/", "rew");
  expect(await ui.until("▸ /rewind")).not.toContain("/compact");
  await ui.press(ctrl("u"), "/zzz", "\r");
  expect(await ui.until("There is no command /zzz")).toContain("› /zzz");
  await ui.press("/app.js is missing", "\r");
  await ui.idle("All done.");
  expect(lastMessage(endpoint)).toBe("/zzz/app.js is missing");
});
