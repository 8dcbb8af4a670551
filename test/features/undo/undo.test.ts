import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { putBack, takeBack } from "../../../src/features/undo/actions.ts";
import { needsPreview, undoLines } from "../../../src/features/undo/report.ts";
import { cardFor, cardText } from "../../../src/views/card.ts";
import { bench, expectOnePrefix, reviewed, textOf, together, write, YES } from "../../support/bench.ts";
import { call, DONE, shell } from "../../support/endpoint.ts";
import { sandboxStarts } from "../../support/sandbox.ts";

/** The first turn rewrites `a`; the second rewrites it again, and makes `b` with a command. */
async function twoTurns(options = {}) {
  const script = [
    call("read_file", { path: "a" }),
    write("a", "one\n"),
    DONE,
    together(write("a", "two\n"), shell("echo made > b")),
    DONE,
  ];
  const it = await bench((_, n) => script[n] ?? DONE, { files: { a: "zero\n" }, mode: "full", ...options });
  await it.say("First.");
  await it.say("Second.");
  const heard = async () => {
    await it.say("Next.");
    return textOf(it.endpoint.last);
  };
  return { ...it, heard, state: () => [it.work.text("a"), it.work.has("b")] };
}

test("undo restores what it previewed, and takes the turn out of the history", async () => {
  const { conversation, state, heard } = await twoTurns();
  const { diff, ...preview } = await takeBack(conversation, { dryRun: true });
  expect(diff).toContain("-two\n+one");
  expect(preview).toMatchObject({
    message: "Second.",
    files: [
      { path: "a", byCommand: false },
      { path: "b", byCommand: true },
    ],
  });
  expect(state()).toEqual(["two\n", true]);
  expect(await takeBack(conversation)).toEqual(preview);
  expect(state()).toEqual(["one\n", false]);
  expect((await heard()).match(/First\.|Second\.|ran undo/g)).toEqual(["First."]);
});

test("redo, also in a later run, brings back the files and the very same history", async () => {
  const { conversation, state, start, endpoint } = await twoTurns();
  await takeBack(conversation);
  await takeBack(conversation);
  await expect(takeBack(conversation)).rejects.toThrow("no turn to undo");
  await conversation.close();
  const later = await start({ mode: "full", open: { newest: true } });
  expect([(await putBack(later.conversation)).message, state()]).toEqual(["First.", ["one\n", false]]);
  expect([(await putBack(later.conversation)).message, state()]).toEqual(["Second.", ["two\n", true]]);
  await expect(putBack(later.conversation)).rejects.toThrow("nothing to redo");
  await later.say();
  expectOnePrefix(endpoint.requests);
});

test("rewind takes back several turns in one step", async () => {
  const { conversation, state } = await twoTurns();
  await takeBack(conversation, { from: conversation.turns()[0].seq });
  expect([conversation.turns(), state()]).toEqual([[], ["zero\n", false]]);
  await putBack(conversation);
  expect([conversation.turns().length, state()]).toEqual([2, ["two\n", true]]);
});

test("after later messages, redo merges the files back once and tells the model", async () => {
  const script = [shell("sed -i s/1/first/ a"), DONE, shell("sed -i s/5/second/ a"), DONE];
  const it = await bench((_, n) => script[n] ?? DONE, { files: { a: "1\n2\n3\n4\n5\n" }, mode: "full" });
  await it.say("First.");
  await takeBack(it.conversation);
  await it.say("Second.");
  expect(await putBack(it.conversation)).toMatchObject({ late: true, message: "First.", left: [] });
  expect(it.work.text("a")).toBe("first\n2\n3\n4\nsecond\n");
  await expect(putBack(it.conversation)).rejects.toThrow("nothing to redo");
  await takeBack(it.conversation);
  expect(it.work.text("a")).toBe("first\n2\n3\n4\n5\n");
  await it.say("Third.");
  expect(textOf(it.endpoint.last)).toContain("these files are back: a");
  expect(textOf(it.endpoint.last)).not.toMatch(/First\.|Second\./);
});

test("a version that redo cannot merge is saved and named", async () => {
  const { conversation, work, heard } = await twoTurns();
  await takeBack(conversation);
  await heard();
  work.write("a", "mine\n");
  const report = await putBack(conversation);
  expect([work.text("a"), readFileSync(report.left[0].savedAs, "utf8")]).toEqual(["mine\n", "two\n"]);
  expect(undoLines(report, "en").join()).toContain(report.left[0].savedAs);
});

test("outside the sandbox, a rule does not cover a command that names a file with no copy", async () => {
  const files = { "big.dump": Buffer.alloc(3e6) };
  const config = '[undo]\nmax_size_mb = 16\n[permissions]\nallow = ["truncate", "wc"]';
  const script = [shell("truncate -s 0 other"), shell("wc -c big.dump"), shell("truncate -s 0 big.dump"), DONE];
  const { say, statuses, all, work } = await bench(script, { files, config });
  await say();
  expect(statuses()).toEqual(["ok", "ok", "denied"]);
  expect([all("decision").at(-1).reason, work.bytes("big.dump").length]).toEqual(["noUndo", 3e6]);
});

test("outside the sandbox, the first script that could overwrite a file with no copy asks, if someone can answer", async () => {
  const config = '[undo]\nmax_size_mb = 16\n[permissions]\nallow = ["sh", "ls"]';
  const options = { files: { "big.dump": Buffer.alloc(3e6), job: "" }, config, approve: YES };
  const { say, asked } = await bench([shell("ls"), shell("sh job"), shell("sh job again"), DONE], options);
  await say();
  expect(asked).toMatchObject([{ effect: { line: "sh job" }, gaps: { skipped: ["big.dump"] } }]);
});

test.runIf(sandboxStarts)(
  "in the sandbox, only a folder that the conversation created is deleted without approval",
  async () => {
    const asking = ["rm -rf src", "rm -rf dist src", "rm -rf dist/link/", "rm -rf dist/$X", "ls | xargs rm -rf dist"];
    const lines = ["mkdir -p dist/a; ln -s ../src dist/link", "rm -r dist/a", ...asking, "rm -rf dist"];
    const { say, statuses, work } = await bench([...lines.map((line) => shell(line)), DONE], {
      files: { "src/a": "1" },
      mode: "auto",
    });
    await say();
    expect(statuses()).toEqual(["ok", "ok", ...asking.map(() => "denied"), "ok"]);
    expect({ dist: work.has("dist"), src: work.has("src/a") }).toEqual({ dist: false, src: true });
  },
);

test("where commands cannot be undone, the first one asks even if a rule allows it, and one yes is enough", async () => {
  const options = { config: '[permissions]\nallow = ["touch", "ls"]', approve: YES };
  const { say, asked, statuses, work } = await bench([shell("ls"), shell("touch a"), shell("touch b"), DONE], options);
  vi.stubEnv("HOME", work.root);
  await say();
  expect(asked.map(({ effect, verdict }) => `${effect.line}: ${verdict.reason}`)).toEqual(["touch a: noUndo"]);
  expect(statuses()).toEqual(["ok", "ok", "ok"]);
});

test.each([
  ["undo", false],
  ["redo", true],
])("%s leaves the user's own edit, and the model is told", async (name, hasB) => {
  const { conversation, work, state, heard } = await twoTurns();
  if (name === "redo") await takeBack(conversation);
  work.write("a", "mine\n");
  expect((await (name === "undo" ? takeBack : putBack)(conversation)).left).toMatchObject([
    { path: "a", why: "changedSince" },
  ]);
  expect(state()).toEqual(["mine\n", hasB]);
  expect(await heard()).toMatch(new RegExp(`ran ${name}.*: a\n`));
});

test("undo reaches back past a compaction", async () => {
  const { conversation, heard } = await twoTurns({ config: "[context]\nkeep_recent_messages = 0" });
  await conversation.compact();
  await takeBack(conversation);
  expect((await heard()).match(/First\.|Second\.|were dropped/g)).toEqual(["First."]);
});

test("undo takes back the plan, and the steering, of its turn", async () => {
  const { conversation, say } = await bench([
    call("update_plan", { steps: [{ title: "Look", status: "todo" }] }),
    DONE,
  ]);
  conversation.waiting.push({ text: "And this." });
  await say("Plan it.");
  expect((await takeBack(conversation)).message).toBe("Plan it.\nAnd this.");
  expect(conversation.history).toMatchObject({ plan: [], entries: [] });
});

test("a damaged store changes neither the files nor the history", async () => {
  const { conversation, workspace, state } = await twoTurns();
  rmSync(join(workspace.settings.store, "snapshots"), { recursive: true });
  await expect(takeBack(conversation)).rejects.toThrow("nothing was changed");
  expect([conversation.turns().length, state()]).toEqual([2, ["two\n", true]]);
});

test("the conversation's diff is the net change of the turns that were not undone", async () => {
  const { conversation } = await twoTurns();
  expect((await reviewed(conversation)).diff.match(/^[+-]\w+/gm)).toEqual(["-zero", "+two", "+made"]);
  await takeBack(conversation);
  expect((await reviewed(conversation)).diff.match(/^[+-]\w+/gm)).toEqual(["-zero", "+one"]);
});

test("only the files: the turn stays in the history, the model is told, and redo and a whole undo still work", async () => {
  const { conversation, state, heard } = await twoTurns();
  await takeBack(conversation, { only: "files" });
  expect([conversation.turns().length, state()]).toEqual([2, ["one\n", false]]);
  expect([(await putBack(conversation)).message, state()]).toEqual(["Second.", ["two\n", true]]);
  await takeBack(conversation, { only: "files" });
  expect(await heard()).toMatch(/Second\..*Only its files went back.*: a, b/s);
  expect((await takeBack(conversation, { from: conversation.turns()[0].seq })).left).toEqual([]);
  expect(state()).toEqual(["zero\n", false]);
});

test("only the conversation: the files stay, and the model is told which", async () => {
  const { conversation, state, heard } = await twoTurns();
  await takeBack(conversation, { only: "conversation" });
  expect(state()).toEqual(["two\n", true]);
  expect((await heard()).match(/First\.|Second\.|them: a, b/g)).toEqual(["First.", "them: a, b"]);
});

test("files without a backup are named on the card, in a notice before the command runs, and in its result", async () => {
  const options = { files: { "big.dump": Buffer.alloc(3e6) }, config: "[undo]\nmax_size_mb = 16", approve: YES };
  const { say, asked, events, endpoint } = await bench([shell("echo 1"), shell("echo 2"), DONE], options);
  await say();
  expect(asked.map((request) => cardText(cardFor(request, "/", "en")))).toEqual(
    Array(2).fill(expect.stringContaining("no copy of big.dump")),
  );
  expect(events.map(({ type }) => type).join()).toContain("decision,notice,result");
  expect(endpoint.results).toEqual([expect.stringContaining("no copy of big.dump"), "2"]);
});

test("a user's edit between two turns is left out of the diff, and a rewind keeps it", async () => {
  const script = [shell("echo one >> a"), DONE, shell("echo two >> a"), DONE];
  const { conversation, say, work } = await bench(script, { files: { a: "" }, mode: "full" });
  await say();
  work.write("a", "one\nmine\n");
  await say();
  const { files, diff } = await reviewed(conversation);
  expect([files, diff.match(/^\+\w+/gm)]).toMatchObject([[{ notes: [] }], ["+one", "+two"]]);
  const lines = undoLines(await takeBack(conversation, { from: conversation.turns()[0].seq }), "en");
  expect([work.text("a"), lines[0]]).toEqual(["mine\n", 'Undid "Go.": 1 file restored.']);
});

test("what changed during any command may be the user's, and is previewed as such", async () => {
  const it = await bench(
    [call("edit_file", { path: "a", old_text: "1", new_text: "2" }), shell("echo quick > b"), DONE],
    {
      files: { a: "1", b: "1" },
      mode: "full",
    },
  );
  await it.say("Go.");
  const preview = await takeBack(it.conversation, { dryRun: true });
  expect(undoLines(preview, "en").slice(1)).toEqual([
    "  restore  a",
    "  restore  b *",
    "* changed by a command, or saved while it ran",
  ]);
  expect(needsPreview(preview)).toBe(true);
});

test("a script that removes more git objects than can be kept open is undone, even as the first command", async () => {
  const objects = Array.from({ length: 4200 }, (_, i) => [`.git/objects/ab/${i}`, `${i}`]);
  const files = { ...Object.fromEntries(objects), "clean.sh": "rm -rf .git\n" };
  const it = await bench([shell("sh clean.sh"), DONE], { files, mode: "full" });
  await it.say();
  expect(it.work.has(".git")).toBe(false);
  expect((await takeBack(it.conversation, {})).left).toEqual([]);
  expect(objects.filter(([name]) => !it.work.has(name))).toEqual([]);
}, 120_000);
