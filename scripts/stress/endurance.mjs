// Runs that go on for long, are cut short, or would never end.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { call, chunk, DONE, shell } from "../support/endpoint.mjs";
import { SEED, sourceText, stage, TASK, tempFolder, usageOf } from "../support/stage.mjs";

const STEPS = 2000;
const MAX_GROWTH_MB = 30;
const KILLS = { all: 200, perConversation: 20 };

const homeWith = (config) => tempFolder({ ".reins/config.toml": config });
const workspace = () => tempFolder({ "source.js": sourceText(3000), "ran.txt": "" });
const read = (step) => call("read_file", { path: "source.js", offset: 1 + (step % 2900), limit: 60 });
const write = (step) => call("write_file", { path: "notes.txt", content: `step ${step}\n` });

export async function longRun() {
  const rss = [];
  const script = (step) => {
    if (step > 0 && step % (STEPS / 8) === 0) rss.push(Math.round(usageOf(staged.child).rss));
    if (step === STEPS) return DONE;
    if (step % 20 === 0) return shell(`echo ${step} >> ran.txt`);
    return step % 10 === 0 ? write(step) : read(step);
  };
  const staged = await stage(script, { work: workspace() });
  const { ms } = await staged.run(TASK);
  const { summaries } = staged.endpoint;
  const line = `${STEPS} steps and ${summaries} compactions in ${(ms / 1000).toFixed(1)} s; RSS every ${STEPS / 8} steps: ${rss.join(", ")} MB`;
  // The heap takes the first half to reach its working size.
  assert(summaries > 0 && Math.max(...rss.slice(4)) - Math.max(...rss.slice(0, 4)) < MAX_GROWTH_MB, line);
  return line;
}

export async function kills() {
  // Most kills count from the first event printed. The others may land while the program starts or reads its log.
  const moment = fc.record({ early: fc.integer({ min: 0, max: 4 }).map((n) => n === 0), ms: fc.nat(300) });
  const moments = fc.sample(moment, { seed: SEED, numRuns: KILLS.all, unbiased: true });
  const totals = { printed: 0, commands: 0, unknown: 0, compactions: 0 };
  while (moments.length > 0) {
    const counts = await killAndResume(moments.splice(0, KILLS.perConversation));
    for (const name of Object.keys(totals)) totals[name] += counts[name];
  }
  const { printed, commands, unknown, compactions } = totals;
  return `${KILLS.all} kills (seed ${SEED}): all ${printed} printed events stored, none of ${commands} commands run twice, ${unknown} open calls closed, ${compactions} compactions, no history refused`;
}

/** One conversation. Each run resumes the one that was killed before it, and the last is left to finish. */
async function killAndResume(moments) {
  let finishing = false;
  const script = (step) => (finishing ? DONE : [shell(`echo ${step} >> ran.txt`), read(step), write(step)][step % 3]);
  const staged = await stage(script, { home: homeWith("[context]\nmax_tokens = 16000"), work: workspace() });
  const args = () => [...TASK, "--json", ...(staged.log && statSync(staged.log).size > 0 ? ["--continue"] : [])];
  const printed = new Set();
  for (const { early, ms } of moments) {
    const ended = staged.start(args());
    if (!early) await Promise.race([once(staged.child.stdout, "data"), ended]);
    await sleep(ms);
    staged.child.kill("SIGKILL");
    const { code, stdout, stderr } = await ended;
    assert.equal(code, null, `A run ended before its kill: ${stderr}`);
    for (const line of stdout.split("\n").slice(0, -1)) printed.add(line);
  }
  finishing = true;
  await staged.run(args());

  const lines = new Set(readFileSync(staged.log, "utf8").split("\n"));
  for (const line of printed) assert(lines.has(line), `Printed but not stored: ${line.slice(0, 200)}`);
  const events = [...lines].flatMap(intactEvent);
  const gap = events.find(({ seq }, i) => seq !== i + 1);
  assert(!gap, `The event before ${gap?.seq} is missing or doubled.`);
  const results = events.filter(({ type }) => type === "result");
  const calls = events.flatMap(({ calls = [] }) => calls);
  assert.deepEqual(
    results.map(({ call }) => call),
    calls.map(({ id }) => id),
  );
  const ran = readFileSync(join(staged.work, "ran.txt"), "utf8").split("\n").slice(0, -1);
  assert.equal(new Set(ran).size, ran.length, "A command ran twice.");
  const logged = new Set(calls.map((each) => /echo (\d+)/.exec(each.arguments)?.[1]));
  for (const step of ran) assert(logged.has(step), `The command of step ${step} ran and is not in the log.`);
  return {
    printed: printed.size,
    commands: ran.length,
    unknown: results.filter(({ status }) => status === "cancelled").length,
    compactions: events.filter(({ type }) => type === "compaction").length,
  };
}

/** A kill may tear the line that was being written. */
function intactEvent(line) {
  try {
    return JSON.parse(line);
  } catch {
    return [];
  }
}

export async function endlessText() {
  let peak = 0;
  function* forever() {
    for (;;) {
      peak = usageOf(staged.child).peak;
      yield chunk({ content: "and so on " }).repeat(1000);
    }
  }
  const raw = (response) =>
    Readable.from(forever())
      .on("error", () => {})
      .pipe(response);
  const staged = await stage([{ raw }, DONE]);
  const { ms, stderr } = await staged.run(TASK, 1);
  assert.match(stderr, /exceeded 4 million characters/);
  await staged.run([...TASK, "--continue"]);
  return `stopped at 4 million characters after ${(ms / 1000).toFixed(1)} s, peak ${Math.round(peak)} MB, exit 1; the conversation resumes`;
}

export async function endlessKeepAlives() {
  const beats = [": keep-alive\n\n", chunk({}), chunk({ content: "" }), "event: ping\ndata: {}\n\n"].join("");
  const raw = (response) => {
    const timer = setInterval(() => response.write(beats), 20);
    response.on("close", () => clearInterval(timer));
  };
  const staged = await stage(() => ({ raw }), { home: homeWith("[model]\nidle_timeout_s = 1") });
  const { ms, stderr } = await staged.run(TASK, 1);
  assert.match(stderr, /stopped responding/);
  return `with idle_timeout_s = 1, gave up after ${staged.endpoint.steps} attempts and ${(ms / 1000).toFixed(1)} s, exit 1`;
}
