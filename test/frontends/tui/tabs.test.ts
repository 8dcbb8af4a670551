import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { call, DONE, shell } from "../../support/endpoint.ts";
import { ctrl, ESC, open, PAGE_UP, show } from "./screen.ts";

const NEXT = ctrl("s");
const STALL = { text: "Still thinking about it.", stall: true };
const FULL = { args: ["--mode", "full"] };
const write = (path) => call("write_file", { path, content: "x\n" });
const strip = (ui) => ui.text.trimEnd().split("\n").at(-1);
const showsInStrip = (ui, pattern) => ui.until(() => pattern.test(strip(ui)));

test("/new during a turn opens a second tab, and each keeps its draft and scroll position", async () => {
  const long = Array.from({ length: 80 }, (_, i) => `- item ${i}`).join("\n");
  const { ui, endpoint } = await open([{ text: long, stall: true }, { text: "Second answer." }]);
  await ui.say("First wish");
  await ui.until("item 79");
  await ui.press(PAGE_UP);
  await ui.say("/new");
  await ui.say("Second wish");
  await showsInStrip(ui, /1 ● working First wish +2 ○ done Second wish/);
  expect(endpoint.last.raw).not.toContain("First wish");

  await ui.press("half a thought", NEXT);
  await ui.until("more below");
  expect(ui.text).not.toMatch(/half a thought|item 79/);
  await ui.press(`${ESC}2`);
  await ui.until("› half a thought");
});

test("a card waits in its own tab, and keys typed across a switch do not answer it", async () => {
  const gate = {};
  const asked = new Promise((resolve) => Object.assign(gate, { resolve }));
  const { ui, work, endpoint } = await open((_, n) => (n === 0 ? asked : DONE));
  await ui.say("First wish");
  await ui.until(() => endpoint.requests.length === 1);
  await ui.say("/new");
  gate.resolve(shell("touch made"));
  await showsInStrip(ui, /1 \? waiting/);
  await sleep(500);
  await ui.press("y");
  expect(ui.text).not.toContain("touch made");

  ui.type(`${NEXT}y`);
  await ui.until("Press Tab");
  expect(work.has("made")).toBe(false);
  await ui.press("\x7f");
  await ui.answer("y");
  await showsInStrip(ui, /1 ○ unchecked/);
  expect(work.has("made")).toBe(true);
});

test("/fork during a command carries the history, and neither side hears the other", async () => {
  const script = [shell("touch begun; until [ -e go ]; do sleep 0.1; done"), { text: "Fork answer." }, DONE];
  const { ui, endpoint, work } = await open(script, FULL);
  await ui.say("First wish");
  await ui.until(() => work.has("begun"));
  await ui.say("/fork");
  await ui.say("Other way");
  await ui.until("Fork answer.");
  expect(endpoint.last.raw).toContain("First wish");
  expect(endpoint.results).toEqual([expect.stringContaining("forked")]);
  await ui.say("!touch go");
  await ui.until(() => endpoint.requests.length === 3);
  expect(endpoint.last.raw).not.toContain("Other way");
});

test("jobs stay with their tab, and /close asks before it stops them", async () => {
  const server = shell("echo $$ > pid; exec sleep 60", { background: true });
  const { ui, work } = await open([server, STALL], FULL);
  await ui.say("Serve");
  await ui.until("Still thinking");
  await ui.say("/new");
  await showsInStrip(ui, /2 \+ new/);
  expect(ui.text).not.toContain("1 job");
  await ui.press(NEXT);
  await ui.say("/close");
  await ui.until("working · 1 job");
  await ui.press("y");
  await ui.gone("Ctrl+S");
  await ui.until(() => !isRunning(Number(work.text("pid"))));
  await ui.say("/close");
  await ui.until("only open conversation");
});

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test("leaving asks while another conversation works, and then names each one to resume", async () => {
  const { ui } = await open([STALL, DONE]);
  await ui.say("First wish");
  await ui.until("Still thinking");
  await ui.say("/new");
  await ui.say("Second wish");
  await ui.until("All done.");
  await ui.press(ctrl("d"));
  await ui.until("1 First wish · working");
  await ui.press("\r");
  await ui.gone("unfinished work");
  await ui.say("/exit");
  await ui.until("unfinished work");
  await ui.press("y");
  await ui.exited;
  expect(ui.raw).toMatch(/First wish.*--resume \w+.*Second wish.*--resume \w+/s);
});

test("a second Reins is warned of a live writer and offered a copy, and a killed one does not count", async () => {
  const { ui, here, work } = await open([write("a.txt"), DONE, write("b.txt"), DONE], FULL);
  await ui.say("First wish");
  await ui.idle("All done.");
  const second = show(here, FULL);
  await second.until("Enter starts a conversation in a copy");
  expect(second.text).toMatch(/Another Reins \(process \d+\) has changed files/);
  await second.press("\r");
  await second.until("copy-1");
  await second.say("Second wish");
  await second.idle("All done.");
  expect(work.has("b.txt")).toBe(false);

  ui.kill();
  await ui.exited;
  const third = show(here);
  await third.until("›");
  await third.say("/close");
  await third.until("only open conversation");
  expect(third.text).not.toContain("Another");
});

test("a narrow strip keeps the tab in view, and counts those that do not fit", async () => {
  const { ui } = await open(() => STALL, { columns: 40, rows: 16 });
  for (let n = 1; n <= 6; n++) {
    await ui.say("/tabs");
    await ui.press("n");
  }
  await showsInStrip(ui, /^ \+6 +7 \+ +Ctrl\+S next$/);
  await ui.press(NEXT);
  await showsInStrip(ui, /^ 1 /);
  expect(strip(ui)).toMatch(/^ 1 \+ +2 \+ +3 \+ +\+4 +Ctrl\+S next$/);
});

test("/worktree during a turn opens a new tab, whose work is applied while the first goes on", async () => {
  const { ui, work } = await open([STALL, write("fix.txt"), DONE], { files: { "a.txt": "a" } });
  await ui.say("First wish");
  await ui.until("Still thinking");
  await ui.say("/worktree hotfix");
  await showsInStrip(ui, /1 ● working First wish +2 \+ new hotfix/);
  await ui.say("Fix it");
  await showsInStrip(ui, /2 ○ unchecked hotfix/);
  expect({ isWarned: ui.text.includes("Another"), isInOriginal: work.has("fix.txt") }).toEqual({
    isWarned: false,
    isInOriginal: false,
  });
  await ui.say("/apply");
  await ui.until("Esc back");
  await ui.press("a");
  await ui.until(() => work.has("fix.txt"));
  await showsInStrip(ui, /1 ● working/);
});

test("/btw stays in view while the turn streams, and Esc closes it without interrupting", async () => {
  const { ui, endpoint } = await open([STALL, { text: "Side answer." }]);
  await ui.say("First wish");
  await ui.until("Still thinking");
  await ui.say("/btw Why?");
  await ui.until("Side answer.");
  expect(endpoint.last.body.tools).toBeUndefined();
  await ui.press(ESC);
  await ui.until("Esc interrupts");
  expect(ui.text).toContain("Side answer.");
});
