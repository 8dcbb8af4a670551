import { spawnSync } from "node:child_process";
import { describe, expect, onTestFinished, test } from "vitest";
import { openTerminal } from "../../scripts/support/terminal.mjs";
import { ALL_COMMANDS } from "../../src/cli/table.ts";
import { place } from "../support/program.ts";

const FILES = { "my folder/a.txt": "", "my.toml": "", "fixed.txt": "" };
const PROMPT = "ready:";

/** How each starts with no files of the user's, and loads the script. `reins` only shows the words that it gets. */
const SHELLS = {
  bash: {
    args: ["--norc", "--noprofile"],
    load: `source ~/script; reins() { printf '<%s>' "$@" end; echo; }`,
  },
  zsh: {
    args: ["-f"],
    load: `autoload -U compinit; compinit -uD; source ~/script; reins() { printf '<%s>' "$@" end; echo; }`,
  },
  fish: {
    args: ["--no-config", "--private", "--init-command", "function fish_prompt; echo $PS1; end"],
    load: "source ~/script; function reins; printf '<%s>' $argv end; echo; end",
  },
};

const isInstalled = (shell) => spawnSync(shell, ["-c", "true"]).status === 0;

/** Gives a function that types a line, presses Tab and Enter, and gives the words that the shell made of it. */
async function open(shell, language, load = SHELLS[shell].load) {
  const here = place(undefined, FILES);
  const { stdout } = await here.run(["completions", shell, "--lang", language]);
  here.home.write("script", stdout);
  here.home.write("functions/_reins", stdout);
  const env = here.env({ PS1: PROMPT });
  const terminal = openTerminal(shell, SHELLS[shell].args, { cwd: here.work.root, env, rows: 300 });
  onTestFinished(() => void terminal.kill());
  const answers = () => terminal.lines.filter((line) => /^<.*end>$/.test(line));
  // Keys that come before the prompt are echoed by the terminal, into the shell's output.
  const isReady = () => terminal.text.trim().split("\n").at(-1) === PROMPT;
  await terminal.until(isReady);
  const enter = async (keys) => {
    const count = answers().length;
    terminal.type(`${keys}\r`);
    await terminal.until(() => answers().length > count && isReady());
    return answers()[count].slice(1, -"<end>".length).split(/><|>$/).filter(Boolean);
  };
  await enter(`${load}; reins`);
  return (line) => enter(`reins ${line}\t `);
}

describe.each(Object.keys(SHELLS))("in %s", (shell) => {
  const installed = isInstalled(shell);

  test.for(["en", "zh"])("Tab completes commands, options and their values (%s)", async (language, { skip }) => {
    skip(!installed, `${shell} is not installed`);
    const complete = await open(shell, language);
    expect(await complete("doc")).toEqual(["doctor"]);
    expect(await complete("-m big --trust sess")).toEqual(["-m", "big", "--trust", "sessions"]);
    expect(await complete("undo --dry")).toEqual(["undo", "--dry-run"]);
    expect(await complete("mcp imp")).toEqual(["mcp", "import"]);
    expect(await complete("mcp add a --proj")).toEqual(["mcp", "add", "a", "--project"]);
    expect(await complete("sessions --max")).toEqual(["sessions", "--max"]);
    expect(await complete("-p task --js")).toEqual(["-p", "task", "--json"]);
    expect(await complete("--mode rev")).toEqual(["--mode", "review"]);
    expect(await complete("--mode=au")).toEqual(["--mode=auto"]);
    expect(await complete("--lang=zh completions fi")).toEqual(["--lang=zh", "completions", "fish"]);
    expect(await complete("trace --html fix")).toEqual(["trace", "--html", "fixed.txt"]);
    expect(await complete("-w my")).toEqual(["-w", expect.stringMatching(/^my folder\/?$/)]);
  });

  test("a prompt and a free value are left alone", async ({ skip }) => {
    skip(!installed, `${shell} is not installed`);
    const complete = await open(shell, "en");
    for (const line of ["-p doc", "-- doc", "fix the doc", "-m doc"])
      expect(await complete(line)).toEqual(line.split(" "));
  });

  test("the script names every command and option of the parser", async () => {
    const words = (await place().run(["completions", shell])).stdout
      .split(/[^\w-]+/)
      .map((word) => word.replace(/^--/, ""));
    const names = ALL_COMMANDS.flatMap(({ name, options }) => [
      ...name.split(" "),
      ...options.map((each) => each.name),
    ]);
    expect(words).toEqual(expect.arrayContaining(names.filter(Boolean)));
  });
});

test("zsh also loads it from fpath", async ({ skip }) => {
  skip(!isInstalled("zsh"), "zsh is not installed");
  const load = `fpath+=~/functions; ${SHELLS.zsh.load.replace("source ~/script; ", "")}`;
  expect(await (await open("zsh", "en", load))("doc")).toEqual(["doctor"]);
});

test.each([[[]], [["powershell"]]])("completions %j says which shells there are", async (words) => {
  const { code, stderr } = await place().run(["completions", ...words]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("bash, zsh or fish")]);
});
