// What the benchmark and the stress run share: the built program, in folders of its own, against a scripted model.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { serve } from "./endpoint.mjs";

export const PROGRAM = join(import.meta.dirname, "../../dist/reins.js");
/** One task with nothing to approve and no step limit to speak of. */
export const TASK = ["-p", "Go on.", "--mode", "full", "--max-steps", "100000"];
export const SEED = Number(process.env.TEST_SEED ?? 20261225);
const MAX_RUN_MS = 180_000;

const cleanups = [];
export const atCleanUp = (cleanup) => cleanups.push(cleanup);
export function cleanUp() {
  for (const cleanup of cleanups.splice(0).reverse()) cleanup();
}

/** The entries of `table` that the command line names, or all of them. */
export function chosenFrom(table) {
  const names = process.argv.slice(2);
  if (names.some((name) => !Object.hasOwn(table, name))) {
    console.error(`Choose from: ${Object.keys(table).join(" ")}`);
    process.exit(2);
  }
  process.on("exit", cleanUp).on("SIGINT", () => process.exit(130));
  return Object.entries(table).filter(([name]) => names.length === 0 || names.includes(name));
}

export function tempFolder(files = {}, parent = tmpdir()) {
  const folder = mkdtempSync(join(parent, "reins-"));
  atCleanUp(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** `script` is a list of answers, or a function as for `serve`. An answer in a list may be a function of the messages. */
export async function stage(script, { home = tempFolder(), work = tempFolder(), env: more } = {}) {
  const fromList = (step, messages) => (typeof script[step] === "function" ? script[step](messages) : script[step]);
  const endpoint = await serve(Array.isArray(script) ? fromList : script);
  atCleanUp(endpoint.close);
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    LANG: "C.UTF-8",
    TERM: "xterm-256color",
    REINS_BASE_URL: endpoint.url,
    REINS_MODEL: "scripted",
    ...more,
  };

  function start(args, stdin = "ignore") {
    const options = {
      cwd: tempFolder(),
      env,
      stdio: [stdin, "pipe", "pipe"],
      timeout: MAX_RUN_MS,
      killSignal: "SIGKILL",
    };
    const startedAt = performance.now();
    const child = spawn(process.execPath, [PROGRAM, ...args, "--workspace", work], options);
    atCleanUp(() => child.kill("SIGKILL"));
    const seen = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => {
        seen[name] += text;
      });
    }
    const ended = once(child, "close").then(([code]) => ({ code, ms: performance.now() - startedAt, ...seen }));
    return Object.assign(staged, { child, startedAt, ended }).ended;
  }

  const staged = {
    endpoint,
    home,
    work,
    env,
    /** Resolves when the program has ended. Meanwhile it is `child`, and was started at `startedAt`. */
    start,
    /** Rejects unless the program ends with `code` and the endpoint has refused no history. */
    async run(args, code = 0) {
      const ended = await start(args);
      if (endpoint.refusals.length > 0) throw new Error(endpoint.refusals[0]);
      if (ended.code !== code)
        throw new Error(`Exit code ${ended.code}, not ${code}: ${(ended.stdout + ended.stderr).slice(-600)}`);
      return ended;
    },
    /** The path of the stored conversation, if there is one. */
    get log() {
      const name = existsSync(home) && readdirSync(home, { recursive: true }).find((each) => each.endsWith(".jsonl"));
      return name ? join(home, name) : undefined;
    },
  };
  return staged;
}

/** A running process's memory in MB, now and at its peak, and its CPU time in ms. Needs Linux. */
export function usageOf({ pid }) {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  const megabytes = (field) => Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)[1]) / 1024;
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13);
  return { rss: megabytes("VmRSS"), peak: megabytes("VmHWM"), cpuMs: (Number(user) + Number(system)) * 10 };
}

/** About 60 characters a line. */
export const sourceText = (lines) =>
  Array.from({ length: lines }, (_, i) => `export const total${i} = (items) => sum(items, "price") + ${i};\n`).join("");
