// Checks run code that a model wrote, so Reins runs them in its own sandbox, at the word of a scripted model.
import { randomUUID } from "node:crypto";
import { homedir } from "node:os";
import { delimiter, dirname } from "node:path";
import { call, DONE } from "../support/endpoint.mjs";
import { stage, tempFolder } from "../support/stage.mjs";
import { eventsIn } from "./events.mjs";

const TIME_LIMIT_S = 20;
/** An environment variable has a limited size. */
const MAX_ANSWER_LENGTH = 10_000;

/** Whether the task's check passes on the files in `workspace` and the model's last words. */
export async function passes({ check }, workspace, answer = "") {
  return (await runCheck(check, workspace, answer)).passed;
}

/** Why no check can run here, if none can. */
export async function sandboxProblem() {
  const { passed, stderr, output } = await runCheck("", tempFolder(), "");
  // Later lines advise on a denied command, which is not the user's.
  return passed ? undefined : stderr.split("\n")[0] || output || "Reins ran no command.";
}

export function writeCheckModule(check, answer) {
  return [
    'import assert from "node:assert/strict";',
    'import { readFileSync } from "node:fs";',
    'const read = (path) => readFileSync(path, "utf8");',
    `const answer = ${JSON.stringify(answer.slice(-MAX_ANSWER_LENGTH))};`,
    check,
  ].join("\n");
}

async function runCheck(check, workspace, answer) {
  // Exit code 0 is not enough, since the code under test could exit before the assertions.
  const finished = randomUUID();
  const env = {
    // In no file, so that the model can neither edit the check nor lead a write elsewhere with a link.
    CHECK: `${writeCheckModule(check, answer)}\nconsole.log("${finished}");`,
    PATH: process.env.PATH + delimiter + dirname(process.execPath),
    // The sandbox hides the credentials under HOME, while the user's settings stay out of this run.
    HOME: homedir(),
    REINS_HOME: tempFolder(),
    TMPDIR: tempFolder(),
  };
  const command = call("run_command", { command: 'node --input-type=module -e "$CHECK"', timeout_s: TIME_LIMIT_S });
  const staged = await stage([command, DONE], { work: workspace, env });
  // Where no sandbox starts, auto mode asks first. Nobody answers, so the command does not run.
  const { stdout, stderr } = await staged.start(["-p", "Run the check.", "--json", "--mode", "auto"]);
  staged.endpoint.close();
  const result = eventsIn(stdout).find(({ type }) => type === "result");
  return { passed: result?.status === "ok" && result.text.includes(finished), stderr, output: result?.text };
}
