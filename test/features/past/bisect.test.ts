import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { search } from "../../../src/features/past/bisect.ts";
import { ESC, open } from "../../frontends/tui/screen.ts";
import { bench, together, write } from "../../support/bench.ts";
import { DONE, serve } from "../../support/endpoint.ts";
import { place } from "../../support/program.ts";
import { commandsIn } from "../../support/session.ts";

const CHECK = "! grep -qs BROKEN part*";
const part = (n, text = "fine") => write(`part${n}`, `${text}\n`);

async function find(count, stateAt, lastPass = undefined) {
  let runs = 0;
  const { step, kind } = await search(count, lastPass, async (n) => {
    runs++;
    return { state: stateAt(n), tail: "" };
  });
  return { found: step ?? kind, runs };
}

test("any of 40 steps is found in at most 8 runs", async () => {
  for (let guilty = 1; guilty <= 40; guilty++) {
    const { found, runs } = await find(40, (n) => (n < guilty ? "passed" : "failed"));
    expect(found).toBe(guilty);
    expect(runs).toBeLessThanOrEqual(8);
  }
});

test("a command that failed at first, was fixed and broke again leads to the step that broke it", async () => {
  expect((await find(40, (n) => (n > 9 && n < 22 ? "passed" : "failed"))).found).toBe(22);
  expect((await find(40, (n) => (n === 3 ? "passed" : "failed"), 3)).found).toBe(4);
  expect(await find(40, () => "failed")).toEqual({ found: "neverPassed", runs: 8 });
  expect(await find(40, () => "passed")).toEqual({ found: "notFailing", runs: 1 });
});

test("it searches across turns, keeps the user's own edits, and says so if no step is to blame", async () => {
  const script = [together(part(1), part(2)), DONE, together(part(3, "BROKEN"), part(4)), DONE];
  const it = await bench(script, { mode: "full" });
  await it.say("First");
  await it.say("Second");
  it.work.write("mine", "");
  expect(await commandsIn(it)(`/bisect test -e mine && ${CHECK}`)).toMatch(
    /step 3 of the 4.*\n.*Second\n {2}write_file part3\n {2}A part3$/,
  );
  await expect(commandsIn(it)("/bisect test ! -e mine")).rejects.toThrow("also fails without");
});

test("on the screen, Esc stops it, and Enter rewinds to the step that it found", async () => {
  const { ui, work, here } = await open([together(part(1), part(2, "BROKEN"), part(3)), DONE]);
  await ui.say("Go");
  await ui.until("All done.");
  expect(await here.run(["bisect", CHECK])).toMatchObject({ code: 0, stdout: expect.stringMatching(/A part2\n$/) });
  await ui.say("/bisect sleep 60");
  await ui.until("Run 1: As things are");
  await ui.press(ESC);
  await ui.until("Stopped.");
  await ui.say(`/bisect ${CHECK}`);
  await ui.until("Enter previews a rewind");
  await ui.press("\r");
  await ui.until("write_file part2?");
  await ui.press("\r");
  await ui.until(() => !work.has("part2"));
  expect(readdirSync(work.root)).toEqual(["part1"]);
});

test("Ctrl+C ends reins bisect with 130 and leaves no copy", async () => {
  const here = place(await serve([part(1), DONE]));
  await here.run(["-p", "Go"]);
  const { child, seen, ended } = here.start(["bisect", "sleep 60"]);
  await expect.poll(() => seen.stderr, { timeout: 20_000 }).toContain("Run 1");
  child.kill("SIGINT");
  expect((await ended).code).toBe(130);
  expect(readdirSync(here.home.path(".reins/copies"), { recursive: true })).toHaveLength(1);
});
