import { expect, test } from "vitest";
import { open } from "../../frontends/tui/screen.ts";
import { textOf } from "../../support/bench.ts";
import { DONE, serve } from "../../support/endpoint.ts";
import { place } from "../../support/program.ts";

const FILES = {
  ".git/HEAD": "ref: refs/heads/main\n",
  "CLAUDE.md": "@docs/style.md",
  "docs/style.md": "Use tabs.",
  "GEMINI.md": "Use spaces.",
  "app/AGENTS.md": "Be brief.",
  ".claude/settings.json": "{}",
  ".claude/agents/tester.md": "Test it.",
  ".claude/commands/fix.md": "---\nmodel: other\n---\nFIX <$ARGUMENTS>",
  ".claude/commands/find.md": "MY-FIND !`echo OUT$1`",
  ".claude/skills/loose.md": "Not in a folder.",
};
const ACCOUNT = [
  /.claude\/agents\/tester.md/,
  /docs\/style.md · included by CLAUDE.md/,
  /app\/AGENTS.md · loaded when the model works in app/,
  /\/fix · .claude\/commands\/fix.md · Reins ignores these fields: model/,
  /GEMINI.md · CLAUDE.md is used instead/,
  /loose.md · a skill must be a folder/,
  /.claude\/settings.json · Reins ignores other assistants' settings/,
];

test.each([
  [["-p", "/fix 41"], "", ["FIX <41>"]],
  [["-p", "/fix 41"], "piped", ["FIX <41>", "piped"]],
  [["-p"], "/fix piped", ["piped"]],
  [["--plain"], "/fix 41\n", ["FIX <41>"]],
])("%j with the input %j", async (args, input, expected) => {
  const endpoint = await serve([DONE]);
  await place(endpoint, FILES).run(args, { input });
  expect(textOf(endpoint.last).match(/FIX <.*>|piped/g)).toEqual(expected);
});

test.each([
  ["/deploy", 2],
  ["/deploy staging", 2],
  ["/reveiw the last commit", 2],
  ["/health returns 500", 0],
  ["/health 返回错误", 0],
  ["/usr/bin/env", 0],
])("-p %j, which names no command or skill, exits with %i", async (prompt, code) => {
  const endpoint = await serve([DONE]);
  const ended = await place(endpoint, FILES).run(["-p", prompt]);
  expect([ended.code, endpoint.requests.length]).toEqual([code, code === 0 ? 1 : 0]);
});

test.each([
  [["doctor"], ""],
  [["--plain"], "/context\n"],
])("%j reports which files are loaded and skipped", async (args, input) => {
  const { stdout } = await place(await serve(() => DONE), FILES).run(args, { input });
  for (const line of ACCOUNT) expect(stdout).toMatch(line);
});

test("on the screen, a command file replaces a built-in command, asks on a card and attaches", async () => {
  const { ui, endpoint } = await open([DONE], { files: FILES });
  await ui.say("/find x @GEMINI.md please");
  await ui.answer("y");
  await ui.idle(DONE.text);
  expect(textOf(endpoint.last).match(/MY-FIND \w+|Use spaces/g)).toEqual(["Use spaces", "MY-FIND OUTx"]);
  await ui.say("/context");
  await ui.until((text) => ACCOUNT.every((line) => line.test(text)));
});
