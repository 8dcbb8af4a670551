import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { onTestFinished } from "vitest";
import { readable } from "../../src/snapshots/change.ts";
import { Recorder } from "../../src/snapshots/recorder.ts";
import { Restorer } from "../../src/snapshots/restore/restorer.ts";
import { SnapshotStore } from "../../src/snapshots/store.ts";
import { tempFolder } from "../support/folder.ts";

const NEVER = new AbortController().signal;
const GIT = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Ann",
  GIT_AUTHOR_EMAIL: "ann@example.com",
  GIT_COMMITTER_NAME: "Ann",
  GIT_COMMITTER_EMAIL: "ann@example.com",
};

/** Every name, mode, byte and link target under `root`, read without the code under test. */
export function treeOf(root, inside = "") {
  const raw = (name) => Buffer.from(`${root}${inside}/${name}`, "latin1");
  const tree = {};
  for (const name of readdirSync(raw(""), "latin1")) {
    const stats = lstatSync(raw(name));
    const key = `${inside}/${name}`;
    if (stats.isSymbolicLink()) tree[key] = `-> ${readlinkSync(raw(name), "latin1")}`;
    else tree[key] = `${stats.mode.toString(8)} ${stats.isFile() ? readFileSync(raw(name), "latin1") : ""}`;
    if (stats.isDirectory()) Object.assign(tree, treeOf(root, key));
  }
  return tree;
}

/** The three ways in which a scan finds changes. With `on`, every scan that may rely on events does so. */
export const WATCHING = {
  off: { minEntries: Infinity },
  on: { minEntries: 0, cheapScanMs: 0 },
  overflowing: { minEntries: 0, cheapScanMs: 0, maxEvents: 3 },
};

let conversations = 0;

/** A workspace with a recorder and a restorer, wired as a conversation wires them. */
export function bench(
  files = {},
  { folder = tempFolder(files), home = tempFolder(), workspace = folder.root, capMb, watchLimits } = {},
) {
  const store = new SnapshotStore(home.path("snapshots"), capMb);
  const conversation = `c${++conversations}`;
  const reports = [];
  const warnings = [];
  const gaps = [];
  const options = {
    workspace,
    reinsHome: home.root,
    store,
    watchLimits,
    isPrivate: (path) => path.endsWith(".env"),
    warn: ({ en }) => warnings.push(en),
  };
  const recorder = new Recorder(options);
  onTestFinished(() => recorder.close());
  const restorer = new Restorer(workspace, store);
  const sh = (line) =>
    execFileSync("bash", ["-ec", line], {
      cwd: workspace,
      env: { PATH: process.env.PATH, ...GIT },
      stdio: ["ignore", "pipe", "pipe"],
      encoding: "utf8",
    });
  let seq = 0;
  const step = (more = {}) => ({
    conversation,
    seq: ++seq,
    report: (changes) => reports.push(changes),
    signal: NEVER,
    onMissingBackups: (each) => gaps.push(each),
    ...more,
  });
  const reported = async (work) => {
    const count = reports.length;
    await work;
    await recorder.settled;
    return reports[count];
  };
  const steps = () =>
    reports.map(({ record, byCommand = false }) => ({ changes: record ? store.record(record) : [], byCommand }));
  /** `kept` lists the paths that were not restored, each as "reason path". */
  const apply = (plan) => {
    const id = { conversation, seq: ++seq };
    const done = restorer.begin(plan, id, { type: "redo", kept: [] })();
    store.steps.end(id);
    return { ...done, kept: done.left.map(({ why, path }) => `${why} ${readable(path)}`).sort() };
  };
  return {
    ...{ folder, home, store, options, recorder, restorer, reports, warnings, gaps, step, steps, apply, sh },
    recorded: () => steps().flatMap(({ changes }) => changes),
    tree: () => treeOf(workspace),
    command: (work, more) => reported(recorder.aroundCommand(step(more), async () => (work.call ? work() : sh(work)))),
    write: (name, content) =>
      reported(recorder.aroundWrite(step(), folder.path(name), async () => folder.write(name, content))),
    undo: (keep = []) => apply(restorer.plan(steps(), new Set(keep))),
    redo: (undone) => apply(restorer.plan([{ changes: undone.changes, byCommand: true }])),
  };
}

/** A program that has `path` open for appending until the test ends. The result makes it write one more line. */
export async function keepOpen(path) {
  const script = 'exec 3>>"$0"; echo ready; while read -r line; do echo "$line" >&3; echo done; done';
  const child = spawn("bash", ["-c", script, path]);
  onTestFinished(() => void child.kill());
  await once(child.stdout, "data");
  const write = (line) => {
    child.stdin.write(`${line}\n`);
    return once(child.stdout, "data");
  };
  return Object.assign(write, { stop: () => child.kill() && once(child, "exit") });
}

const [major, minor] = execFileSync("git", ["--version"], { encoding: "utf8" }).match(/\d+/g).map(Number);
export const HAS_REFTABLE = major > 2 || minor >= 45;

export const REPOSITORY = "git init -q -b main; git add -A; git commit -q --allow-empty -m first";

/** All of git's state that a user can see. */
export const gitStateOf = (sh) =>
  sh(
    "git for-each-ref refs/heads refs/tags; git stash list; git ls-files -s; git --no-optional-locks status; git fsck --no-dangling",
  );
