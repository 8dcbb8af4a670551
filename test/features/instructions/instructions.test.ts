import { symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { takeBack } from "../../../src/features/undo/actions.ts";
import { bench, expectOnePrefix, read, textOf, together, write } from "../../support/bench.ts";
import { call, DONE, shell } from "../../support/endpoint.ts";
import { INIT_REPOSITORY, shIn } from "../../support/session.ts";

const rulesIn = (request) => textOf(request).match(/RULE-\w+/g) ?? [];

describe("instructions", () => {
  test("come from the user's home, then from the repository's root down", async () => {
    const { say, endpoint } = await bench([DONE], {
      homeFiles: { ".reins/AGENTS.md": "RULE-home" },
      files: {
        "AGENTS.md": "RULE-above",
        "repo/.git/HEAD": "",
        "repo/AGENTS.md": "RULE-root",
        "repo/app/agents.md": "RULE-app",
        "repo/other/AGENTS.md": "RULE-aside",
      },
      workspace: "repo/app",
    });
    await say();
    expect(textOf(endpoint.last).match(/RULE-\w+/g)).toEqual(["RULE-home", "RULE-root", "RULE-app"]);
  });

  test("that the model's own checkout changes reach it in the same turn", async () => {
    const { say, endpoint, work } = await bench([shell("git checkout -q other"), DONE], {
      files: { "AGENTS.md": "RULE-old" },
      mode: "full",
    });
    shIn(work)(
      `${INIT_REPOSITORY}; git checkout -qb other; echo RULE-new > AGENTS.md; git commit -qam x; git checkout -q main`,
    );
    await say();
    expect(rulesIn(endpoint.last)).toEqual(["RULE-old", "RULE-new"]);
  });

  test.each([
    ["too long", "rule\n".repeat(20_000), "is cut to"],
    ["not UTF-8", Buffer.from([0xc4, 0xe3, 0xba, 0xc3]), "not UTF-8"],
  ])("that are %s get one warning", async (_, content, notice) => {
    const { say, warnings, endpoint } = await bench([DONE], { files: { "AGENTS.md": content } });
    await say();
    expect(warnings).toEqual([expect.stringContaining(notice)]);
    expect(textOf(endpoint.last).length).toBeLessThan(45_000);
  });

  test.each([
    ["work", "docs/rules.txt", true],
    ["home", "shared/AGENTS.md", true],
    ["home", "diary.md", false],
    ["work", ".env", false],
  ])("behind a link to %s/%s are read: %s", async (folder, name, allowed) => {
    const it = await bench([DONE]);
    symlinkSync(it[folder].write(name, "LINKED"), it.work.path("AGENTS.md"));
    await it.say();
    expect([textOf(it.endpoint.last).includes("LINKED"), it.warnings.length]).toEqual([allowed, allowed ? 0 : 1]);
  });
});

test("role_file replaces the role, and tools_file declares tools", async () => {
  const echo = { name: "echo", description: "Echoes.", parameters: { type: "object" }, command: ["cat"] };
  const { say, endpoint } = await bench([call("echo", { word: "hi" }), DONE], {
    config: '[context.system]\nrole_file = "role.md"\ntools_file = "tools.json"',
    homeFiles: { ".reins/role.md": "You are a clerk.", ".reins/tools.json": JSON.stringify({ tools: [echo] }) },
    files: { "AGENTS.md": "Use tabs." },
    allow: ["tool:echo"],
  });
  await say();
  expect(endpoint.last.body.messages[0].content).toMatch(/^You are a clerk\.\n\nPaths.*Use tabs/s);
  expect(endpoint.results[0]).toContain('"hi"');
});

describe("files for other assistants", () => {
  test.each([
    [
      "CLAUDE.md and its kin",
      { "claude.md": "RULE-a", ".claude/CLAUDE.md": "RULE-b", "CLAUDE.local.md": "RULE-c" },
      "a b c",
    ],
    ["a copy", { "AGENTS.md": "RULE-a\n", "CLAUDE.md": "\uFEFFRULE-a\r\n" }, "a"],
    ["a pointer", { "AGENTS.md": "RULE-a", "CLAUDE.md": "@AGENTS.md\nRULE-b" }, "a b"],
    ["a link that git saved as text", { "CLAUDE.md": "docs/ai.md", "docs/ai.md": "RULE-a" }, "a"],
    ["an override", { "AGENTS.md": "RULE-a", "AGENTS.override.md": "RULE-b" }, "b"],
    ["a fallback", { "GEMINI.md": "RULE-a", ".cursorrules": "RULE-b" }, "a"],
    ["a fallback that is not needed", { "AGENTS.md": "RULE-a", ".github/copilot-instructions.md": "RULE-b" }, "a"],
    ["a circle", { "CLAUDE.md": "@a/1.md @2.md", "a/1.md": "RULE-a @../2.md", "2.md": "RULE-b @CLAUDE.md" }, "a b"],
    [
      "includes in prose",
      { "CLAUDE.md": "See (@a.md), **@b.md**. 见@c.md的说明", "a.md": "RULE-a", "b.md": "RULE-b", "c.md": "RULE-c" },
      "a b c",
    ],
    [
      "odd paths",
      {
        "CLAUDE.md": '@a\\ b.md \r\n@"c d.md"\r\n@e\\f.md',
        "a b.md": "RULE-a",
        "c d.md": "RULE-b",
        "e/f.md": "RULE-c",
      },
      "a b c",
    ],
    [
      "what is no include",
      { "CLAUDE.md": "RULE-a `@x.md` me@x.md @types/node @ann <!-- @x.md -->\n```\n@x.md\n```", "x.md": "RULE-x" },
      "a",
    ],
    [
      "rules",
      {
        ".claude/rules/x/a.md": "RULE-a",
        ".cursor/rules/b.mdc": "---\nglobs:\nalwaysApply: true\n---\nRULE-b",
        ".cursor/rules/c.mdc": "---\ndescription: C\n---\nRULE-c",
      },
      "a b",
    ],
  ])("are each sent to the model once: %s", async (_, files, expected) => {
    const { say, warnings, endpoint } = await bench([DONE], { files });
    await say();
    expect([rulesIn(endpoint.last).join(" ").replaceAll("RULE-", ""), warnings]).toEqual([expected, []]);
  });

  test.each([
    [{}, ["RULE-claude", "RULE-beside"]],
    [{ ".reins/AGENTS.md": "RULE-reins" }, ["RULE-reins"]],
  ])("in the user's home are used if the user has none for Reins: %j", async (own, expected) => {
    const homeFiles = { ".claude/CLAUDE.md": "RULE-claude @more.md", ".claude/more.md": "RULE-beside", ...own };
    const { say, endpoint } = await bench([DONE], { homeFiles });
    await say();
    expect(rulesIn(endpoint.last)).toEqual(expected);
  });
});

test("an include can read only what the model could, and each failed include is reported", async () => {
  const it = await bench([DONE], {
    files: {
      "outside.md": "RULE-outside",
      "repo/.git/HEAD": "RULE-git",
      "repo/CLAUDE.md": "@docs/style.md @../outside.md @.git/HEAD",
      "repo/docs/style.md": "RULE-style",
      "repo/docs/notes.md": "RULE-notes",
      "repo/app/.env": "RULE-env",
      "repo/app/AGENTS.md": "@.env @../docs/notes.md @../CLAUDE.md @link.md @gone.md",
    },
    workspace: "repo/app",
  });
  symlinkSync(it.work.path("outside.md"), it.work.path("repo/app/link.md"));
  symlinkSync("CLAUDE.md", it.work.path("repo/app/CLAUDE.md"));
  await it.say();
  expect(rulesIn(it.endpoint.last)).toEqual(["RULE-style"]);
  for (const name of ["outside.md", "HEAD", ".env", "notes.md", "link.md", "gone.md", "app/CLAUDE.md"])
    expect(it.warnings).toContainEqual(expect.stringContaining(name));
});

describe("a folder's own instructions", () => {
  const files = { "a/AGENTS.md": "RULE-a", "a/b/CLAUDE.md": "RULE-b", "a/b/x.txt": "x", "c/AGENTS.md": "RULE-c" };

  test.each([
    ["a read", together(read("a/b/x.txt"), read("a/b/x.txt"))],
    ["a write", write("a/b/new/y.txt", "y")],
    ["a command's folder", shell("true", { cwd: "a/b" })],
    ["a command's words", shell("cat a/b/x.txt")],
  ])("arrive once, with %s", async (_, first) => {
    const it = await bench([first, read("a/b/x.txt"), DONE, read("a/b/x.txt"), DONE], { files, mode: "full" });
    await it.say();
    await (await it.start({ open: { newest: true, fork: true }, mode: "full" })).say();
    const { requests } = it.endpoint;
    expect(requests.map((request) => rulesIn(request).join())).toEqual(["", ...Array(4).fill("RULE-a,RULE-b")]);
    expectOnePrefix(requests);
  });

  test("come again after an undo has taken them out", async () => {
    const it = await bench([read("a/b/x.txt"), DONE, read("a/b/x.txt"), DONE], { files });
    await it.say();
    await takeBack(it.conversation);
    await it.say();
    expect(it.endpoint.requests.map((request) => rulesIn(request).length)).toEqual([0, 2, 0, 2]);
  });

  test("come with an attached file, and never from a dependency", async () => {
    const more = { "node_modules/p/AGENTS.md": "RULE-p", "node_modules/p/x.js": "x" };
    const it = await bench([read("node_modules/p/x.js"), DONE], { files: { ...files, ...more } });
    await it.conversation.send({ text: "Go", attachments: await it.workspace.attach("@a/b/x.txt") });
    expect(it.endpoint.requests.map(rulesIn)).toEqual(Array(2).fill(["RULE-a", "RULE-b"]));
  });

  test.each([
    [".claude/rules/r.md", 'paths:\n  - "src/**/*.{ts,tsx}"'],
    [".cursor/rules/r.mdc", "globs: *.py, *.ts\nalwaysApply: false"],
    [".github/instructions/r.instructions.md", 'applyTo: "lib/**,src/"'],
  ])("and the rule %s are sent only when the model works on a matching file", async (path, header) => {
    const files = { [path]: `---\n${header}\n---\nRULE-r`, "a.txt": "a", "src/x/a.ts": "a" };
    const { say, endpoint } = await bench([read("a.txt"), read("src/x/a.ts"), DONE], { files });
    await say();
    expect(endpoint.requests.map(rulesIn)).toEqual([[], [], ["RULE-r"]]);
  });
});
