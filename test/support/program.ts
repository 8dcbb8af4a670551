import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { KEY, MODEL } from "./endpoint.ts";
import { tempFolder } from "./folder.ts";

export const PROGRAM = join(import.meta.dirname, "../../dist/reins.js");

const COMPILED_CODE = join(import.meta.dirname, "../../node_modules/.cache/reins-compiled");

/** All tests use one cache of compiled code, so that the program is not compiled anew for each of them. */
function shareCompiledCode(home) {
  mkdirSync(COMPILED_CODE, { recursive: true });
  mkdirSync(home.path(".reins"), { mode: 0o700 });
  symlinkSync(COMPILED_CODE, home.path(".reins/compiled"), "junction");
}

/**
 * Makes a temporary home and workspace, and runs the built program in them against `endpoint`. With `emptyHome`, the
 * home is that of a user who has never run Reins.
 */
export function place(endpoint = undefined, files = {}, { emptyHome = false } = {}) {
  const home = tempFolder();
  if (!emptyHome) shareCompiledCode(home);
  const work = tempFolder(files);
  const env = (more = {}) => {
    const all = {
      PATH: `${dirname(process.execPath)}:${process.env.PATH}`,
      HOME: home.root,
      LANG: "C.UTF-8",
      TERM: "xterm-256color",
      ...(endpoint && { REINS_BASE_URL: endpoint.url, REINS_API_KEY: KEY, REINS_MODEL: MODEL }),
      ...more,
    };
    return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
  };

  /** `input: null` leaves stdin open. */
  function start(args, { input = "", env: more = {}, program = PROGRAM, cwd = "." } = {}) {
    const child = spawn(process.execPath, [program, ...args], { cwd: work.path(cwd), env: env(more) });
    onTestFinished(() => void child.kill("SIGKILL"));
    const seen = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => {
        seen[name] += text;
      });
    }
    child.stdin.on("error", () => {});
    if (input !== null) child.stdin.end(input);
    return { child, seen, ended: once(child, "close").then(([code]) => ({ code, ...seen })) };
  }

  return { home, work, env, start, run: (args, options = {}) => start(args, options).ended };
}

export const eventsIn = (stdout) =>
  stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
