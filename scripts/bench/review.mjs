// What a rehearsal adds to a command, and how long a line's origin takes to find.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { call, DONE, shell } from "../support/endpoint.mjs";
import { sourceText, stage, TASK, tempFolder } from "../support/stage.mjs";
import { growth, growthHeading, median, medians, under } from "./figures.mjs";
import { workspaceOf } from "./headless.mjs";

const EDITS = 20;

export async function review() {
  const rehearsals = [await rehearsing(1000), await rehearsing(100_000)];
  const origins = [await findingOrigin(100), await findingOrigin(1000)];
  return [
    growthHeading("Rehearsal and review (median of 7)", "Usual", "Large"),
    growth("From `r` to the new card, for `echo`: 1,000 and 100,000 files", ...rehearsals, under(100)),
    growth(`\`reins why\`, start to exit: 100 and 1,000 conversations of ${EDITS} edits`, ...origins, under(1000)),
  ];
}

async function rehearsing(files) {
  const staged = await stage([shell("echo changed > src/0/0/file0.js")], { work: workspaceOf(files) });
  staged.start(["--plain", "Go on."], "pipe");
  const { child } = staged;
  const question = async () => {
    let said = "";
    while (!said.includes("Answer y")) said += await once(child.stdout, "data");
    return said;
  };
  await question();
  const times = [];
  while (times.length < 7) {
    const pressedAt = performance.now();
    child.stdin.write("r\n");
    const card = await question();
    times.push(performance.now() - pressedAt);
    if (!card.includes("Changes 1:")) throw new Error(card);
  }
  child.kill("SIGKILL");
  return median(times);
}

/** The line is from the oldest conversation. The others are copies of one that edited another file. */
async function findingOrigin(count) {
  const edit = (path, i) => call("edit_file", { path, old_text: `total${i} =`, new_text: `sum${i} =` });
  const steps = Array.from({ length: EDITS }, (_, i) => [call("read_file", { path: "other.js" }), edit("other.js", i)]);
  const work = tempFolder({ "wanted.js": sourceText(100), "other.js": sourceText(100) });
  const staged = await stage([edit("wanted.js", 5), DONE, ...steps.flat(), DONE], { work });
  await staged.run(TASK);
  const { stdout } = await staged.run([...TASK, "--json"]);
  const folder = dirname(staged.log);
  const log = readFileSync(join(folder, `${JSON.parse(stdout.split("\n")[0]).id}.jsonl`), "utf8");
  for (let n = 2; n < count; n++)
    writeFileSync(
      join(folder, `${n.toString(16).padStart(12, "0")}.jsonl`),
      log.replaceAll('"record":"', `"record":"${n}`),
    );
  const { time } = await medians(7, async () => {
    const { ms, stdout: answer } = await staged.run(["why", "wanted.js:6"]);
    if (!answer.includes("edit_file wanted.js")) throw new Error(answer);
    return { time: ms };
  });
  return time;
}
