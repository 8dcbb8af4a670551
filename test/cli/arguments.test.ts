import { expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { languageIn, readArguments } from "../../src/cli/arguments.ts";
import { cli } from "../../src/i18n/cli.ts";
import { place } from "../support/program.ts";

test.each([
  [[], undefined, ""],
  [["fix", "the", "tests"], undefined, "fix the tests"],
  [["-p", "doctor"], undefined, "doctor"],
  [["--", "doctor"], undefined, "doctor"],
  [["-p", "- first item"], undefined, "- first item"],
  [["undo the last change"], undefined, "undo the last change"],
  [["test"], undefined, "test"],
  [["constructor"], undefined, "constructor"],
  [["-w", "trace", "demo"], "demo", ""],
  [["demo", "-p"], "demo", ""],
  [["workflow", "-p", "ship", "it"], "workflow", "ship it"],
  [["trace", "ab12", "--html", "t.html"], "trace", "ab12"],
])("%j is the command %s with the text %j", (argv, command, text) => {
  expect(readArguments(argv)).toMatchObject({ command, text });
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

test.each([["help"], ["-h"], ["trace", "--help"]])("%s asks for help", (...argv) => {
  expect(readArguments(argv).flags.help).toBe(true);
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
  ["--html x", "belong to reins trace"],
  ["sessions --json", "--json goes with"],
  ["--plain --json", "--json goes with"],
  ["undo my change", "put it in quotes"],
])("%s is a usage error", (line, words) => {
  expect(() => readArguments(line.split(" "))).toThrow(
    expect.objectContaining({ exitCode: 2, message: expect.stringContaining(words) }),
  );
});

test("a prompt that starts with a dash does not swallow --lang", () => {
  expect(languageIn(["- fix them", "--lang", "zh-CN"])).toBe("zh");
});

test("the help names the same options in both languages", () => {
  const optionsIn = (text) => new Set(text.match(/--[a-z-]+/g));
  expect(optionsIn(cli.help.zh)).toEqual(optionsIn(cli.help.en));
});

test.each([
  [["--version"], {}, { code: 0, stdout: `${manifest.version}\n` }],
  [["--help"], { LC_ALL: "zh_CN.UTF-8" }, { code: 0, stdout: `${cli.help.zh}\n` }],
  [["--help", "--lang", "en"], { LANG: "zh_CN.UTF-8" }, { code: 0, stdout: `${cli.help.en}\n` }],
  [["--fork", "--lang", "zh"], {}, { code: 2, stdout: "", stderr: `${cli.forkAlone.zh}\n` }],
  [["--fork"], { REINS_DEBUG: "1" }, { code: 2, stderr: expect.stringMatching(/\n +at /) }],
])("the program answers %j with %j in the environment", async (argv, env, expected) => {
  expect(await place().run(argv, { env })).toMatchObject(expected);
});

test("why with a file and no line is a slip, while a question stays a message", () => {
  expect(() => readArguments(["why", "README.md"])).toThrow("README.md:12");
  const messages = [
    ["why", "README.md", "fails"],
    ["why", "not"],
    ["--", "why", "README.md"],
  ];
  expect(messages.map((words) => readArguments(words).text)).toEqual([
    "why README.md fails",
    "why not",
    "why README.md",
  ]);
});
