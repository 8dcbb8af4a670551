import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { commentOn, listChanges } from "../../../src/features/changes/actions.ts";
import { patchFor } from "../../../src/features/changes/patch.ts";
import { texts } from "../../../src/features/changes/texts.ts";
import { originOf } from "../../../src/features/changes/why.ts";
import { explainOrigin } from "../../../src/features/changes/why-view.ts";
import { putBack, takeBack } from "../../../src/features/undo/actions.ts";
import { hunksOf, withoutHunk } from "../../../src/system/diff/hunks.ts";
import { rewindPoint } from "../../../src/views/rows.ts";
import { Trace } from "../../../src/views/trace.ts";
import { bench, cast, delegate, reviewed, textOf, together, write } from "../../support/bench.ts";
import { call, DONE, shell } from "../../support/endpoint.ts";

const FULL = { mode: "full" };
const GIT = "git -c user.name=a -c user.email=a@example.com";
const LONG = Array.from({ length: 40 }, (_, i) => `line ${i + 1}\r\n`).join("");
const edit = (old_text, new_text, path = "a.txt") => call("edit_file", { path, old_text, new_text });
const sh = (work, line, input = undefined) =>
  execFileSync("sh", ["-c", line], { cwd: work.root, input, encoding: "utf8" });

test("reverting every hunk gives the original bytes", () => {
  const bytes = fc
    .array(fc.constantFrom("a\n", "b\r\n", "\n", "c", "\xe4\n"), { maxLength: 40, size: "max" })
    .map((lines) => Buffer.from(lines.join(""), "latin1"));
  const law = (before, after) => expect(hunksOf(before, after).reduceRight(withoutHunk, after)).toEqual(before);
  fc.assert(
    fc.property(bytes, bytes, (a, b) => void law(a, b)),
    { seed: 20, numRuns: 300 },
  );
});

test("a hunk is reverted byte for byte, put back, told to the model and undone with the turn", async () => {
  const script = [shell("sed -i 's/line 3\\b/THREE/; s/line 35/LATE/' a.txt"), DONE, DONE];
  const { say, conversation, work, endpoint } = await bench(script, { ...FULL, files: { "a.txt": LONG } });
  await say();
  const hunks = async () => (await listChanges(conversation, "all")).files[0].compare().hunks;
  expect((await hunks()).map(({ line }) => line)).toEqual([3, 35]);
  const putBack = await (await hunks())[1].revert();
  await putBack();
  await (await hunks())[0].revert();
  expect([work.text("a.txt"), (await hunks()).length]).toEqual([LONG.replace("line 35", "LATE"), 1]);
  commentOn(conversation, { path: "a.txt", line: 35, diff: "", comment: "Why so late?" });
  await say("Go on.");
  expect(textOf(endpoint.last)).toMatch(
    /put back.*reverted this change to a.txt.*\+THREE.*a.txt:35: Why so late\?.*Go on/s,
  );
  await takeBack(conversation, { from: conversation.turns()[0].seq });
  expect(work.text("a.txt")).toBe(LONG);
});

test("the user's own edits stay out of the review, and a file saved meanwhile is left alone", async () => {
  const script = [edit("line 3\r\nline 4", "THREE"), DONE, together(write("new.txt", "x"), shell("rm old.bin")), DONE];
  const { say, conversation, work } = await bench(script, {
    ...FULL,
    files: { "a.txt": LONG, "old.bin": Buffer.from([0, 1]) },
  });
  await say();
  await say();
  work.write("a.txt", work.text("a.txt").replace("line 30", "mine"));
  expect((await listChanges(conversation, "turn")).files.map(({ path }) => path)).toEqual(["new.txt", "old.bin"]);
  const [a, ...others] = (await listChanges(conversation, "all")).files.map((file) => file.compare().hunks);
  expect(a.map(({ diff }) => diff.includes("mine"))).toEqual([false]);
  work.write("a.txt", "saved meanwhile");
  await expect(a[0].revert()).rejects.toThrow("just changed");
  for (const [hunk] of others) await hunk.revert();
  expect([work.text("a.txt"), work.has("new.txt"), [...work.bytes("old.bin")]]).toEqual([
    "saved meanwhile",
    false,
    [0, 1],
  ]);
});

test.each([
  "printf 'one\\r\\n2' > crlf.txt; printf 'a\\n' > 'with space'; echo 新 > '新 \"文件\".txt'; : > empty",
  "chmod +x crlf.txt; printf '\\0\\1\\377' >> bin; head -c 3000 /dev/urandom > random; printf '\\326\\320\\n' > gbk",
  "rm bin crlf.txt dir/a; ln -s dir/b crlf.txt; ln -s nowhere link",
  "mv dir moved; echo more >> moved/a; mv bin bin2",
  "mv dir/a dir/b; mv crlf.txt dir/a",
])("git applies the patch of `%s` both ways, from a subfolder", async (line) => {
  const files = {
    "sub/crlf.txt": "one\r\ntwo",
    "sub/bin": Buffer.from([0, 9]),
    "sub/dir/a": "a\n",
    "sub/dir/b": "b\n",
  };
  const { say, conversation, work, workspace } = await bench([shell(line), DONE], { ...FULL, files, workspace: "sub" });
  sh(work, `git init -q && git add -A && ${GIT} commit -qm first`);
  await say();
  const tree = () => sh(work, "git add -A && git write-tree");
  const after = tree();
  const { bytes, isWhole } = patchFor(conversation.read(), workspace.settings, () => {});
  sh(work, "cd sub && git apply --whitespace=nowarn --reverse", bytes);
  expect([isWhole, tree()]).toEqual([true, sh(work, "git rev-parse HEAD^{tree}")]);
  sh(work, "git apply --whitespace=nowarn", bytes);
  expect(tree()).toBe(after);
});

test("git applies a binary patch in a SHA-256 repository", async () => {
  const files = { bin: Buffer.from([0, 9]) };
  const { say, conversation, work, workspace } = await bench([shell("printf x >> bin"), DONE], { ...FULL, files });
  sh(work, "git init -q --object-format=sha256");
  await say();
  sh(work, "git apply --reverse", patchFor(conversation.read(), workspace.settings, () => {}).bytes);
  expect(work.bytes("bin")).toEqual(files.bin);
});

test("why follows a line across conversations, moves, renames and an undone turn", async () => {
  const script = cast({
    FIRST: [{ text: "Capitals read better.", ...edit("one", "ONE") }, DONE],
    SECOND: [delegate("WORK", "work"), DONE],
    WORK: [shell("sed -i s/two/TWO/ a.txt && mkdir d"), shell("mv a.txt d/b.txt"), DONE],
    THIRD: [edit("ONE", "uno", "d/b.txt"), DONE],
  });
  const it = await bench(script, { ...FULL, files: { "a.txt": "one\ntwo\nthree\n" } });
  await it.say("FIRST");
  it.open({});
  await it.say("SECOND");
  const third = it.open({});
  await it.say("THIRD");
  await takeBack(third);
  it.work.write("d/b.txt", "mine\r\nTWO\r\nthree\r\nONE\r\n");
  const why = (line) => explainOrigin(originOf(it.work.path("d/b.txt"), line, it.workspace.settings), "en");
  expect(why(1)).toContain("you or another program");
  expect(why(2)).toMatch(/Request: SECOND\nSubagent: #1 work: WORK\nStep: 1 · run_command sed/);
  expect(why(3)).toContain("was there before");
  expect(why(4)).toMatch(
    new RegExp(`Request: FIRST\\nStep: 1 · edit_file.*Capitals read better.*${it.conversation.id}`, "s"),
  );
  expect(() => why(5)).toThrow("has 4 lines");
  rmSync(join(it.workspace.settings.store, "snapshots/records"), { recursive: true });
  expect(why(4)).toContain("because the snapshots no longer exist");
});

test.each([
  ["a later step", (rows) => rows.find((row) => row.target === "c"), ["a", "b"], /Created b[\s\S]*Otherwise/],
  [
    "a call within a reply",
    (rows) => rows.find((row) => row.target === "b"),
    ["a"],
    /went back to before this call[\s\S]*Otherwise/,
  ],
])("rewinding to just before %s keeps the earlier steps, which can still be undone", async (_, find, kept, history) => {
  const script = [together(shell("touch a"), write("b", "x")), write("c", "x"), DONE, DONE];
  const { say, conversation, work, endpoint } = await bench(script, FULL);
  await say();
  const { rows } = Trace.of(conversation.read());
  const from = rewindPoint(find(rows), rows);
  expect(await takeBack(conversation, { from })).toMatchObject({ midTurn: true, left: [] });
  expect(["a", "b", "c"].filter(work.has)).toEqual(kept);
  await expect(takeBack(conversation, { from })).rejects.toThrow("already");
  await putBack(conversation);
  expect(["a", "b", "c"].every(work.has)).toBe(true);
  await takeBack(conversation, { from });
  expect((await say("Otherwise")).reason).toBe("done");
  expect(textOf(endpoint.last)).toMatch(history);
  expect(textOf(endpoint.last)).not.toContain("Created c");
  await takeBack(conversation, { from: conversation.turns()[0].seq });
  expect(["a", "b", "c"].filter(work.has)).toEqual([]);
});

test("the user's edit of the next line is left out of the diff, and one of the same line is flagged", async () => {
  const script = [shell("sed -i s/b/MODEL/ a.txt"), DONE];
  const { say, conversation, work } = await bench(script, { ...FULL, files: { "a.txt": "a\nb\nc\n" } });
  await say();
  work.write("a.txt", "USER\nMODEL\nc\n");
  expect((await reviewed(conversation)).diff.match(/^[+-]\w+/gm)).toEqual(["-b", "+MODEL"]);
  work.write("a.txt", "a\nMODEL and USER\nc\n");
  expect((await reviewed(conversation)).files).toMatchObject([{ notes: [texts.mixed] }]);
});

test("a patch leaves out and names a secret file, unless the repository has it already", async () => {
  const script = [shell("echo TOKEN=local >> .env; echo save-exact=true >> .npmrc"), DONE];
  const { say, conversation, work, workspace } = await bench(script, { ...FULL, files: { ".npmrc": "" } });
  sh(work, `git init -q; git add -A; ${GIT} commit -qm first`);
  await say();
  const { bytes, notes } = patchFor(conversation.read(), workspace.settings, () => {});
  expect(bytes.toString().match(/^\+\w.*/gm)).toEqual(["+save-exact=true"]);
  expect(notes).toEqual([texts.secretsLeftOut(".env"), texts.holdsSecrets(".npmrc")]);
});
