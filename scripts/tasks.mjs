// Measures the configured endpoint on small coding tasks. Arguments choose tasks by name, and -m the model.
import { constants } from "node:os";
import { parseArgs } from "node:util";
import { chosenFrom, cleanUp } from "./support/stage.mjs";
import { attempt } from "./tasks/attempt.mjs";
import { TASKS } from "./tasks/catalog.mjs";
import { passes, sandboxProblem } from "./tasks/check.mjs";
import { HEADER, taskRow, totalRow } from "./tasks/table.mjs";

const { values, positionals } = readArguments();
// `chosenFrom` takes every argument for a name.
process.argv.splice(2, Infinity, ...positionals);
const tasks = chosenFrom(TASKS);
// Dying of a signal, or of a closed pipe, would skip the clean-up.
for (const signal of ["SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(128 + constants.signals[signal]));
process.stdout.on("error", () => process.exit(1));

const problem = await sandboxProblem();
if (problem) refuse(`The tasks run code that a model wrote, so they need a sandbox, and none works here.\n${problem}`);

const results = [];
for (const [name, task] of tasks) {
  const turn = await attempt(task, values.model);
  if (turn.requests === 0) refuse(turn.stderr || "Reins ended before its first request.");
  const result = { ...turn, name, solved: await passes(task, turn.workspace, turn.answer) };
  cleanUp();
  if (results.length === 0) console.log(HEADER);
  results.push(result);
  console.log(taskRow(result));
  if (turn.endpointFailed) break;
}

console.log(totalRow(results));
console.log(`\nModel: ${distinct(results.flatMap(({ models }) => models)).join(", ")}`);
// Reins repeats its warnings for every task.
for (const line of distinct(results.flatMap(({ stderr }) => stderr.split("\n")))) console.error(line);
if (results.at(-1).endpointFailed) {
  console.error(`Stopped after ${results.length} of ${tasks.length} tasks, since the endpoint is not usable.`);
  process.exitCode = 1;
}

function readArguments() {
  try {
    return parseArgs({ options: { model: { type: "string", short: "m" } }, allowPositionals: true });
  } catch {
    return refuse(`Usage: npm run tasks -- [-m MODEL] [TASK...]\nChoose from: ${Object.keys(TASKS).join(" ")}`);
  }
}

function refuse(message) {
  console.error(message.trimEnd());
  process.exit(2);
}

function distinct(texts) {
  return [...new Set(texts)].filter(Boolean);
}
