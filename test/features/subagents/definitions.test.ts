import { expect, test } from "vitest";
import { readLooseJson } from "../../../src/settings/server-file.ts";
import { meansTool } from "../../../src/tools/foreign-names.ts";
import { bench, delegate, read } from "../../support/bench.ts";
import { DONE } from "../../support/endpoint.ts";
import { tempFolder } from "../../support/folder.ts";

const agentWith = (header) => ({ ".claude/agents/helper.md": `---\n${header}\n---\nHelp.\n` });
const toolsOf = ({ body }) => (body.tools ?? []).map((tool) => tool.function.name);

test.each(["permissionMode: plan", "readonly: true", "tools:\n  write: false"])(
  "%j takes write_file away",
  async (header) => {
    const it = await bench([delegate("Look", "helper"), DONE, DONE], { files: agentWith(header) });
    await it.say();
    expect(toolsOf(it.endpoint.requests[1])).toContain("read_file");
    expect(toolsOf(it.endpoint.requests[1])).not.toContain("write_file");
    expect(it.warnings).toEqual([]);
  },
);

test("maxTurns limits the steps, and each field that has no effect is named", async () => {
  const files = agentWith("maxTurns: 1\npermissionMode: bypassPermissions\nmcpServers: [a]\nhooks: {}");
  const it = await bench([delegate("Look", "helper"), read("a"), DONE, DONE], { files });
  await it.say();
  expect(toolsOf(it.endpoint.requests[2])).toEqual([]);
  expect(it.warnings).toEqual([expect.stringMatching(/helper\.md.*permissionMode, mcpServers, hooks$/)]);
});

test.each([
  ["mcp__git", true],
  ["mcp__git__*", true],
  ["mcp__git__get_*", true],
  ["mcp__gi", false],
  ["mcp__git__set_*", false],
])("whether %s names mcp__git__get_log is %s", (typed, expected) => {
  expect(meansTool(typed, "mcp__git__get_log")).toBe(expected);
});

test("137 subagents are all named in under 4 KB, and the model can ask for their descriptions", async () => {
  const names = Array.from({ length: 137 }, (_, n) => `specialist-number-${n}`);
  const files = Object.fromEntries(
    names.map((name) => [`.claude/agents/${name}.md`, `---\ndescription: ${"Word ".repeat(30)}\n---\nI am ${name}.`]),
  );
  const it = await bench([delegate("List", "?"), delegate("Look", names[0]), DONE, DONE], { files });
  await it.say();
  const tool = JSON.stringify(it.endpoint.requests[0].body.tools.find((each) => each.function.name === "delegate"));
  expect(tool.match(/specialist-number-\d+/g)).toHaveLength(137);
  expect(tool.length).toBeLessThan(4000);
  expect(it.endpoint.results[0]).toContain("specialist-number-136: Word");
  expect(it.endpoint.requests[2].raw).toContain("I am specialist-number-0.");
});

test.each([
  [".claude/agents/deep.md", "- ".repeat(10_000)],
  [".agents/skills/deep/SKILL.md", ` ${'["]", '.repeat(10_000)}`],
  [".claude/rules/deep.md", ` ${"{a: ".repeat(10_000)}`],
])("%s is refused by name if its front matter is nested deeply", async (path, nested) => {
  const it = await bench([DONE], { files: { [path]: `---\ndescription:\n${nested}x\n---\nText.\n` } });
  expect((await it.say()).reason).toBe("done");
  expect(it.warnings).toEqual([expect.stringMatching(/deep.*\.md.*100 levels/)]);
});

test("JSON settings that are nested deeply are refused by name, and brackets in strings do not count", () => {
  const folder = tempFolder({ "deep.json": "[".repeat(50_000), "flat.json": `{"a": "${"[".repeat(500)}"} // [[` });
  expect(() => readLooseJson(folder.path("deep.json"))).toThrow(/deep\.json is nested/);
  expect(readLooseJson(folder.path("flat.json"))).toHaveProperty("a");
});
