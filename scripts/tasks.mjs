// Measures the configured endpoint on small coding tasks. Arguments choose tasks by name, -m the model, and
// --seeds how often each task is tried.
import { constants } from "node:os";
import { parseArgs } from "node:util";
import { chosenFrom, cleanUp } from "./support/stage.mjs";
import { attempt } from "./tasks/attempt.mjs";
import { TASKS } from "./tasks/catalog.mjs";
import { passes, sandboxProblem } from "./tasks/check.mjs";
import { HEADER, taskRow, totalRows } from "./tasks/table.mjs";

const { values, positionals } = readArguments();
const seeds = listSeeds(values.seeds);
// `chosenFrom` takes every argument for a name.
process.argv.splice(2, Infinity, ...positionals);
const tasks = chosenFrom(TASKS);
// Dying of a signal, or of a closed pipe, would skip the clean-up.
for (const signal of ["SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(128 + constants.signals[signal]));
process.stdout.on("error", () => process.exit(1));

const problem = await sandboxProblem();
if (problem) refuse(`The tasks run code that a model wrote, so they need a sandbox, and none works here.\n${problem}`);

// The runs of one task follow each other, so that the endpoint can reuse its cached prompt.
const runs = tasks.flatMap(([name, task]) => seeds.map((seed) => ({ name, task, seed })));
const results = [];
for (const { name, task, seed } of runs) {
  const turn = await attempt(task, { model: values.model, seed });
  if (turn.requests === 0) refuse(turn.stderr || "Reins ended before its first request.");
  const solved = await passes(task, turn.workspace, turn.answer);
  const result = { ...turn, name, seed, heldOut: task.heldOut, solved };
  cleanUp();
  if (results.length === 0) console.log(HEADER);
  results.push(result);
  console.log(taskRow(result));
  if (turn.endpointFailed) break;
}

console.log(totalRows(results).join("\n"));
console.log(`\nModel: ${distinct(results.flatMap(({ models }) => models)).join(", ")}`);
// Reins repeats its warnings for every task.
for (const line of distinct(results.flatMap(({ stderr }) => stderr.split("\n")))) console.error(line);
if (results.at(-1).endpointFailed) {
  console.error(`Stopped after ${results.length} of ${runs.length} runs, since the endpoint is not usable.`);
  process.exitCode = 1;
}

function readArguments() {
  try {
    const options = { model: { type: "string", short: "m" }, seeds: { type: "string" } };
    return parseArgs({ options, allowPositionals: true });
  } catch {
    return refuse(
      `Usage: npm run tasks -- [-m MODEL] [--seeds COUNT] [TASK...]\nChoose from: ${Object.keys(TASKS).join(" ")}`,
    );
  }
}

/** Without --seeds, each task runs once and no seed is sent, since some endpoints refuse one. */
function listSeeds(count) {
  if (count === undefined) return [undefined];
  if (!/^[1-9]\d?$/.test(count)) refuse("--seeds takes a number from 1 to 99.");
  return Array.from({ length: Number(count) }, (_, index) => index + 1);
}

function refuse(message) {
  console.error(message.trimEnd());
  process.exit(2);
}

function distinct(texts) {
  return [...new Set(texts)].filter(Boolean);
}
