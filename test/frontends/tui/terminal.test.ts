import { spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { DONE, serve, shell } from "../../support/endpoint.ts";
import { PROGRAM, place } from "../../support/program.ts";
import { ctrl, ESC, open, show } from "./screen.ts";

const WIDE_TEXT = `# 标题\n\n${"宽字符 mixed with 英文，".repeat(12)}\n\n| 名称 | 值 |\n|---|---|\n| 苹果 | 12 |\n`;

const isRestored = ({ screen, raw }) =>
  screen.buffer.active.type === "normal" &&
  screen.modes.mouseTrackingMode === "none" &&
  !screen.modes.bracketedPasteMode &&
  raw.lastIndexOf("\x1b[?25h") > raw.lastIndexOf("\x1b[?25l");

const cellsOf = ({ screen }, x) =>
  Array.from({ length: screen.rows }, (_, y) => screen.buffer.active.getLine(y).getCell(x)?.getChars() || " ").join("");

test.each(["SIGTERM", "SIGHUP", "SIGINT", "Ctrl+C"])("%s restores the terminal", async (how) => {
  const { ui } = await open();
  await ui.until("Ask anything");
  expect(isRestored(ui)).toBe(false);
  if (how === "Ctrl+C") await ui.press(ctrl("c"), ctrl("c"));
  else ui.kill(how);
  await ui.exited;
  expect(isRestored(ui)).toBe(true);
});

test("the tests' terminal gets all that a program wrote, however late it reads", async () => {
  const ui = show(place(), { file: "sh", args: ["-c", "printf '%6000s' END"] });
  spawnSync("sleep", ["0.3"]);
  await ui.exited;
  expect(ui.raw).toBe("END".padStart(6000));
});

test.each(["SIGTERM", "SIGHUP", "closing the terminal"])("%s during a command leaves it undoable", async (how) => {
  const { ui, here, work } = await open([shell("echo half > made; sleep 50")], { args: ["--mode", "full"] });
  await ui.say("Go");
  await ui.until(() => work.has("made"));
  if (how.startsWith("SIG")) ui.kill(how);
  else ui.pty.destroy();
  await ui.exited;
  expect([(await here.run(["undo"])).code, work.has("made")]).toEqual([0, false]);
});

test("a crash restores the terminal, and then says what happened", async () => {
  const here = place(await serve([]));
  const fault = here.home.write("fault.cjs", 'process.on("SIGUSR2", () => { throw new Error("marmalade"); });');
  const ui = show(here, { env: { NODE_OPTIONS: `--require ${fault}` } });
  await ui.until("Ask anything");
  ui.kill("SIGUSR2");
  expect(await ui.exited).toBe(1);
  expect([isRestored(ui), ui.text.includes("marmalade")]).toEqual([true, true]);
});

test("Ctrl+Z gives the terminal to the shell, and fg brings the draft back", async () => {
  const ui = show(place(await serve([])), { file: "bash", args: ["--norc", "-i"] });
  await ui.say(`node ${PROGRAM}`);
  await ui.until("Ask anything");
  await ui.press("my draft", ctrl("z"));
  await ui.until("Stopped");
  expect(ui.screen.buffer.active.type).toBe("normal");
  await ui.say("fg");
  await ui.until("› my draft");
  await ui.press(" goes on");
  await ui.until("› my draft goes on");
  await ui.press(ctrl("u"), ctrl("d"));
});

test("wide characters break no border, at any size and after any resize", async () => {
  const { ui } = await open([{ text: WIDE_TEXT, ...shell("echo 你好，世界 && ls 文件夹") }], {
    args: ["--lang", "zh"],
  });
  await ui.say("开始");
  for (const [columns, rows] of [
    [140, 40],
    [101, 30],
    [80, 24],
    [40, 12],
    [141, 41],
  ]) {
    ui.resize(columns, rows);
    await ui.until(() => /╮│+╯/.test(cellsOf(ui, columns - 1)) && ui.lines[rows - 1].includes("等你确认"));
    expect(ui.lines[0]).toMatch(/^ ask /);
    expect(ui.text).toContain("echo 你好，世界");
    const above = cellsOf(ui, columns - 1).indexOf("╮");
    const divider = columns - Math.round(columns * 0.33);
    if (columns >= 100) expect(cellsOf(ui, divider).slice(1, above)).toMatch(/^│+$/);
  }
});

test("a turn never clears the screen, and nothing is written while idle, also under CI=true", async () => {
  const { ui } = await open([{ text: WIDE_TEXT.repeat(8), gapMs: 2 }, DONE], { env: { CI: "true" } });
  const start = ui.raw.length;
  await ui.say("Go");
  await ui.idle("1 step");
  await ui.say("/help");
  await ui.until("Shift+Tab");
  await ui.press(ESC);
  await ui.idle("苹果");
  await sleep(500);
  const settled = ui.raw;
  await sleep(700);
  expect(ui.raw).toBe(settled);
  expect(settled.slice(start)).not.toMatch(/\x1b\[[23]J|\x1bc/);
});

test("NO_COLOR leaves out every colour, and a card still shows its selection", async () => {
  const { ui } = await open([{ text: "```js\nconst a = 1;\n```", ...shell("ls") }], { env: { NO_COLOR: "1" } });
  await ui.say("Go");
  await ui.until("Run this command?");
  await sleep(700);
  expect(ui.raw).not.toMatch(/\x1b\[(\d+;)*([349][0-8]|10[0-7])(;\d+)*m/);
  expect(ui.raw).toContain("\x1b[7m");
});
