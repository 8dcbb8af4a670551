import { symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parseSkill } from "../../src/extensions/skill.ts";
import { bench, read, textOf } from "../agent/bench.ts";
import { call, DONE } from "../support/endpoint.ts";

const skill = (name, description) => `---\nname: ${name}\ndescription: ${description}\n---\nBODY of ${name}\n`;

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

  test.each([
    ["too long", "rule\n".repeat(20_000), "is cut to"],
    ["not UTF-8", Buffer.from([0xc4, 0xe3, 0xba, 0xc3]), "not UTF-8"],
  ])("that are %s cost one notice", async (_, content, notice) => {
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
  expect(endpoint.last.body.messages[0].content).toMatch(/^You are a clerk\.\n\nWorkspace.*Use tabs/s);
  expect(endpoint.results[0]).toContain('"hi"');
});

describe("a skill", () => {
  test("is one line until needed, the project's wins, and a broken one costs a notice", async () => {
    const { say, warnings, endpoint } = await bench([DONE], {
      homeFiles: { ".agents/skills/ship/SKILL.md": skill("ship", "The user's way") },
      files: { ".agents/skills/ship/SKILL.md": skill("ship", "Our way"), ".agents/skills/bad/SKILL.md": "# Bad" },
    });
    await say();
    expect(textOf(endpoint.last)).toContain("- ship: Our way (.agents/skills/ship/SKILL.md)");
    expect(textOf(endpoint.last)).not.toMatch(/BODY|user's way/);
    expect(warnings).toEqual([expect.stringContaining("front matter")]);
  });

  test("of the user's own may be read unasked, unlike what lies beside it", async () => {
    const paths = ["~/.reins/skills/a/SKILL.md", "~/.agents/skills/b/notes.txt", "~/.reins/config.toml"];
    const { say, statuses } = await bench([...paths.map(read), DONE], {
      homeFiles: { ".reins/skills/a/SKILL.md": skill("a", "A"), ".agents/skills/b/notes.txt": "notes" },
    });
    await say();
    expect(statuses()).toEqual(["ok", "ok", "denied"]);
  });

  test.each([
    ["description: Plain", { name: "folder", description: "Plain", body: "Body" }],
    ["name: two words\ndescription: >\n  Folded\n  text", { name: "two-words", description: "Folded text" }],
    ["description: Use when: it rains", { description: "Use when: it rains" }],
  ])("is read from %j", (header, fields) => {
    expect(parseSkill(`---\n${header}\n---\nBody\n`, "folder", "path")).toMatchObject(fields);
  });
});
