// Figures of the terminal UI, in a real pseudo-terminal of 140 by 40, and of long conversations.
import { setTimeout as sleep } from "node:timers/promises";
import { atCleanUp, PROGRAM, sourceText, stage, TASK, usageOf } from "../support/stage.mjs";
import { openTerminal } from "../support/terminal.mjs";
import { atMostTimes, growth, growthHeading, mb, median, medians, ms, under } from "./figures.mjs";
import { ANSWER, withLongConversation } from "./stored.mjs";

const STREAM = { pieces: 1000, gapMs: 5 };
/** A hundred pieces a second in each conversation, for longer than the measurement takes. */
const TABS = { pieces: 6000, gapMs: 10, settleMs: 2000, cpuSeconds: 2, keys: 41 };
const KEYS = { count: 13, gapMs: 40 };
const CTRL_T = "\x14";
const UP = "\x1b[A";

/** Opens the UI, and gives the figures of `measure` along with the time to the first screen. */
async function inUi({ work, env }, args, measure) {
  const startedAt = performance.now();
  const terminal = openTerminal(process.execPath, [PROGRAM, ...args], { cwd: work, env });
  atCleanUp(terminal.kill);
  const start = (await shownAt(terminal, "Ask anything")) - startedAt;
  await sleep(300);
  const figures = await measure(terminal);
  terminal.kill();
  await terminal.exited;
  return { start, ...figures };
}

/** When the bytes that drew `text` arrived. Polling the screen alone would add its interval to every figure. */
async function shownAt(terminal, text) {
  let time;
  const watch = terminal.pty.onData(() => {
    const arrivedAt = performance.now();
    terminal.screen.write("", () => {
      if (!time && terminal.text.includes(text)) time = arrivedAt;
    });
  });
  await terminal.until(() => time).finally(() => watch.dispose());
  return time;
}

/** The median time from a key to the screen that shows `expected(n)` after the nth. */
async function echo(terminal, key = "x", expected = (n) => key.repeat(n + 1), count = KEYS.count) {
  const times = [];
  // A doubled letter is found nowhere else on the screen.
  if (key === "x") terminal.type(key);
  for (let n = 1; n <= count; n++) {
    await sleep(KEYS.gapMs);
    const shown = shownAt(terminal, expected(n));
    const pressedAt = performance.now();
    terminal.type(key);
    times.push((await shown) - pressedAt);
  }
  return median(times);
}

function markdownPieces(count) {
  const text = `${ANSWER}\n\`\`\`js\n${sourceText(3)}\`\`\`\n\n`.repeat(count / 20);
  return [...text.match(/[\s\S]{12}/g).slice(0, count), "\n\nFinished."];
}

export async function screen() {
  const pieces = markdownPieces(STREAM.pieces);
  const staged = await stage(() => ({ pieces, gapMs: STREAM.gapMs }));
  const ask = async (terminal) => {
    terminal.type("Explain.\r");
    await terminal.until("totals");
  };
  const quiet = await medians(3, () =>
    inUi(staged, [], async (terminal) => {
      const before = usageOf(terminal.pty);
      const sentAt = performance.now();
      const written = terminal.raw.length;
      await ask(terminal);
      const duration = (await shownAt(terminal, "Finished.")) - sentAt;
      const { cpuMs, peak } = usageOf(terminal.pty);
      // Each frame begins with the code for synchronised output.
      const frames = terminal.raw.slice(written).split("\x1b[?2026h").length - 1;
      return { cpu: cpuMs - before.cpuMs, peak, duration, rate: (frames / duration) * 1000 };
    }),
  );
  const typing = await medians(3, () =>
    inUi(staged, [], async (terminal) => {
      const idle = await echo(terminal);
      terminal.type("\x15");
      await ask(terminal);
      return { idle, streaming: await echo(terminal) };
    }),
  );
  const pasting = await medians(3, () =>
    inUi(staged, [], async (terminal) => {
      const shown = shownAt(terminal, "pasted-to-its-end");
      const pastedAt = performance.now();
      terminal.type(`\x1b[200~${sourceText(85_000).slice(0, 5e6)}\x1b[201~pasted-to-its-end`);
      return { time: (await shown) - pastedAt };
    }),
  );
  return [
    ["Terminal UI", "Median of 3"],
    ["Start to first screen", ms(quiet.start)],
    ["Key echo", ms(typing.idle)],
    ["Key echo while an answer streams", ms(typing.streaming)],
    [`CPU for 12,000 characters of Markdown, streamed in ${(quiet.duration / 1000).toFixed(1)} s`, ms(quiet.cpu)],
    ["Frames a second meanwhile", quiet.rate.toFixed(0)],
    ["Peak memory", mb(quiet.peak)],
    ["A paste of 5 MB", ms(pasting.time)],
  ];
}

export async function tabs() {
  const pieces = markdownPieces(TABS.pieces);
  const staged = await stage(() => ({ pieces, gapMs: TABS.gapMs }));
  const measure = async (count) => {
    const figures = await inUi(staged, [], (terminal) => streamIn(terminal, count));
    return Object.entries(figures).map(([name, value]) => [`${name}${count}`, value]);
  };
  // The two sizes take turns, so that a drift in the machine's speed affects both.
  const { key1, key8, cpu1, cpu8, rss1, rss8 } = await medians(5, async () =>
    Object.fromEntries([...(await measure(1)), ...(await measure(8))]),
  );
  const added = (rss8 - rss1) / 7;
  return [
    growthHeading("Conversations that stream at once (median of 5)", "One", "Eight"),
    growth("Key echo", key1, key8, atMostTimes(1.25)),
    growth("CPU for each second of streaming", cpu1, cpu8),
    growth("Memory", rss1, rss8, undefined, mb),
    ["Memory for each added conversation", "", mb(added), "", `under 15 MB: ${added < 15 ? "met" : "**missed**"}`],
  ];
}

async function streamIn(terminal, count) {
  for (let n = 1; n <= count; n++) {
    if (n > 1) terminal.type("/new\r");
    if (n > 1) await terminal.until(`${n} +`);
    terminal.type("Explain.\r");
    await terminal.until("totals");
  }
  await sleep(TABS.settleMs);
  const before = usageOf(terminal.pty);
  await sleep(TABS.cpuSeconds * 1000);
  const { cpuMs, rss } = usageOf(terminal.pty);
  const key = await echo(terminal, "x", undefined, TABS.keys);
  return { key, rss, cpu: (cpuMs - before.cpuMs) / TABS.cpuSeconds };
}

export async function messages() {
  const short = await resume(1000);
  const long = await resume(10_000);
  const few = await reopen(3);
  const many = await reopen(2500);
  return [
    growthHeading("A long conversation (median of 3)", "Usual", "Long"),
    growth("Resume to first request: 1,000 and 10,000 events", short.time, long.time, under(1000)),
    growth("Resume to first screen: 12 and 10,000 messages", few.start, many.start),
    growth("Key echo: 12 and 10,000 messages", few.key, many.key),
    growth("Ctrl+T opens the trace: 15 and 12,500 rows", few.open, many.open),
    growth("An arrow key in the trace: 15 and 12,500 rows", few.arrow, many.arrow),
  ];
}

async function resume(events) {
  const staged = await withLongConversation({ events });
  return medians(3, async () => {
    staged.restore();
    await staged.run([...TASK, "--continue"]);
    return { time: staged.endpoint.askedAt.at(-1) - staged.startedAt };
  });
}

async function reopen(turns) {
  const staged = await withLongConversation({ turns });
  const rows = turns * 5;
  return medians(3, () =>
    inUi(staged, ["--continue"], async (terminal) => {
      const key = await echo(terminal);
      const shown = shownAt(terminal, `${rows}/${rows}`);
      const pressedAt = performance.now();
      terminal.type(CTRL_T);
      const open = (await shown) - pressedAt;
      return { key, open, arrow: await echo(terminal, UP, (n) => ` ${rows - n}/${rows}`) };
    }),
  );
}
