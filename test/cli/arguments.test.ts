import { expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { languageIn, readArguments } from "../../src/cli/arguments.ts";
import { formatHelp } from "../../src/cli/help.ts";
import { ALL_COMMANDS, ROOT, withCommonOptions } from "../../src/cli/table.ts";
import { place } from "../support/program.ts";

test.each([
  [[], "", ""],
  [["fix", "the", "tests"], "", "fix the tests"],
  [["-p", "doctor"], "", "doctor"],
  [["--", "doctor"], "", "doctor"],
  [["-p", "- first item"], "", "- first item"],
  [["undo the last change"], "", "undo the last change"],
  [["mcp list"], "", "mcp list"],
  [["-p", " /help me"], "", " /help me"],
  [["/export"], "", "/export"],
  [["test"], "", "test"],
  [["constructor"], "", "constructor"],
  [["-w", "trace", "demo"], "demo", ""],
  [["demo", "-p"], "demo", ""],
  [["workflow", "-p", "ship", "it"], "workflow", "ship it"],
  [["trace", "ab12", "--html", "t.html"], "trace", "ab12"],
])("%j is the command %s with the text %j", (argv, command, text) => {
  expect(readArguments(argv)).toMatchObject({ command: { name: command }, text });
});

test("options are gathered, and a repeated one takes its last value", () => {
  const line =
    "-w a -w b -m big --base-url=u --mode plan --allow ls --allow tool:x --max-steps 7 --config c --trust -c --fork";
  expect(readArguments(line.split(" "))).toMatchObject({
    options: {
      workspace: "b",
      model: "big",
      baseUrl: "u",
      mode: "plan",
      allow: ["ls", "tool:x"],
      maxSteps: 7,
      config: "c",
      trust: true,
    },
    choice: { newest: true, fork: true },
  });
});

test.each([["help"], ["-h"], ["trace", "--help"], ["help", "undo"], ["why", "-h"]])("%s asks for help", (...argv) => {
  expect(readArguments(argv).flags.has("help")).toBe(true);
});

test.each([
  ["--modle x", "Did you mean --model?"],
  ["-z", "There is no option -z"],
  ["doctro", "Did you mean reins doctor?"],
  ["session", "Did you mean reins sessions?"],
  ["--model", "--model needs a value"],
  ["--resume --fork", "--resume needs a value"],
  ["--trust=no", "--trust takes no value"],
  ["--max-steps 0", "whole number"],
  ["--max-steps 1.5", "whole number"],
  ["--lang fr", "en or zh"],
  ["--fork", "needs -c"],
  ["--html x", "belongs to: reins trace"],
  ["sessions --json", "reins sessions does not use --json"],
  ["sessions --max-steps 3", "does not use --max-steps"],
  ["redo --files-only", "belongs to: reins undo"],
  ["undo --files-only --conversation-only", "cannot be used together"],
  ["--plain --json", "cannot be used together"],
  ["why is the build slow", 'put it in quotes: reins "why is the build slow"'],
  ["diff these two files", "put it in quotes"],
  ["completions are broken", "put it in quotes"],
  ["help me", "put it in quotes"],
  ["why", "Usage: reins why FILE:LINE"],
  ["undo my change", "put it in quotes"],
])("%s is a usage error", (line, words) => {
  expect(() => readArguments(line.split(" "))).toThrow(
    expect.objectContaining({ exitCode: 2, message: expect.stringContaining(words) }),
  );
});

test("a prompt that starts with a dash does not swallow --lang", () => {
  expect(languageIn(["- fix them", "--lang", "zh-CN"])).toBe("zh");
});

test.each(ALL_COMMANDS)("the help of reins $name lists exactly its own options, in both languages", (command) => {
  const own = withCommonOptions(command).options.map(({ name }) => name);
  for (const language of ["en", "zh"])
    expect(formatHelp(command, language).match(/(?<=^ {2}(-\w, )?--)[a-z-]+/gm)).toEqual(own);
});

test("commands have different names, and those that share an option agree on how it is written", () => {
  const names = ALL_COMMANDS.map(({ name }) => name);
  expect(names).toEqual([...new Set(names)]);
  const options = ALL_COMMANDS.flatMap((command) => withCommonOptions(command).options);
  for (const option of options) {
    const namesakes = options.filter(({ name, short }) => name === option.name || (short && short === option.short));
    const spell = ({ name, short, value }) => ({ name, short, takesValue: value !== undefined });
    for (const other of namesakes) expect(spell(other)).toEqual(spell(option));
  }
});

test.each([
  [["--version"], {}, { code: 0, stdout: `${manifest.version}\n` }],
  [["--help"], { LC_ALL: "zh_CN.UTF-8" }, { code: 0, stdout: `${formatHelp(ROOT, "zh")}\n` }],
  [["--help", "--lang", "en"], { LANG: "zh_CN.UTF-8" }, { code: 0, stdout: `${formatHelp(ROOT, "en")}\n` }],
  [["--fork", "--lang", "zh"], {}, { code: 2, stdout: "", stderr: expect.stringContaining("需要配合 -c") }],
  [["--fork"], { REINS_DEBUG: "1" }, { code: 2, stderr: expect.stringMatching(/\n +at /) }],
])("the program answers %j with %j in the environment", async (argv, env, expected) => {
  expect(await place().run(argv, { env })).toMatchObject(expected);
});

test("why with a file and no line says how to give one", async () => {
  expect(await place().run(["why", "README.md"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("README.md:12"),
  });
});

test.each([
  ["--protect", "test/a.js", "test/b.js"],
  ["--only", "a.ts", "b.ts"],
])("a pattern that the shell expanded after %s is refused", (...words) => {
  expect(() => readArguments(["-p", "Fix it", ...words])).toThrow("Put the pattern in quotes");
  expect(readArguments(["-p", "Fix it", ...words.slice(0, 2)]).text).toBe("Fix it");
});
