import { existsSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { call, DONE } from "../support/endpoint.mjs";
import { stage, tempFolder } from "../support/stage.mjs";

/** What Windows and its programs cannot do without. */
const SYSTEM_VARIABLES = ["SystemRoot", "ComSpec", "PATHEXT", "ProgramFiles", "TEMP", "TMP"];

/** A path as Git Bash writes it. Elsewhere it stays as it is. */
export const inBash = (path) =>
  path.replace(/^([A-Z]):/i, (_, drive) => `/${drive.toLowerCase()}`).replaceAll("\\", "/");

/** A workspace and a home folder, with ways to run Reins there. */
export async function project(files = {}, { parent, homeFiles, env } = {}) {
  const work = realpathSync.native(tempFolder(files, parent));
  const home = realpathSync.native(tempFolder(homeFiles));
  let answers = [];
  let results = [];
  const script = (_, messages) => {
    results = messages.filter(({ role }) => role === "tool").map(({ content }) => content);
    const answer = answers.shift() ?? DONE;
    return typeof answer === "function" ? answer(messages) : answer;
  };
  const system = Object.fromEntries(SYSTEM_VARIABLES.map((name) => [name, process.env[name]]));
  const staged = await stage(script, { work, home, env: { ...system, USERPROFILE: home, ...env } });
  const { run, start } = staged;
  return {
    work,
    home,
    run,
    start,
    read: (name) => (existsSync(join(work, name)) ? readFileSync(join(work, name), "utf8") : undefined),
    /** Sets the model's next answers. An answer may be a function of the messages. */
    answerWith(next) {
      answers = [...next];
    },
    /** Pipes these lines into `--plain`. */
    typeLines(lines) {
      const ended = start(["--plain"], "pipe");
      staged.child.stdin.end(lines);
      return ended;
    },
    async doctor() {
      answers = [call("echo", { word: "ok" })];
      return (await start(["doctor"])).stdout;
    },
    /** Gives all that the screen wrote, once it has shown `until`. */
    async typeOnScreen(keys, until) {
      const preload = JSON.stringify(join(import.meta.dirname, "as-terminal.cjs"));
      Object.assign(staged.env, { NODE_OPTIONS: `--require ${preload}`, SMOKE_KEYS: keys, SMOKE_UNTIL: until });
      return (await run([])).stdout;
    },
    /** One `-p` turn, in which the model makes these calls. Gives their results. */
    async turn(calls, ...flags) {
      answers = [...calls];
      const { stdout, stderr } = await start(["-p", "Go on.", ...flags]);
      if (!stdout.includes(DONE.text)) throw new Error(`The turn did not end: ${stderr.slice(-600)}`);
      return results;
    },
  };
}
