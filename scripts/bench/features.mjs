// Times the same work through every interface, in a copy of a real git repository.
// BENCH_REPOSITORY is its path. BENCH_ONLY is a pattern that chooses cells, such as "plain /(undo|redo)".
import { execFileSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { basename, extname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { call, shell } from "../support/endpoint.mjs";
import { stage, tempFolder } from "../support/stage.mjs";
import { ms } from "./figures.mjs";
import { INTERFACES } from "./interfaces.mjs";

/** The model takes this long for each reply, and the user for each command. Neither is counted. */
const THINK_MS = 300;
/** A person takes at least this long to type the task. `-p` and the library send it at once. */
const TYPING_MS = 2000;
const ONLY = new RegExp(process.env.BENCH_ONLY ?? "");
const REQUEST = /^(Change|Write|Touch|Thanks|Explore)\b(?: (\S+))?/m;
const ESCAPE = "\x1b";
const TERMINALS = ["screen", "plain"];
const WITH_COMMANDS = [...TERMINALS, "print", "acp"];
const IDLE = (text) => text.includes("Ask anything") && !/esc to/i.test(text);

/** The steps of the task, by the name of their row. */
const planTask = ({ path, line, name }) => ({
  search: call("search", { pattern: name }),
  "read by symbol": call("read_file", { path, symbol: name }),
  "list by glob": call("list_files", { glob: `${basename(path)[0]}*${extname(path)}` }),
  edit: call("edit_file", { path, old_text: line, new_text: line.replace(" ", "  ") }),
  "first command": shell(`echo "! git diff --quiet ${path}" > test.sh`),
  command: shell("echo hello"),
  check: shell("bash test.sh"),
  subagent: call("delegate", { task: "Explore." }),
});

/**
 * What the user does after the task. `shows` is the result to wait for. On the screen, `screen` replaces it with
 * things to wait for and keys to press. `answers` are for the questions of `--plain`, and `args` replace `-p`.
 */
const ACTIONS = [
  { line: "Thanks.", title: "A second message", shows: /Nothing to do/, in: Object.keys(INTERFACES) },
  { line: "/diff", shows: /test\.sh/, screen: [/hunk 1/, ESCAPE, IDLE] },
  { line: "/receipt", shows: /test\.sh/, screen: [/Nothing to do[\s\S]*test\.sh/], in: Object.keys(INTERFACES) },
  { line: "/context", shows: /tokens in use/, screen: [/tokens in use/, ESCAPE, IDLE] },
  { line: "/btw Why?", shows: /Notes, part/ },
  {
    title: "@ completion",
    keys: "@test.s",
    screen: [/▸ test\.sh/, "\x15"],
    in: ["screen"],
  },
  { line: "/verify bash ./test.sh", shows: /\.\/test\.sh/, screen: [/Receipt +✓ passed: bash \.\/test\.sh/, IDLE] },
  { line: "/prove", shows: /Old tests on the new code/, screen: [/Proof with/] },
  { line: "/bisect test ! -e test.sh", shows: /began to fail/, screen: [/began to fail/] },
  { title: "reins receipt", args: ["receipt"], shows: /test\.sh/, in: ["print"] },
  { title: "reins why", args: ["why", "test.sh:1"], shows: /Change/, in: ["print"] },
  { title: "reins doctor", args: ["doctor"], shows: /Reached/, in: ["print"] },
  { line: "/commit Add a test", shows: /Committed/ },
  { line: "/undo", shows: /Undid/, screen: [/Undo this turn/, "b", /Undid/, "\x15"] },
  { line: "/redo", shows: /Redid/ },
  { line: "/export notes.md", shows: /Wrote/ },
  { line: "/compact", shows: /Context compacted/ },
  { line: "/fork", shows: /copy of the conversation/, in: TERMINALS },
  {
    line: "/resume",
    shows: /Opened/,
    answers: ["1"],
    screen: [/Open a conversation/, "\r", /^(?![\s\S]*Open a conv)/],
    in: TERMINALS,
  },
  {
    line: "/rewind",
    shows: /Undid/,
    answers: ["1", "b"],
    screen: [/first message to undo/, "\r", /Undo this turn/, "b", /Undid[^\n]*\n(?![\s\S]*Redid)/, "\x15"],
    in: TERMINALS,
  },
  {
    line: "/try 2 Write one.txt",
    shows: /one-|try-1|Applied/,
    answers: ["a", "y"],
    screen: [/Which attempt/, "a", /Remove/, "y", /^(?![\s\S]*Remove)/, IDLE],
  },
  {
    line: "/worktree side",
    args: ["--worktree", "side", "-p", "Thanks."],
    shows: /side|Nothing to do/,
    screen: [/\/apply/],
    in: [...TERMINALS, "print"],
  },
  {
    title: "The first edit in that copy",
    line: "Write two.txt",
    args: ["--worktree", "side", "--mode", "auto", "-p", "Write two.txt"],
    shows: /Written/,
    screen: [/Written/, IDLE],
    in: [...TERMINALS, "print"],
  },
  {
    line: "/apply side",
    shows: /Applied/,
    screen: [/Apply "side"/, "a", /Applied "side"/],
    in: [...TERMINALS, "print"],
  },
  { line: "/mode ask", shows: /ask/, in: ["plain"] },
  {
    title: "A rehearsal, and then the command",
    line: "Touch three.txt",
    answers: ["r", "y"],
    shows: /Adds 1/,
    in: ["plain"],
  },
];

export async function features() {
  const source = resolve(process.env.BENCH_REPOSITORY ?? join(import.meta.dirname, "../.."));
  const work = tempFolder();
  execFileSync("cp", ["-a", `${source}/.`, work]);
  const git = (...args) => execFileSync("git", args, { cwd: work, encoding: "utf8", maxBuffer: 2 ** 28 });
  // The copy of a linked worktree or a submodule still leads to the original, which the reset below would damage.
  const places = git("rev-parse", "--show-toplevel", "--absolute-git-dir").trim().split("\n");
  if (places.join() !== [realpathSync(work), join(realpathSync(work), ".git")].join())
    throw new Error(`Set BENCH_REPOSITORY to the top folder of an ordinary git clone. ${source} is not one.`);
  git("config", "user.name", "Bench");
  git("config", "user.email", "bench@example.invalid");
  // The copied files have new inodes. Without this, git would take them all for changed.
  git("status");
  const head = git("rev-parse", "HEAD").trim();
  const subject = findFunction(git);
  const names = Object.keys(INTERFACES);
  const rows = new Map();
  for (const name of names) {
    const actions = ACTIONS.map((action) => ({
      title: action.line?.split(" ")[0],
      in: WITH_COMMANDS,
      ...action,
    })).filter((action) => action.in.includes(name) && ONLY.test(`${name} ${action.title}`));
    if (actions.length === 0) continue;
    git("reset", "--hard", head);
    git("clean", "-fd");
    const note = (title, value) => {
      rows.set(title, { ...rows.get(title), [name]: ms(value) });
    };
    await measure(name, work, subject, actions, note);
  }
  const count = (git("ls-files", "-z").split("\0").length - 1).toLocaleString("en");
  return [
    [`Reins's own time in ${basename(source)}, ${count} files (one run)`, ...names],
    ...[...rows]
      .toSorted(([a], [b]) => (a === "Exit") - (b === "Exit"))
      .map(([title, cells]) => [title, ...names.map((name) => cells[name] ?? "")]),
  ];
}

/** Finds a function for the task to work on, with a name that looks like an identifier in a message. */
function findFunction(git) {
  const pattern = "^(export )?(function|def|func) [a-z]{3,}[A-Z_][a-z]{4,}\\(";
  const found = git("grep", "-E", "-e", pattern, "--", "*src/*.ts", "*.py", "*.go");
  const [, path, line, name] = /^(.+?):((?:export )?\w+ (\w+).*)/.exec(found);
  return { path, line, name };
}

function chooseReply(messages, task) {
  // Reins adds notes of its own to the user's words, before and after them.
  const requestIn = ({ role, content }) => role === "user" && REQUEST.exec(content);
  const start = messages.findLastIndex(requestIn);
  if (start < 0) return { text: "Hello, doctor." };
  const [, verb, path] = requestIn(messages[start]);
  const results = messages.slice(start).filter(({ role }) => role === "tool");
  const failed = results.find(({ content }) => /^error/i.test(content));
  if (failed) throw new Error(failed.content);
  const step = results.length;
  if (verb === "Write") return step === 0 ? call("write_file", { path, content: "text\n" }) : { text: "Written." };
  if (verb === "Touch") return step === 0 ? shell(`touch ${path}`) : { text: "Touched." };
  if (verb === "Change") return Object.values(task)[step] ?? { text: "The task is done." };
  return { text: verb === "Explore" ? "Explored." : "Nothing to do." };
}

async function measure(name, work, subject, actions, note) {
  const task = planTask(subject);
  const thinking = { count: 0, since: 0, totalMs: 0 };
  // Attempts run side by side, so the time counts once while any of them waits for the model.
  async function think(_, messages) {
    if (thinking.count++ === 0) thinking.since = performance.now();
    await sleep(THINK_MS);
    if (--thinking.count === 0) thinking.totalMs += performance.now() - thinking.since;
    return chooseReply(messages, task);
  }
  async function time(title, act) {
    const startedAt = performance.now() - thinking.totalMs;
    const result = await act();
    note(title, performance.now() - thinking.totalMs - startedAt);
    await sleep(THINK_MS);
    return result;
  }

  const staged = await stage(think, { work });
  const { askedAt, answeredAt } = staged.endpoint;
  const open = () => INTERFACES[name](staged);
  const reins = name === "print" ? open() : await time("Start", open);
  const line = `Change the function ${subject.name} a little.`;
  if (name !== "print" && name !== "library") await sleep(TYPING_MS);
  const sentAt = performance.now();
  await reins.enter({
    line,
    args: ["-p", line, "--mode", "auto"],
    shows: /task is done/,
    screen: [/task is done[\s\S]*test\.sh/],
  });
  const endedAt = performance.now();
  note("First request", askedAt[0] - sentAt);
  const gaps = askedAt.slice(1).map((at, i) => at - answeredAt[i]);
  // The subagent's own request splits the last step in two.
  gaps.push(gaps.pop() + gaps.pop());
  for (const [i, title] of Object.keys(task).entries()) note(`Step: ${title}`, gaps[i]);
  note("End of the turn", endedAt - answeredAt.at(-1));
  await sleep(THINK_MS);
  for (const action of actions) await time(action.title, () => reins.enter(action));
  if (reins.close) await time("Exit", reins.close);
}
