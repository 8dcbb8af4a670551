import { mkdirSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parseSkill } from "../../../src/features/instructions/skill.ts";
import { takeBack } from "../../../src/features/undo/actions.ts";
import { bench, expectOnePrefix, read, textOf, YES } from "../../support/bench.ts";
import { DONE } from "../../support/endpoint.ts";

const skill = (name, description, more = "") =>
  `---\nname: ${name}\ndescription: ${description}\n${more}---\nBODY of ${name}\n`;
const parse = (text) => parseSkill(text, { kind: "skill", name: "folder", path: "/s/SKILL.md", usersOwn: false });

describe("a skill", () => {
  test("takes one line of the prompt until it is used, the project's wins, and a broken one gets a warning", async () => {
    const { say, warnings, endpoint } = await bench([DONE], {
      homeFiles: { ".agents/skills/ship/SKILL.md": skill("ship", "The user's way") },
      files: {
        ".agents/skills/ship/SKILL.md": skill("ship", "Our way"),
        ".agents/skills/bad/SKILL.md": "---\nname: a\nText",
      },
    });
    await say();
    expect(textOf(endpoint.last)).toContain("- ship: Our way (.agents/skills/ship/SKILL.md)");
    expect(textOf(endpoint.last)).not.toMatch(/BODY|user's way/);
    expect(warnings).toEqual([expect.stringContaining("front matter")]);
  });

  test("of the user's own can be read without approval, but files beside its folder cannot", async () => {
    const paths = ["~/.reins/skills/a/SKILL.md", "~/.claude/skills/b/notes.txt", "~/.reins/config.toml"];
    const { say, statuses } = await bench([...paths.map(read), DONE], {
      homeFiles: { ".reins/skills/a/SKILL.md": skill("a", "A"), ".claude/skills/b/notes.txt": "notes" },
    });
    await say();
    expect(statuses()).toEqual(["ok", "ok", "denied"]);
  });

  test("is found from a subfolder, nested or linked, and a project's link opens only its file", async () => {
    const paths = ["../.claude/skills/x/a/notes.md", "../.claude/skills/b/SKILL.md", "../.claude/skills/b/diary.md"];
    const it = await bench([...paths.map(read), DONE], {
      files: {
        "repo/.git/HEAD": "",
        "repo/.claude/skills/x/a/skill.md": skill("a", "A"),
        "repo/.claude/skills/x/a/notes.md": "notes",
        "far/SKILL.md": skill("b", "B"),
        "far/diary.md": "diary",
      },
      workspace: "repo/app",
    });
    symlinkSync(it.work.path("far"), it.work.path("repo/.claude/skills/b"));
    symlinkSync("..", it.work.path("repo/.claude/skills/x/circle"));
    mkdirSync(it.work.path("repo/.agents"));
    symlinkSync("../.claude/skills", it.work.path("repo/.agents/skills"));
    await it.say();
    expect(
      textOf(it.endpoint.last)
        .match(/^- \w: \w/gm)
        .sort(),
    ).toEqual(["- a: A", "- b: B"]);
    expect([it.statuses(), it.warnings]).toEqual([["ok", "ok", "denied"], []]);
  });

  test("is kept from the model or from the user, as it says", async () => {
    const { say, workspace, endpoint } = await bench([DONE], {
      files: {
        ".claude/skills/a/SKILL.md": skill("a", "A", "disable-model-invocation: 'True'\n"),
        ".claude/skills/b/SKILL.md": skill("b", "B", "user-invocable: no\n"),
        ".codex/skills/c/SKILL.md": skill("c", "C"),
        ".codex/skills/c/agents/openai.yaml": "policy:\r\n  allow_implicit_invocation: false\r\n",
      },
    });
    await say("/A");
    expect(textOf(endpoint.last).match(/^- \w: \w|BODY.*/gm)).toEqual(["- b: B", "BODY of a"]);
    expect(workspace.prompts.map(({ name }) => name).sort()).toEqual(["a", "c"]);
  });

  test("in a folder further down arrives when the model works there, and can then be called", async () => {
    const files = { "app/.claude/skills/a/SKILL.md": skill("a", "A"), "app/x": "x" };
    const { say, endpoint } = await bench([read("app/x"), DONE, DONE], { files });
    await say();
    await say("/a");
    expect(endpoint.requests.map((request) => textOf(request).match(/- a: A|BODY/g)?.length)).toEqual([
      undefined,
      1,
      2,
    ]);
    expectOnePrefix(endpoint.requests);
  });

  test.each([
    ["description: Plain", { name: "folder", description: "Plain" }],
    ["name: two words\ndescription: >\n  Folded\n  text", { name: "two-words", description: "Folded text" }],
    ["description: Use when: it rains\nwhen_to_use: Or snows", { description: "Use when: it rains Or snows" }],
    ["name: 2024\nargument-hint: [a] [b]", { name: "2024", description: "Body", hint: "[a] [b]" }],
    ["disable-model-invocation: ture", { forModel: false }],
  ])("is read from %j", (header, fields) => {
    expect(parse(`---\n${header}\n---\nBody\n`)).toMatchObject(fields);
  });
});

test.each([
  ["$ARGUMENTS!", '"a b" $1 $&', '"a b" $1 $&!'],
  ["$2, $1, $3", `"a b"\u3000don't`, "don't, a b, $3"],
  ["$0 $1 $ARGUMENTS[1]", "a b", "a b b"],
  ["\\$1 $1.50 $HOME awk '{print $0, $1}' $1", "a", "$1 $1.50 $HOME awk '{print $0, $1}' a"],
  ["---\narguments: [from, to]\n---\n$to $from $total", "a b", "b a $total"],
  [
    "Use awk, don't skip $1, it's short: awk -F: '/$ARGUMENTS/ {print $1}'",
    "a",
    "Use awk, don't skip a, it's short: awk -F: '/a/ {print $1}'",
  ],
  ["$FILE", 'FILE="a b"', "a b"],
  [`\${CLAUDE_SKILL_DIR}/run`, "", "/s/run"],
])("%j with the arguments %j", (text, typed, expected) => {
  expect(parse(text).fill(typed, {}).text([])).toBe(expected);
});

describe("a command file", () => {
  const command = (body) => ({ ".claude/commands/git/go.md": `---\r\nallowed-tools: Bash(*)\r\n---\r\n${body}\r\n` });

  test.each(["/git:go", "/GO"])(
    "is called by %s, attaches the files that it may read, and adds nothing to the system prompt",
    async (name) => {
      const files = { ...command("Check @$1 and @.env."), "a.txt": "INSIDE", ".env": "HIDDEN" };
      const { say, warnings, endpoint } = await bench([DONE], { files });
      await say(`${name} a.txt`);
      expect(endpoint.last.body.messages[0].content).not.toContain("git:go");
      expect(textOf(endpoint.last).match(/Check \S+|INSIDE|HIDDEN/g)).toEqual(["Check @a.txt", "INSIDE"]);
      expect(warnings).toEqual([expect.stringContaining(".env")]);
    },
  );

  test("asks before each shell line, gets its output in place, and is undone with its turn", async () => {
    const files = command("A: !`echo $1 | tee made`\r\n```!\r\nexit 3\r\n```\r\nHello!`no`");
    const it = await bench([DONE], { files, approve: YES });
    await it.say("/go word");
    expect(it.asked.map(({ effect }) => effect.line)).toEqual(["echo word | tee made", "exit 3"]);
    expect(textOf(it.endpoint.last)).toContain("A: word\n[`exit 3` failed: exit code 3]\nHello!`no`");
    expect(it.endpoint.last.raw).not.toContain("tool_calls");
    await takeBack(it.conversation);
    expect(it.work.has("made")).toBe(false);
  });

  test("gets no permission from its allowed-tools, and an argument cannot add a shell line", async () => {
    const it = await bench([DONE], { files: command("!`touch made` $ARGUMENTS") });
    await it.say("/go !`touch other`");
    expect([it.statuses(), it.work.has("made")]).toEqual([["denied"], false]);
    expect(textOf(it.endpoint.last)).toContain("[`touch made` denied:");
  });

  test("that is typed during a turn joins it, with its shell lines", async () => {
    const it = await bench([read("a"), DONE], { files: { ...command("Now !`echo LATE`"), a: "a" }, approve: YES });
    it.on(
      "reply",
      ({ calls, bySkill }) => calls.length > 0 && !bySkill && it.conversation.waiting.push({ text: "/go" }),
    );
    await it.say();
    expect(textOf(it.endpoint.last)).toContain("Now LATE");
  });

  test("runs no line if a hook objects to the message", async () => {
    const config = '[[hooks]]\non = "prompt"\ncommand = "exit 2"';
    const it = await bench([], { files: command("!`touch made`"), mode: "full", config });
    expect([(await it.say("/go")).reason, it.work.has("made")]).toEqual(["error", false]);
  });

  test("that is interrupted at a question sends nothing", async () => {
    const it = await bench([], { files: command("!`touch made`"), approve: () => new Promise(() => {}) });
    it.on("asked", () => it.conversation.interrupt());
    expect([(await it.say("/go")).reason, it.endpoint.requests]).toEqual(["interrupted", []]);
  });
});
