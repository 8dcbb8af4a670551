import { execFileSync } from "node:child_process";
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { onTestFinished } from "vitest";
import { Recorder } from "../../../src/host/snapshots/recorder.ts";
import { Restorer } from "../../../src/host/snapshots/restore.ts";
import { SnapshotStore } from "../../../src/host/snapshots/store.ts";
import { tempFolder } from "../../support/folder.ts";

export const NEVER = new AbortController().signal;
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

/** A workspace with a recorder and a restorer, wired as the agent wires them. */
export function bench(files = {}, { folder = tempFolder(files), home = tempFolder(), workspace = folder.root } = {}) {
  const store = new SnapshotStore(home.path("snapshots"));
  const reports = [];
  const warnings = [];
  const recorder = new Recorder({
    workspace,
    reinsHome: home.root,
    store,
    isPrivate: (path) => path.endsWith(".env"),
    warn: ({ en }) => warnings.push(en),
  });
  onTestFinished(() => recorder.close());
  const restorer = new Restorer(workspace, store);
  const sh = (line) =>
    execFileSync("bash", ["-ec", line], {
      cwd: workspace,
      env: { PATH: process.env.PATH, ...GIT },
      stdio: ["ignore", "pipe", "pipe"],
    });
  const report = (changes) => reports.push(changes);
  const reported = async (step) => {
    const count = reports.length;
    await step;
    await recorder.settled;
    return reports[count];
  };
  const recorded = () => reports.flatMap(({ record }) => (record ? store.record(record) : []));
  return {
    ...{ folder, home, store, recorder, restorer, reports, warnings, report, recorded, sh },
    tree: () => treeOf(workspace),
    command: (work) => reported(recorder.aroundCommand(NEVER, async () => (work.call ? work() : sh(work)), report)),
    write: (name, content) =>
      reported(recorder.aroundWrite(folder.path(name), async () => folder.write(name, content), report)),
    undo: () => restorer.apply(restorer.plan(recorded())),
    redo: (undone) => restorer.apply(restorer.plan(undone.changes)),
  };
}
