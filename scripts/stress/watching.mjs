// A long run of quick commands, whose changes Reins finds by scanning, by events, or by events that overflow.
import assert from "node:assert/strict";
import fc from "fast-check";
import { DONE, shell } from "../support/endpoint.mjs";
import { SEED, stage, TASK, tempFolder } from "../support/stage.mjs";
import { treeOf } from "./tree.mjs";

const COMMANDS = 300;
/** With this many files, a scan of all folders is too slow to be preferred, so Reins always relies on events. */
const MANY_FILES = 10_000;
/** Makes more events than the kernel's queue holds by default, and changes nothing. */
const FLOOD = "for i in {1..9000}; do : > pad/0/0; : > pad/1/1; done; ";

/** For each way of finding changes, the files to add to a small workspace, and the start of a command. */
export function listWatchModes(files) {
  const padding = Object.fromEntries(Array.from({ length: files }, (_, i) => [`pad/${i % 20}/${i}`, ""]));
  return { off: { padding: {}, flood: "" }, on: { padding, flood: "" }, overflowing: { padding, flood: FLOOD } };
}

const FILES = { "a/b/x": "one\n", "a/y": "two\n", "c/x": "three\n", "d/e/f/y": "four\n" };
const folder = fc.constantFrom("a", "a/b", "c", "d", "d/e", "d/e/f", "g");
const file = fc.tuple(folder, fc.constantFrom("x", "y")).map((parts) => parts.join("/"));

export async function watching() {
  for (const [name, { padding, flood }] of Object.entries(listWatchModes(MANY_FILES))) {
    const link = `${tempFolder()}/link`;
    const lines = fc.sample(describeCommands(link), { seed: SEED, numRuns: COMMANDS });
    // The number keeps Reins from stopping the commands as a loop.
    const calls = lines.map((line, i) => shell(`${i % 30 === 0 ? flood : ""}{ ${line}; } 2>/dev/null; echo ${i}`));
    const staged = await stage(() => calls.shift() ?? DONE, { work: tempFolder({ ...FILES, ...padding }) });
    const original = treeOf(staged.work);
    await staged.run(TASK);
    assert.equal(calls.length, 0, `Watching ${name}: the task ended early.`);
    const changed = treeOf(staged.work);
    assert.notDeepEqual(changed, original);
    await staged.run(["undo"]);
    assert.deepEqual(treeOf(staged.work), original, `Watching ${name}: the undo was not exact.`);
    await staged.run(["redo"]);
    assert.deepEqual(treeOf(staged.work), changed, `Watching ${name}: the redo was not exact.`);
  }
  return `${COMMANDS} commands (seed ${SEED}) with watching off, on and overflowing; each undo and redo was exact`;
}

function describeCommands(link) {
  return fc.oneof(
    file.map((path) => `echo more >> ${path}`),
    file.map((path) => `rm ${path}`),
    // A write through a hard link outside the workspace causes no event.
    file.map((path) => `ln ${path} ${link} && echo silent >> ${link}; rm ${link}`),
    folder.map((path) => `mkdir -p ${path} && echo new > ${path}/x`),
    folder.map((path) => `find ${path} -delete`),
    fc.tuple(folder, folder).map(([from, to]) => `mv ${from} ${to}`),
    fc.tuple(file, file).map(([from, to]) => `mv ${from} ${to}`),
  );
}
