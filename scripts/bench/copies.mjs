// How long a copy of the workspace takes to make, and to merge back.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { DONE, shell } from "../support/endpoint.mjs";
import { cleanUp, sourceText, stage, TASK, tempFolder } from "../support/stage.mjs";
import { growth, growthHeading, medians, under } from "./figures.mjs";

const RUNS = 3;

export async function copies() {
  const sizes = [await copying(10_000), await copying(100_000)];
  const row = (title, key, target) => growth(title, ...sizes.map((size) => size[key]), target);
  return [
    growthHeading(
      `Copies of 10,000 and 100,000 files, nine in ten of them packages (median of ${RUNS})`,
      "Usual",
      "Large",
    ),
    row("`--worktree`, start to first request", "ready", under(2000)),
    row("`--worktree`, start to the end of the first command", "complete", under(2000)),
    row("`reins apply`, start to exit: 100 and 1,000 files changed on both sides", "apply", under(2000)),
  ];
}

async function copying(count) {
  const nameOf = (i) => `${i < count / 10 ? "src" : "node_modules"}/${Math.floor(i / 20)}/${i}.js`;
  const work = tempFolder(Object.fromEntries(Array.from({ length: count }, (_, i) => [nameOf(i), sourceText(50)])));
  const changed = Array.from({ length: count / 100 }, (_, i) => nameOf(i));
  const requestedAt = [];
  const script = (_, messages) => {
    requestedAt.push(performance.now());
    const results = messages.filter(({ role }) => role === "tool").length;
    return [shell("true"), shell(`sed -i.old 1d ${changed.join(" ")}; rm src/*/*.old`), DONE][results];
  };
  const staged = await stage(script, { work });
  const figures = await medians(RUNS, async () => {
    requestedAt.length = 0;
    await staged.run([...TASK, "--worktree", "bench"]);
    const [ready, complete] = requestedAt.map((at) => at - staged.startedAt);
    for (const name of changed) appendFileSync(join(work, name), "// mine\n");
    const { ms: apply, stdout } = await staged.run(["apply", "bench"]);
    if (!stdout.includes(`${changed.length} files changed`)) throw new Error(stdout);
    await staged.run(["copies", "remove", "bench"]);
    return { ready, complete, apply };
  });
  cleanUp();
  return figures;
}
