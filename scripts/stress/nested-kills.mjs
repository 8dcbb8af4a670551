// Kills inside subagents, hooks and rehearsals.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { call, DONE, shell } from "../support/endpoint.mjs";
import { SEED, stage, TASK, tempFolder } from "../support/stage.mjs";

const ROUNDS = 60;
const FILES = { "a.txt": "a\n", "b.txt": "b\n", "hooked.txt": "" };
const HOOKS = `
[[hooks]]
on = "before_tool"
command = "cat > /dev/null"
[[hooks]]
on = "after_tool"
command = "echo ran >> hooked.txt"
`;

const moments = (latest) => fc.sample(fc.nat(latest), { seed: SEED, numRuns: ROUNDS, unbiased: true });
const contentsOf = (folder) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]));

export async function subagentKills() {
  const counts = { whole: 0, inSubagent: 0 };
  for (const ms of moments(400)) {
    let finishing = false;
    const script = (step, messages) => {
      if (finishing) return DONE;
      if (messages[0].content.startsWith("You are Reins"))
        return call("delegate", { task: `Job ${step}`, agent: "work" });
      const own = [
        call("read_file", { path: "a.txt" }),
        call("write_file", { path: "a.txt", content: `${step}\n` }),
        shell(`echo ${step} >> b.txt`),
        DONE,
      ];
      return own[messages.filter(({ role }) => role === "assistant").length];
    };
    const staged = await stage(script, { home: tempFolder({ ".reins/config.toml": HOOKS }), work: tempFolder(FILES) });
    const ended = staged.start([...TASK, "--json"]);
    while (staged.endpoint.steps === 0) await sleep(5);
    await sleep(ms);
    staged.child.kill("SIGKILL");
    const { stdout } = await ended;
    if (/"type":"child"[^\n]*\n[^\n]*$/.test(stdout)) counts.inSubagent++;
    // A command or a hook outlives the kill by a moment.
    await sleep(100);
    finishing = true;
    await staged.run([...TASK, "--continue"]);
    await staged.run(["undo"]);
    const undone = await staged.start(["undo"]);
    if (undone.code === 0) assert.deepEqual(contentsOf(staged.work), FILES, "Undo claimed more than it did.");
    else assert.match(undone.stdout, /only in part/i, undone.stderr);
    if (undone.code === 0) counts.whole++;
  }
  return `${ROUNDS} kills (seed ${SEED}), ${counts.inSubagent} inside a subagent or its hook: each resumed, ${counts.whole} were undone whole, and ${ROUNDS - counts.whole} said that they were not`;
}

export async function rehearsalKills() {
  const line = "rm a.txt; for i in $(seq 300); do echo $i > made-$i; done; sleep 0.1";
  const home = tempFolder({ ".reins/config.toml": "[permissions]\nrehearse = true" });
  const staged = await stage(() => shell(line), { home, work: tempFolder(FILES) });
  const workspaces = join(home, ".reins/workspaces");
  const layers = () =>
    readdirSync(workspaces).flatMap((name) =>
      readdirSync(join(workspaces, name)).includes("rehearsals")
        ? readdirSync(join(workspaces, name, "rehearsals"))
        : [],
    );
  for (const ms of moments(250)) {
    const ended = staged.start(["--plain", "Go on."], "pipe");
    let said = "";
    while (!/Rehearsing|Answer y/.test(said)) said += await once(staged.child.stdout, "data");
    assert.match(said, /Rehearsing/, `No rehearsal began: ${said}`);
    await sleep(ms);
    staged.child.kill("SIGKILL");
    await ended;
    for (let waited = 0; layers().length > 0 && waited < 5000; waited += 20) await sleep(20);
    assert.deepEqual([contentsOf(staged.work), layers()], [FILES, []]);
  }
  return `${ROUNDS} kills (seed ${SEED}) during a rehearsal: the workspace never changed, and no layer stayed`;
}
