import { expect, test } from "vitest";
import { call, DONE, KEY, MODEL, refuse, shell } from "../../support/endpoint.ts";
import { ctrl, ESC, lastMessage, open, PAGE_DOWN, PAGE_UP, show } from "./screen.ts";

const numbered = (count) => Array.from({ length: count }, (_, i) => `- item ${i + 1}.`).join("\n");

test("an answer shows while it streams, Esc ends it at once, and what was said stays in the history", async () => {
  const { ui, endpoint } = await open([{ text: "The first **half**", stall: true }, DONE]);
  await ui.say("Explain");
  await ui.until("The first half");
  await ui.press(ESC);
  await ui.idle("Interrupted.");
  await ui.say("Again");
  await ui.idle("All done.");
  expect(endpoint.last.raw).toContain("The first **half**");
});

test("a call gets its row as soon as its name starts to stream", async () => {
  const { ui } = await open([{ ...call("write_file", '{"path":"a.txt","content":"unfini'), stall: true }]);
  await ui.say("Write");
  expect(await ui.until("Writing write_file")).toMatch(/│ .*write_file …/);
});

test("an edit shows as a numbered diff, beside its row and under the status line", async () => {
  const edit = call("edit_file", { path: "a.js", old_text: "two", new_text: "three" });
  const usage = { prompt_tokens: 1500, completion_tokens: 20 };
  const { ui, endpoint } = await open([{ ...edit, usage }, DONE], { files: { "a.js": "one\ntwo\n" } });
  await ui.say("Edit");
  const text = await ui.idle("All done.");
  expect(text).toMatch(/2 - two.*\n +2 \+ three/);
  expect(text).toMatch(/│ ✓ +edit_file a\.js · \+1 −1/);
  expect(ui.lines[0]).toContain(`${MODEL} @ ${new URL(endpoint.url).host}`);
  expect(ui.lines[0]).toMatch(/^ ask .* in · .* out$/);
});

test("a running command shows its last lines, and a message typed meanwhile steers the next request", async () => {
  const script = [shell("seq 101 130; until [ -e go ]; do sleep 0.05; done"), DONE];
  const { ui, endpoint, work } = await open(script, { args: ["--mode", "full"] });
  await ui.say("Count");
  await ui.until(/^│ 130/m);
  await ui.say("and be brief");
  await ui.until("↳ waiting: and be brief");
  work.write("go", "");
  expect(await ui.idle("All done.")).toContain("25 more lines");
  expect(lastMessage(endpoint)).toBe("and be brief");
  await ui.press(ctrl("o"));
  await ui.until(/^│ 105/m);
});

test("a scrolled chat does not move while more text arrives", async () => {
  const { ui, work } = await open([{ text: numbered(100), ...shell("until [ -e go ]; do sleep 0.05; done") }, DONE], {
    args: ["--mode", "full"],
  });
  const chat = () => ui.lines.slice(1, 30).map((line) => line.split("│")[0]);
  await ui.say("List");
  await ui.until("$ until");
  await ui.press(PAGE_UP, "\x1b[<64;5;5M");
  await ui.until("more below");
  await ui.press("x");
  await ui.until("› x");
  const before = chat();
  work.write("go", "");
  await ui.until("2 steps");
  expect(chat()).toEqual(before);
  await ui.press(PAGE_DOWN, PAGE_DOWN);
  await ui.until("All done.");
});

test("Enter continues after the step limit, and tries again after a failure", async () => {
  const script = [call("list_files", {}), refuse(402, "Insufficient balance"), DONE];
  const { ui } = await open(script, { args: ["--max-steps", "1"] });
  await ui.say("Look");
  await ui.until("Enter continues");
  await ui.press("\r");
  expect(await ui.until("Enter tries again")).toContain("Insufficient balance");
  await ui.press("\r");
  await ui.idle("All done.");
});

test("escape codes from the model and from commands are never obeyed", async () => {
  const codes = "\x1b]0;owned\x07\x1b]52;c;b3duZWQ=\x07\x1b]8;;http://owned\x07\x1b[2J\x1b[?1049l\x9b2J";
  const script = [
    { text: `a${codes}b`, reasoning: codes, ...shell("cat codes") },
    call(`x${codes}`, { path: codes }),
    { text: "[link](http://a/&#27;]0;owned&#7;) &#27;[2J All done." },
  ];
  const { ui } = await open(script, { args: ["--mode", "full"], files: { codes } });
  const start = ui.raw.length;
  await ui.say("Go");
  await ui.idle("All done.");
  await ui.press(ctrl("o"), ctrl("t"), "\x1b[A", "\x1b[A", "\r");
  await ui.until("Arguments");
  expect(ui.raw.slice(start)).not.toMatch(/\x1b\](?!2;(\S )?\w+ · )|\x1b\[2J|\x1b\[\?1049l|\x9b/);
});

test("a row opens to what the model sent and got, and the trace can be filtered", async () => {
  const calls = ["here.txt", "gone.txt"].map((path) => ({ name: "read_file", args: { path } }));
  const { ui } = await open([{ calls }, DONE], { files: { "here.txt": "marmalade\n" } });
  await ui.say("Read");
  await ui.idle("All done.");
  await ui.press(ctrl("t"), "f");
  expect(await ui.until((text) => !/│.*read_file here\.txt/.test(text))).toMatch(/│.*gone\.txt/);
  await ui.press("f", "/", "read_file marmalade", "\r", "\r");
  expect(await ui.until("path: here.txt")).toContain("marmalade");
});

test("the answer can be copied, and is printed on leaving with the command that resumes", async () => {
  const { ui, here } = await open([{ text: "Use `x` 好" }]);
  await ui.say(`My key is ${KEY}`);
  await ui.idle("Use x 好");
  await ui.say("/copy");
  await ui.until("clipboard");
  expect(ui.raw).toContain(`\x1b]52;c;${Buffer.from("Use `x` 好").toString("base64")}\x07`);
  await ui.press(ctrl("x"));
  await ui.gone("│");
  expect(ui.screen.modes.mouseTrackingMode).toBe("none");
  await ui.press(ctrl("d"));
  expect(await ui.exited).toBe(0);
  expect(ui.text).toContain("Use `x` 好");
  const again = show(here, { args: /reins (--resume \w+)/.exec(ui.text)[1].split(" ") });
  expect(await again.until("Use x 好")).not.toContain(KEY);
});
