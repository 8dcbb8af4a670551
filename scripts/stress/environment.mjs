// Disks, folders, programs and pipes that are missing or fail.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { call, DONE, shell } from "../support/endpoint.mjs";
import { sourceText, stage, TASK, tempFolder } from "../support/stage.mjs";

const FILES = { "a.txt": "old\n", "source.js": sourceText(400) };
const CALLS = {
  read: call("read_file", { path: "source.js" }),
  list: call("list_files", {}),
  search: call("search", { pattern: "total7" }),
  edit: call("edit_file", { path: "a.txt", old_text: "old", new_text: "new" }),
  write: call("write_file", { path: "made/b.txt", content: "made\n" }),
  command: shell("echo ran > c.txt; printf '%099999d' 1"),
};
const EVERY_TOOL = Object.values(CALLS);

const textOf = (folder, name) => readFileSync(join(folder, name), "utf8");
const eventsIn = (text) => text.trim().split("\n").map(JSON.parse);
const resultsIn = (stdout) => eventsIn(stdout).filter(({ type }) => type === "result");
/** An answer that first does something to the surroundings. */
const after = (act, answer) => () => {
  act();
  return answer;
};

/** Returns the function that frees the space again. */
function fill(disk) {
  assert.throws(() => writeFileSync(join(disk, "filler"), Buffer.alloc(4 * 2 ** 20)), { code: "ENOSPC" });
  return () => rmSync(join(disk, "filler"));
}

/** Runs the task to its end, and checks that every call worked. */
async function runAll(staged) {
  const ended = await staged.run([...TASK, "--json"]);
  for (const { name, status, text } of resultsIn(ended.stdout)) assert.equal(status, "ok", `${name}: ${text}`);
  assert.equal(textOf(staged.work, "a.txt") + textOf(staged.work, "c.txt"), "new\nran\n");
  return { ...ended, worked: `${resultsIn(ended.stdout).length} calls worked` };
}

export async function fullHome({ small }) {
  let free;
  const filling = () => {
    free = fill(small);
  };
  const script = [shell("true"), after(filling, CALLS.read), ...EVERY_TOOL, after(() => free(), DONE), DONE];
  const staged = await stage(script, { home: tempFolder({}, small), work: tempFolder(FILES) });
  const { stdout, stderr, worked } = await runAll(staged);
  assert.equal(stderr.match(/cannot be saved/g)?.length, 1, stderr);
  assert.equal(readFileSync(staged.log, "utf8"), stdout, "The log differs from what was printed.");
  const drafts = readdirSync(staged.home, { recursive: true }).filter((name) => /\.\d+$/.test(name));
  assert.deepEqual(drafts, [], "Half-written files were left in the home.");
  await staged.run([...TASK, "--continue"]);

  fill(small);
  const late = await runAll(await stage([...EVERY_TOOL, DONE], { home: small, work: tempFolder(FILES) }));
  assert.match(late.stderr, /cannot be saved/);
  return `filled mid-turn: ${worked}, one notice, all ${eventsIn(stdout).length} events stored once there was room; full from the start: ${late.worked}`;
}

export async function fullWorkspace({ small }) {
  const long = sourceText(1000);
  const work = tempFolder(FILES, small);
  fill(small);
  const script = [
    call("read_file", { path: "a.txt" }),
    call("write_file", { path: "a.txt", content: long }),
    call("edit_file", { path: "a.txt", old_text: "old", new_text: long }),
    call("write_file", { path: "made/b.txt", content: long }),
    DONE,
  ];
  const [, ...results] = resultsIn((await (await stage(script, { work })).run([...TASK, "--json"])).stdout);
  for (const { text } of results) assert.match(text, /^failed: .*(no space|full)/i);
  assert.equal(textOf(work, "a.txt"), FILES["a.txt"]);
  assert.deepEqual(readdirSync(work).sort(), Object.keys(FILES));
  return `${results.length} writes failed and named the cause; the old content is whole, and nothing is left half-written`;
}

export async function readOnlyHome({ readOnly }) {
  const staged = await stage([...EVERY_TOOL, DONE], { home: readOnly, work: tempFolder(FILES) });
  const { stderr, worked } = await runAll(staged);
  assert.equal(stderr.match(/cannot be saved/g)?.length, 1, stderr);
  assert.match((await staged.run(["undo"], 1)).stderr, /no stored conversation/);
  return `${worked}, with a notice that the conversation cannot be saved`;
}

export async function missingHome() {
  const home = join(tempFolder(), "not/there");
  const remove = () => rmSync(home, { recursive: true });
  const script = [shell("true"), after(remove, CALLS.read), ...EVERY_TOOL, DONE];
  const staged = await stage(script, { home, work: tempFolder(FILES) });
  const { stdout, worked } = await runAll(staged);
  assert(staged.log, "The conversation went with the home, and was not stored again.");
  assert.equal(readFileSync(staged.log, "utf8"), stdout, "The log differs from what was printed.");
  return `made at the start and deleted mid-turn: ${worked}, all ${eventsIn(stdout).length} events stored again`;
}

export async function deletedWorkspace() {
  const work = tempFolder(FILES);
  const script = [shell("true"), after(() => rmSync(work, { recursive: true }), CALLS.read), ...EVERY_TOOL, DONE];
  const staged = await stage(script, { work });
  const results = resultsIn((await staged.run([...TASK, "--json"])).stdout).slice(1);
  for (const { text } of results) assert.match(text, /^failed: the workspace .* no longer exists/);
  assert(!existsSync(work), "The workspace was made again.");
  return `${results.length} calls failed and named the cause; the turn ended with an answer`;
}

export async function noGit() {
  const PATH = tempFolder();
  symlinkSync(execFileSync("bash", ["-c", 'printf %s "$BASH"']), join(PATH, "bash"));
  const work = tempFolder({ ...FILES, ".git/HEAD": "ref: refs/heads/main\n" });
  const staged = await stage([...EVERY_TOOL, DONE], { work, env: { PATH } });
  const { worked } = await runAll(staged);
  await staged.run(["undo"]);
  assert.deepEqual(readdirSync(work).sort(), [".git", ...Object.keys(FILES)]);
  assert.equal(textOf(work, "a.txt"), FILES["a.txt"]);
  return `with only bash on the path, ${worked} and undo took back all their changes`;
}

export async function closedStdout() {
  const script = (step) => {
    if (step === 3) staged.child.stdout.destroy();
    return step < 100 ? shell(`echo ${step}`) : DONE;
  };
  const staged = await stage(script);
  const { stderr } = await staged.run([...TASK, "--json"], 130);
  const further = staged.endpoint.steps - 4;
  assert.doesNotMatch(stderr, /EPIPE|\n\s+at /);
  assert.equal(eventsIn(readFileSync(staged.log, "utf8")).at(-1).reason, "interrupted");

  const ended = staged.run([...TASK, "--continue"]);
  for (const stream of [staged.child.stdout, staged.child.stderr]) stream.destroy();
  await ended;
  return `--json stopped after ${further} more requests, exit 130, log closed; without --json and with stderr closed too, the task finished`;
}
