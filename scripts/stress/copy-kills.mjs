// Kills while a copy is made, while it is applied, and while attempts run.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, statSync, watch } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { DONE, shell } from "../support/endpoint.mjs";
import { cleanUp, SEED, sourceText, stage, TASK, tempFolder } from "../support/stage.mjs";

const ROUNDS = 40;
const filesIn = (folder, count) => Array.from({ length: count }, (_, i) => [`${folder}/${i}.js`, sourceText(20 + i)]);
const FILES = Object.fromEntries([...filesIn("src", 100), ...filesIn("node_modules/a", 300)]);
const CHANGE = shell('for file in src/*; do echo changed >> "$file"; done; rm src/0.js; mkdir new; cp src/1* new');
const changeOnce = (_, messages) => (messages.some(({ role }) => role === "tool") ? DONE : CHANGE);

const shares = () => fc.sample(fc.nat(1000), { seed: SEED, numRuns: ROUNDS, unbiased: true }).map((n) => n / 1000);

function treeOf(root) {
  const files = readdirSync(root, { recursive: true }).filter((name) => statSync(join(root, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, readFileSync(join(root, name), "utf8")]));
}

function copiesFolderOf({ home }) {
  const all = join(home, ".reins/copies");
  return existsSync(all) && readdirSync(all)[0] ? join(all, readdirSync(all)[0]) : undefined;
}

/** Kills the program `ms` after `begun` has settled. True if it had not ended by then. */
async function killAfter(staged, args, begun, ms) {
  const ended = staged.start(args);
  await Promise.race([begun(() => staged.child.exitCode !== null), ended]);
  if (ms >= 1) await sleep(ms);
  staged.child.kill("SIGKILL");
  return (await ended).code === null;
}

const whenCopying = (staged) => async (hasEnded) => {
  while (!copiesFolderOf(staged) && !hasEnded()) await sleep(1);
};

export async function copyKills() {
  let midway = 0;
  for (const share of shares()) {
    const staged = await stage((_, messages) => (messages.length > 2 ? DONE : shell("true")), {
      work: tempFolder(FILES),
    });
    const args = [...TASK, "--worktree", "fix"];
    await killAfter(staged, args, whenCopying(staged), share * 150);
    const copy = join(copiesFolderOf(staged), "fix");
    midway += Number(!existsSync(join(copy, "node_modules")));
    await staged.run(args);
    assert.deepEqual(treeOf(copy), FILES, "The copy is not whole.");
    assert.deepEqual(treeOf(staged.work), FILES, "The original has changed.");
    assert.deepEqual(readdirSync(copiesFolderOf(staged)).sort(), [".fix", "fix"]);
    assert(!readdirSync(join(copy, "../.fix")).some((name) => name.startsWith("draft")), "A draft has stayed.");
    cleanUp();
  }
  return `${ROUNDS} kills (seed ${SEED}), ${midway} before the copy was whole: the next run completed it, and nothing else stayed`;
}

export async function applyKills() {
  let midway = 0;
  for (const [round, share] of shares().entries()) {
    const staged = await stage(changeOnce, { work: tempFolder(FILES) });
    await staged.run([...TASK, "--worktree", "fix"]);
    const wanted = treeOf(join(copiesFolderOf(staged), "fix"));
    const watcher = watch(staged.work);
    const changing = new Promise((resolve) => watcher.on("change", resolve));
    await killAfter(staged, ["apply", "fix"], () => changing, share * 60);
    watcher.close();
    const cut = treeOf(staged.work);
    midway += Number(!isDeepStrictEqual(cut, wanted));
    for (const name of Object.keys({ ...FILES, ...wanted }))
      assert([FILES[name], wanted[name]].includes(cut[name]), `${name} is torn.`);
    if (round % 2 === 0) {
      await staged.run(["apply", "fix"]);
      assert.deepEqual(treeOf(staged.work), wanted, "Applying again did not finish the work.");
    }
    await staged.run(["undo"]);
    assert.deepEqual(treeOf(staged.work), FILES, "One undo did not take it all back.");
    await staged.run(["apply", "fix"]);
    assert.deepEqual(treeOf(staged.work), wanted, "The copy could not be applied after the undo.");
    cleanUp();
  }
  return `${ROUNDS} kills (seed ${SEED}), ${midway} midway: no file torn; applying again finished each, and one undo took each back`;
}

export async function attemptKills() {
  const counts = { killed: 0, kept: 0 };
  for (const share of shares()) {
    const staged = await stage(changeOnce, { work: tempFolder(FILES) });
    const args = [...TASK, "--attempts", "2", "--until", "test -d new"];
    counts.killed += Number(await killAfter(staged, args, whenCopying(staged), share * 1500));
    // A command outlives the kill by a moment.
    await sleep(200);
    if (!isDeepStrictEqual(treeOf(staged.work), FILES)) await staged.run(["undo"]);
    assert.deepEqual(
      treeOf(staged.work),
      FILES,
      "An attempt has changed the original in a way that undo cannot take back.",
    );
    const { stdout } = await staged.run(["copies"]);
    for (const name of ["try-1", "try-2"].filter((each) => existsSync(join(copiesFolderOf(staged), each, "new")))) {
      assert.match(stdout, new RegExp(`^${name} +\\d+ files? to apply`, "m"), "An attempt's work is not listed.");
      counts.kept++;
    }
    await staged.run(args);
    assert("new/1.js" in treeOf(staged.work), "The next run applied nothing.");
    cleanUp();
  }
  return `${counts.killed} kills (seed ${SEED}): the original never changed beyond undo, ${counts.kept} attempts' work stayed listed, and the next run passed`;
}
