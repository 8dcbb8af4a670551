// What the receipt adds to a turn that edits a file and runs a check.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { call, DONE, shell } from "../support/endpoint.mjs";
import { stage } from "../support/stage.mjs";
import { growth, growthHeading, median, under } from "./figures.mjs";
import { workspaceOf } from "./headless.mjs";

const ROUNDS = 7;
/** Long enough for a step's own scan to end while the model answers. */
const THINK_MS = 400;

export async function receipt() {
  const usual = await measure(2000);
  const large = await measure(20_000);
  const row = (label, name, target) => growth(label, usual[name], large[name], target);
  return [
    growthHeading(`What a receipt adds to a turn, by files (median of ${ROUNDS})`, "2,000", "20,000"),
    row("At the end of a turn with an edit", "edit", under(50)),
    row("At the end of a turn with an edit and a check", "check", under(50)),
    row("The check's step, less the same script under a name that is no check", "step"),
  ];
}

async function measure(files) {
  const work = workspaceOf(files);
  for (const name of ["test.sh", "other.sh"]) writeFileSync(join(work, name), "echo done\n");
  execFileSync("sh", ["-c", "git init -q && git add -A"], { cwd: work });
  const edit = await runTurns(work, "bash other.sh");
  const check = await runTurns(work, "bash test.sh");
  return { edit: edit.end, check: check.end, step: check.step - edit.step };
}

/** The first turn is left out, since it waits for the first snapshot. */
async function runTurns(work, command) {
  const turn = (i) => [
    call("write_file", { path: `${command.slice(5, -3)}${i}.js`, content: "1;\n" }),
    shell(command),
    DONE,
  ];
  const replies = Array.from({ length: ROUNDS + 1 }, (_, i) => turn(i)).flat();
  const staged = await stage((step) => sleep(THINK_MS, replies[step]), { work });
  const ended = staged.start(["--plain", "--mode", "full"], "pipe");
  staged.child.stdin.end("Go on.\n".repeat(ROUNDS + 1));
  await ended;
  const events = readEvents(staged.home);
  const since = (type) =>
    events.flatMap((event, i) =>
      event.type === type ? event.at - events.findLast((each, j) => j < i && each.type === "reply").at : [],
    );
  const ends = since("receipt");
  if (ends.length !== ROUNDS + 1) throw new Error(`Only ${ends.length} turns have a receipt.`);
  return { end: median(ends.slice(1)), step: median(since("result").filter((_, i) => i > 1 && i % 2 === 1)) };
}

function readEvents(home) {
  const name = readdirSync(home, { recursive: true }).find((each) => /conversations.\w+\.jsonl$/.test(each));
  return readFileSync(join(home, name), "utf8").trim().split("\n").map(JSON.parse);
}
