import { chmodSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import width from "../../../src/frontends/tui/text/width.ts";
import { call, shell } from "../../support/endpoint.ts";
import { ctrl, ESC, lastMessage, open, paste, UP } from "./screen.ts";

const DONE = { text: "All done." };
const FULL = { args: ["--mode", "full"] };
const PNG = Buffer.from("89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489", "hex");
const HOLD = "echo begun-$((1+1)); until [ -e go ]; do sleep 0.05; done; echo ended-$((1+1))";
const lines = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join("\n");
const sentImages = (endpoint) => lastMessage(endpoint).filter(({ type }) => type === "image_url");

test("/find goes back from match to match, also into folded output", async () => {
  const filler = lines(60, (i) => `Paragraph ${i}.\n`);
  const { ui } = await open(
    [shell("echo NEED''LE-first; seq 100"), { text: `A needle here.\n\n${filler}\nAll done.` }],
    FULL,
  );
  await ui.say("Go.");
  await ui.idle("All done.");
  await ui.say("/find Needle");
  await ui.until("A needle here.");
  await ui.press("\r");
  await ui.until("│ NEEDLE-first");
  await ui.press(ESC);
  await ui.until("All done.");
  await ui.say("/find absent");
  expect(await ui.until("does not contain")).toContain('"absent"');
});

test("Ctrl+R finds an earlier message, whose paste is still a chip and attaches nothing", async () => {
  const { ui, endpoint } = await open([DONE, DONE, DONE], { files: { "a.txt": "ATTACHED" } });
  await ui.press("harbour ", paste(lines(12, () => "see @a.txt")), "\r");
  await ui.idle("All done.");
  await ui.say("other");
  await ui.until(() => endpoint.requests.length === 2);
  await ui.idle();
  await ui.press(ctrl("r"), "harb", "\r");
  await ui.until("› harbour [paste 1: 12 lines]");
  await ui.press("\r");
  await ui.until(() => endpoint.requests.length === 3);
  expect(lastMessage(endpoint)).toBe(`harbour ${lines(12, () => "see @a.txt")}`);
});

test("a waiting message is taken back, the user's command runs meanwhile, and Ctrl+B moves the model's to the background", async () => {
  const { ui, endpoint, work } = await open(
    [shell(HOLD), DONE, call("job", { id: 1, wait_s: 20 }), { text: "Seen." }],
    FULL,
  );
  await ui.say("Go.");
  await ui.until("│ begun-2");
  await ui.say("REGRETTED");
  await ui.until("waiting: REGRETTED");
  await ui.press(UP);
  await ui.until("› REGRETTED");
  await ui.press(ctrl("u"));
  await ui.say("!echo mine-$((2+1))");
  await ui.until("will get this output");
  await ui.press(ctrl("b"));
  expect(await ui.until("All done.")).toMatch(/^.*● 1 job.*mine-3/s);
  expect(lastMessage(endpoint)).toMatch(/background, as job 1.*begun-2/s);
  writeFileSync(work.path("go"), "");
  await ui.gone("● 1 job");
  await ui.say("Look.");
  await ui.until("Seen.");
  expect(endpoint.last.raw).toMatch(/mine-3.*ended-2/);
  expect(endpoint.last.raw).not.toContain("REGRETTED");
});

test("a plan is accepted with a comment, at the effort that was chosen", async () => {
  const { ui, endpoint } = await open([{ text: "The plan." }, DONE], { args: ["--mode", "plan"] });
  await ui.say("/effort High");
  await ui.until("(high)");
  await ui.say("Plan it.");
  await ui.until("accepts the plan");
  await ui.press("\r", "c", "keep the API", "\r", "\r");
  await ui.until("All done.");
  expect(endpoint.last.body.reasoning_effort).toBe("high");
  expect(endpoint.last.raw).toContain("Carry it out.\\nkeep the API");
});

test("a conversation is named, which the title shows, and exported with no file overwritten", async () => {
  const { ui, work } = await open([DONE], { files: { "mine.md": "mine" } });
  const titles = [];
  ui.screen.onTitleChange((title) => titles.push(title));
  await ui.say("Go.");
  await ui.idle("All done.");
  await ui.say("/rename 购物车");
  await ui.until(() => /^Ready · .* · 购物车$/.test(titles.at(-1)));
  await ui.say("/export mine.md");
  await ui.until("already");
  await ui.say("/export ");
  await ui.until("Wrote reins-");
  const saved = readdirSync(work.root).find((name) => name.startsWith("reins-"));
  expect(readFileSync(work.path(saved), "utf8")).toMatch(/^# 购物车\n.*> Go\.\n\nAll done\.\n$/s);
  expect(readFileSync(work.path("mine.md"), "utf8")).toBe("mine");
  await ui.say("/clear");
  await ui.gone("All done.");
});

test.each([
  ["escaped", (path) => `${path.replaceAll(" ", "\\ ")} `],
  ["quoted", (path) => `'${path}' `],
  ["as a URL", (path) => `file://${encodeURI(path)}\r\n`],
])("an image that is dropped, %s, is attached", async (_, typed) => {
  const { ui, endpoint, work } = await open([DONE], { files: { "登录 页.png": PNG } });
  await ui.press("look", paste(typed(work.path("登录 页.png"))), "\r");
  await ui.until("All done.");
  expect(sentImages(endpoint)).toHaveLength(1);
});

test("Ctrl+V attaches the clipboard's image", async () => {
  const files = { "bin/xclip": "#!/bin/sh\ncat shot.png\n", "shot.png": PNG };
  const { ui, endpoint, work } = await open([DONE], { files, env: { PATH: `bin:${process.env.PATH}` } });
  chmodSync(join(work.root, "bin/xclip"), 0o755);
  await ui.press(ctrl("v"));
  await ui.until("[image 1]");
  await ui.say("what is this");
  await ui.until("All done.");
  expect(sentImages(endpoint)[0].image_url.url).toBe(`data:image/png;base64,${PNG.toString("base64")}`);
});

test("the chat has two thirds of a wide screen, the split moves, and narrowing leaves a whole screen", async () => {
  const { ui } = await open();
  const divider = () => ui.lines[10].indexOf("│");
  await ui.until(() => divider() === 94);
  await ui.press("\x1b,");
  await ui.until(() => divider() === 87);
  ui.resize(120, 40);
  await ui.until(() => divider() === 74 && ui.lines[38].includes("Ask anything"));
  expect(ui.lines.map((line) => line.indexOf("│")).slice(1, 37)).toEqual(Array(36).fill(74));
});

test("where ambiguous characters are wide, every row still fits and the divider is straight", async () => {
  const files = { "screen.toml": '[screen]\nambiguous_width = "wide"\n' };
  const text = `${"他说“好” → 继续… ".repeat(30)}\n\n| a | b |\n|-|-|\n| ① | ② |`;
  const { ui } = await open([{ ...shell("true"), text }], { files, args: ["--config", "screen.toml"] });
  await ui.say("Go.");
  await ui.until("y yes");
  const wide = (line) => width(line, { ambiguousIsNarrow: false });
  const rows = ui.lines.filter((line) => line.includes("他说"));
  expect(rows.length).toBeGreaterThan(3);
  expect(ui.text).not.toMatch(/[─│╭█]/);
  expect(Math.max(...rows.map((line) => wide(line.split("|")[0].trimEnd())))).toBeLessThanOrEqual(93);
});
