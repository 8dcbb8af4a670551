// Kills during a command, an edit, an undo and a redo. What the next run says is then held against the disk.
import assert from "node:assert/strict";
import { watch } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { call, DONE, shell } from "../support/endpoint.mjs";
import { cleanUp, SEED, sourceText, stage, TASK, tempFolder } from "../support/stage.mjs";
import { treeOf } from "./tree.mjs";
import { listWatchModes } from "./watching.mjs";

const KILLS = Number(process.env.STRESS_KILLS ?? 1000);
const KINDS = ["command", "edit", "undo", "redo"];
/** Long enough for each to be cut at its start, in its middle and at its end. */
const WINDOW_MS = { command: 20, edit: 2, undo: 40, redo: 40 };

const FILES = {
  ".gitignore": ".env\n",
  ".env": "MODE=local\n",
  "app/main.js": sourceText(20),
  "data.csv": sourceText(2000),
  "large.js": sourceText(2000),
  ...Object.fromEntries(Array.from({ length: 30 }, (_, i) => [`src/${i}.js`, sourceText(50 + i)])),
};
const LINE = [
  'for file in src/*; do echo changed >> "$file"; done',
  "gzip data.csv",
  "mv app web",
  "echo MODE=live > .env",
  "mv src/0.js src/1.js",
  "mkdir out",
  "cp src/* out",
].join("; ");
const EDIT = call("edit_file", { path: "large.js", old_text: "total1999 ", new_text: "last " });

export async function undoKills() {
  const shares = fc.sample(fc.nat(1000), { seed: SEED, numRuns: KILLS * 2, unbiased: true });
  const totals = Object.fromEntries(KINDS.map((kind) => [kind, { kills: 0, midway: 0 }]));
  let partial = 0;
  let tried = 0;
  const isDue = (kind) => totals[kind].kills < KILLS / KINDS.length;
  const land = (kind, { killed, midway }) => {
    totals[kind].kills += Number(killed);
    totals[kind].midway += Number(killed && midway);
  };
  const moment = (kind) => {
    shares.push(shares.shift());
    return (shares[0] / 1000) * WINDOW_MS[kind];
  };
  while (KINDS.some(isDue)) {
    assert(tried++ < KILLS, `Too few kills land: ${JSON.stringify(totals)}`);
    const rounds = Object.values(listWatchModes(300)).map((mode) => round(mode, isDue, moment, land));
    for (const wasWhole of await Promise.all(rounds)) partial += Number(!wasWhole);
    cleanUp();
  }
  const all = KINDS.reduce((sum, kind) => sum + totals[kind].kills, 0);
  const each = KINDS.map((kind) => `${kind} ${totals[kind].kills} (${totals[kind].midway} midway)`).join(", ");
  return `${all} kills (seed ${SEED}) with watching off, on and overflowing: ${each}; no byte lost, no false success; ${partial} undos said "only in part"`;
}

/** An edit, a command, their undo and its redo, each killed and then carried on. False if an undo owned up to a part. */
async function round({ padding, flood }, isDue, moment, land) {
  let next = DONE;
  const script = () => {
    const answer = next;
    next = DONE;
    return answer;
  };
  const staged = await stage(script, { work: tempFolder({ ...FILES, ...padding }) });
  const original = treeOf(staged.work);
  const cut = async (kind, args) => {
    const killed = await killAfterFirstChange(staged, args, isDue(kind) ? moment(kind) : undefined);
    return { killed, tree: treeOf(staged.work) };
  };

  next = EDIT;
  const edit = await cut("edit", TASK);
  const edited = { "large.js": original["large.js"].replace("total1999 ", "last ") };
  assertNotTorn(edit.tree, original, edited);
  land("edit", { killed: edit.killed, midway: edit.tree["large.js"] !== edited["large.js"] });
  await staged.run(["undo"]);
  assert.deepEqual(treeOf(staged.work), original, "The undo of a killed edit claimed too much.");

  next = shell(flood + LINE);
  const command = await cut("command", [...TASK, "--continue"]);
  land("command", { killed: command.killed, midway: !("out/9.js" in command.tree) });
  const changed = await settledTreeOf(staged.work);

  let isWhole = true;
  for (const [way, wanted] of [
    ["undo", original],
    ["redo", changed],
  ]) {
    const { killed, tree } = await cut(way, [way]);
    assertNotTorn(tree, original, changed);
    land(way, { killed, midway: !isDeepStrictEqual(tree, wanted) });
    // If the kill came when all was done, a further redo would bring back the edit of the turn before.
    if (killed && way === "redo" && /continued after the undo/.test((await staged.start([way, "--dry-run"])).stdout)) {
      assert.deepEqual(tree, wanted, "The redo was logged before it was done.");
      continue;
    }
    const { code, stdout, stderr } = killed ? await staged.start([way]) : await staged.ended;
    const now = treeOf(staged.work);
    if (way === "undo" && /only in part/.test(stdout)) {
      isWhole = false;
      assert.equal(code, 1);
      assertOwnsUp(now, original, changed, stdout);
      continue;
    }
    // The kill may have come when all was done.
    assert(code === 0 || /no turn to undo|nothing to redo/.test(stderr), `${way}: ${stdout}${stderr}`);
    assert.deepEqual(now, wanted, `The ${way} claimed too much: ${stdout}${stderr}`);
  }
  return isWhole;
}

/** True if the kill came before the program's own end. With no `ms` there is none. */
async function killAfterFirstChange(staged, args, ms) {
  const watchers = [staged.work, join(staged.work, "src")].map((folder) => watch(folder));
  const changing = new Promise((resolve) => watchers.map((watcher) => watcher.on("change", resolve)));
  const ended = staged.start(args);
  if (ms !== undefined) {
    await Promise.race([changing, ended]);
    if (ms >= 1) await sleep(ms);
    staged.child.kill("SIGKILL");
  }
  const { code } = await ended;
  for (const watcher of watchers) watcher.close();
  return code === null;
}

/** A command ends a moment after the program that started it. */
async function settledTreeOf(root) {
  for (let last; ; await sleep(150)) {
    const tree = treeOf(root);
    if (isDeepStrictEqual(tree, last)) return tree;
    last = tree;
  }
}

/** Each file holds what it did before or after, though perhaps under the name that a rename has yet to change. */
function assertNotTorn(tree, before, after) {
  const wholes = new Set([...Object.values(before), ...Object.values(after)]);
  for (const [path, content] of Object.entries(tree)) {
    if (path in before || path in after) assert(wholes.has(content), `${path} is torn.`);
  }
}

function assertOwnsUp(now, original, changed, said) {
  for (const path of Object.keys({ ...now, ...original })) {
    if (now[path] === original[path] || now[path] === "/") continue;
    assert(said.includes(path.split("/")[0]), `${path} is neither restored nor named: ${said}`);
    assert(now[path] === changed[path], `${path} is neither restored nor left alone.`);
  }
}
