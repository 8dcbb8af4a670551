// Figures of `reins -p` and `reins sessions`. A step's cost runs from the endpoint's answer to the next request.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { call, DONE, shell } from "../support/endpoint.mjs";
import { sourceText, stage, TASK, tempFolder, usageOf } from "../support/stage.mjs";
import { atMostTimes, growth, growthHeading, mb, median, medians, ms, under } from "./figures.mjs";
import { withConversations } from "./stored.mjs";

const SOURCE = { "source.js": sourceText(3000) };
const reads = (count) =>
  Array.from({ length: count }, (_, i) => call("read_file", { path: "source.js", offset: i + 1, limit: 60 }));

/** Has the program carry out `calls`, one a step. `thinkMs(step)` is how long the model takes to answer. */
async function carryOut(calls, folders, thinkMs = () => 0, flags = []) {
  const results = [];
  const peaks = [];
  const script = async (step, messages) => {
    results[step - 1] = messages.at(-1).content;
    peaks.push(usageOf(staged.child).peak);
    if (thinkMs(step)) await sleep(thinkMs(step));
    return calls[step] ?? DONE;
  };
  const staged = await stage(script, folders);
  const { ms: total, stderr } = await staged.run([...TASK, ...flags]);
  for (const text of results) assert.doesNotMatch(text, /^(failed|denied|cancelled)/);
  assert.doesNotMatch(stderr, /Undo does not cover|could not be saved/);
  const { askedAt, answeredAt } = staged.endpoint;
  const costs = calls.map((_, step) => askedAt[step + 1] - answeredAt[step]);
  return { start: askedAt[0] - staged.startedAt, costs, total, peak: peaks.at(-1), added: peaks.at(-1) - peaks[0] };
}

export async function headless() {
  const { start, step, total, peak } = await medians(7, async () => {
    const { costs, ...figures } = await carryOut(reads(40), { work: tempFolder(SOURCE) });
    return { ...figures, step: median(costs) };
  });
  return [
    ["Headless", "Median of 7"],
    ["Start to first request", ms(start)],
    ["A step that reads 60 lines", ms(step)],
    ["A task of 40 such steps, start to exit", ms(total)],
    ["Peak memory in that task", mb(peak)],
  ];
}

export async function steps() {
  const { early, late, peak } = await medians(3, async () => {
    const { costs, peak } = await carryOut(reads(2000), { work: tempFolder(SOURCE) });
    // The late span is long enough to hold a whole filling of the window.
    return { early: median(costs.slice(10, 30)), late: median(costs.slice(-100)), peak };
  });
  return [
    growthHeading("Steps (median of 3)", "Step 20", "Step 2,000"),
    growth("A step that reads 60 lines", early, late, atMostTimes(3)),
    ["Peak memory", "", mb(peak), "", ""],
  ];
}

export async function conversations() {
  const list = async (count) => {
    const staged = await withConversations(count);
    return medians(7, async () => {
      const { ms: total, stdout } = await staged.run(["sessions"]);
      assert.equal(stdout.trim().split("\n").length, count);
      return { total };
    });
  };
  const usual = await list(100);
  const large = await list(1000);
  return [
    growthHeading("Conversations (median of 7)", "100", "1,000"),
    growth("`reins sessions`, start to exit", usual.total, large.total, under(300)),
  ];
}

/** The scan after a command overlaps the model's next answer, for which a fast model takes this long. */
const THINK_MS = 300;

export async function files() {
  const none = await amongFiles(0);
  const usual = await amongFiles(2000);
  const large = await amongFiles(20_000);
  const row = (label, name, target) => growth(label, usual[name], large[name], target);
  return [
    growthHeading("Files (median of 7)", "2,000", "20,000"),
    row("A `search` step", "search", under(300)),
    row("A `list_files` step", "list", under(300)),
    row("A `write_file` step, with its snapshots", "write", under(150)),
    row("A command's step, with its snapshots", "command"),
    growth(
      "… less the same step in an empty folder",
      usual.command - none.command,
      large.command - none.command,
      under(150),
    ),
  ];
}

export async function snapshots() {
  const none = await commandsAmong(0);
  const usual = await commandsAmong(10_000);
  const large = await commandsAmong(100_000);
  const added = (label, name, target) => growth(label, usual[name] - none[name], large[name] - none[name], target);
  return [
    growthHeading("What snapshots add to a command, by files", "10,000", "100,000"),
    added("The first in a clean repository that is new to Reins (median of 3)", "first", under(2000)),
    added("The next seven, while copies are still being made (median)", "later", under(500)),
    added("… the slowest of them", "slowest"),
    added("The first with no repository, which waits for every copy (one run)", "withoutGit"),
  ];
}

export async function sandbox() {
  const work = workspaceOf(100);
  execFileSync("git", ["init", "-q", work]);
  const commands = Array.from({ length: 30 }, (_, i) => shell(`true ${i}`));
  const { bare, confined } = await medians(7, async () => {
    const inMode = async (mode) => (await carryOut(commands, { work }, () => 30, ["--mode", mode])).costs;
    const costs = { bare: await inMode("full"), confined: await inMode("auto") };
    return { bare: median(costs.bare), confined: median(costs.confined) };
  });
  const added = confined - bare;
  return [
    ["The sandbox", "Median of 7", "Target"],
    ["A bare command's step", ms(bare), ""],
    ["What the sandbox adds to it", ms(added), `under 25 ms: ${added < 25 ? "met" : "**missed**"}`],
  ];
}

async function commandsAmong(count) {
  const work = workspaceOf(count);
  const commands = Array.from({ length: 8 }, (_, i) => shell(`echo ${i} >> ran.txt`));
  const [withoutGit] = (await carryOut(commands.slice(0, 1), { work }, () => THINK_MS)).costs;
  commitAll(work);
  const inRepository = await medians(3, async () => {
    const { costs } = await carryOut(commands, { work }, () => THINK_MS);
    const [first, ...later] = costs;
    return { first, later: median(later), slowest: Math.max(...later) };
  });
  return { ...inRepository, withoutGit };
}

function commitAll(work) {
  const settings = ["user.name=Bench", "user.email=bench@example.invalid", "gc.auto=0"].flatMap((each) => ["-c", each]);
  for (const args of [
    ["init", "-q"],
    ["add", "-A"],
    ["commit", "-qm", "All", "--allow-empty"],
    ["gc", "-q"],
  ])
    execFileSync("git", [...settings, ...args], { cwd: work });
}

export function workspaceOf(count) {
  const file = (i) => [`src/${i % 20}/${i % 500}/file${i}.js`, `${sourceText(15)}// mark ${i}\n`];
  return tempFolder(Object.fromEntries(Array.from({ length: count }, (_, i) => file(i))));
}

async function amongFiles(count) {
  const work = workspaceOf(count);
  const kinds = {
    search: (i) => call("search", { pattern: `mark 1${i}7$` }),
    list: () => call("list_files", {}),
    write: (i) => call("write_file", { path: "notes.txt", content: `${i}\n` }),
    command: (i) => shell(`echo ${i} >> ran.txt`),
  };
  const names = Object.keys(kinds);
  const rounds = Array.from({ length: 7 }, (_, i) => names.map((name) => kinds[name](i)));
  const { costs } = await carryOut([shell("touch ran.txt"), ...rounds.flat()], { work }, () => THINK_MS);
  const rest = costs.slice(1);
  const costOf = (kind) => median(rest.filter((_, i) => i % names.length === kind));
  return Object.fromEntries(names.map((name, kind) => [name, costOf(kind)]));
}

export async function output() {
  const usual = await withOutput(1e8);
  const large = await withOutput(1e9);
  const rows = (label, name) => [
    growth(`${label}: time`, usual[name].time, large[name].time),
    growth(`${label}: added memory`, usual[name].added, large[name].added, under(100, mb), mb),
  ];
  return [
    growthHeading("Output (median of 3)", "100 MB", "1 GB"),
    ...rows("A command's output, LF", "lf"),
    ...rows("A command's output, CRLF", "crlf"),
    ...rows("`read_file` at the end of a log", "read"),
  ];
}

export async function edit() {
  const lines = Array.from({ length: 400_000 }, (_, i) => `const value${i} = "${"x".repeat(26)}";\n`).join("");
  const pair = (i) => ({ old_text: `value${i} =`, new_text: `renamed${i} =` });
  const peakOf = (text, args) =>
    medians(3, async () => {
      const work = tempFolder({ "big.js": text });
      const { peak } = await carryOut([call("edit_file", { path: "big.js", ...args })], { work });
      return { peak };
    });
  const row = async (label, text, args) => {
    const { peak } = await peakOf(text, args);
    return [label, mb(peak), peak < 250 ? "met" : "**missed**"];
  };
  return [
    ["Peak memory for an edit of a 20 MB file", "Median of 3", "Target"],
    await row("One place", lines, pair(200_000)),
    await row("Three places, in a file with Chinese", `// 中文\n${lines}`, { edits: [9, 200_000, 399_999].map(pair) }),
    await row("Every line", lines, { old_text: "const", new_text: "let", replace_all: true }),
  ];
}

async function withOutput(bytes) {
  const line = "2026-01-01 00:00:00 INFO a request was handled in good time".padEnd(99, ".");
  const work = tempFolder();
  const block = `${line}\n`.repeat(100_000);
  for (let size = 0; size < bytes; size += block.length) appendFileSync(join(work, "big.log"), block);
  const measure = (step) =>
    medians(3, async () => {
      const { costs, added } = await carryOut([step], { work });
      return { time: costs[0], added };
    });
  return {
    lf: await measure(shell(`yes 'a short line' | head -c ${bytes}`)),
    crlf: await measure(shell(`yes $'a short line\\r' | head -c ${bytes}`)),
    read: await measure(call("read_file", { path: "big.log", offset: bytes / 100 - 50 })),
  };
}
