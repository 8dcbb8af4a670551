import fc from "fast-check";
import { expect, test } from "vitest";
import { judge } from "../../src/policy/policy.ts";
import { readClaudeRestrictions } from "../../src/settings/claude-settings.ts";
import { context } from "../policy/context.ts";
import { tempFolder } from "../support/folder.ts";

const RUNS = { numRuns: 200 };
const textOf = (pieces) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 12, size: "max" }).map((all) => all.join(""));

function setUp() {
  const work = tempFolder();
  async function read(settings) {
    const warnings = [];
    const path = work.write("settings.json", JSON.stringify(settings));
    return { ...(await readClaudeRestrictions([{ path, root: work.root }], [work.root], warnings)), warnings };
  }
  return { work, read, deny: (...rules) => read({ permissions: { deny: rules } }) };
}

test("any JSON is read as settings without an error", async () => {
  const { read } = setUp();
  const json = fc.jsonValue({ maxDepth: 2 });
  const permissions = fc.oneof(json, fc.record({ deny: json }));
  const property = fc.asyncProperty(fc.oneof(json, fc.record({ permissions, hooks: json })), async (settings) => {
    const { warnings } = await read(settings);
    expect(warnings.filter(({ en }) => !en.includes("these deny rules"))).toEqual([]);
  });
  await fc.assert(property, RUNS);
});

test("a rule of any shape is obeyed or named, and never costs the next rule", async () => {
  const { work, deny } = setUp();
  const tool = fc.constantFrom("Bash", "Read", "Edit", "WebFetch", "mcp__a", "constructor", "*", "");
  const inside = textOf([..."a/.*?[]{}()!+@|,\\~:^$-'\" \n\0温", "**", "..", "domain:", "[:alpha:]"]);
  const property = fc.asyncProperty(tool, inside, async (name, specifier) => {
    const rules = await deny(`${name}(${specifier})`, "Read(last.txt)");
    const found = [rules.deny, rules.secret, rules.protect, rules.warnings].flat();
    expect(found.length).toBeGreaterThan(1);
    expect(rules.secret.at(-1).matches(work.path("last.txt"))).toBe(true);
    for (const glob of [...rules.secret, ...rules.protect]) glob.matches(work.path("a/温.txt"));
    judge({ kind: "command", line: "a 温" }, "run_command", context({ deny: rules.deny }));
    judge({ kind: "fetch", url: "https://a.invalid/" }, "web_fetch", context({ deny: rules.deny }));
  });
  await fc.assert(property, RUNS);
});

test("a Bash rule denies the command that it spells, however either is spaced", async () => {
  const { deny } = setUp();
  const words = fc.array(fc.constantFrom("push", "-f", "--to=a", "'a b'", '"c  d"', "./温", "$A", "a.*", "| sh"));
  const gap = fc.constantFrom(" ", "  ", "\t");
  const ending = fc.constantFrom("", ":*", " *");
  const property = fc.asyncProperty(words, gap, gap, ending, async (args, inRule, inLine, end) => {
    const rules = await deny(`Bash(${["ship", ...args].join(inRule)}${end})`);
    const line = ["ship", ...args, ...(end ? ["more"] : [])].join(inLine);
    const { action } = judge({ kind: "command", line }, "run_command", context({ deny: rules.deny, mode: "full" }));
    expect(action).toBe("deny");
  });
  await fc.assert(property, RUNS);
});

test("a Read rule covers the file that it spells, whatever characters its name has", async () => {
  const { work, deny } = setUp();
  const name = textOf([..."ab.-_ ()[]{},!+@#$^&|'\"温é"]).map((text) => `${text}z`.trim());
  const property = fc.asyncProperty(name, name, async (folder, file) => {
    const { secret } = await deny(`Read(./${folder}/${file})`);
    expect(secret[0].matches(work.path(`${folder}/${file}`))).toBe(true);
  });
  await fc.assert(property, RUNS);
});
