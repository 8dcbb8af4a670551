import { chmodSync, existsSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { structuredPatch } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { detectUnfinishedReply } from "../../src/core/unfinished.ts";
import { repairArguments } from "../../src/model/reply/repair.ts";
import { applyHunks } from "../../src/tools/patch/hunks.ts";
import { PatchError, parsePatch } from "../../src/tools/patch/parse.ts";
import { Toolbox } from "../../src/tools/toolbox.ts";
import { bench, plainRun } from "./bench.ts";

const patchOf = (...lines) => ["*** Begin Patch", ...lines, "*** End Patch"].join("\n");
const HUNK = "@@\n one\n-two\n+it's $TWO";
const PATCH = patchOf("*** Update File: a.txt", HUNK);
const applied = (before, ...lines) =>
  applyHunks(before, parsePatch(patchOf("*** Update File: a", ...lines))[0].hunks, "a");
const read = (folder, name) => readFileSync(folder.path(name), "utf8");

test.each([
  ["apply_patch", { input: PATCH.replace("a.txt", "d/a.txt") }],
  ["functions.apply_patch", { patch: PATCH, workdir: "d" }],
  ["apply_patch", { operation: { type: "update_file", path: "d/a.txt", diff: HUNK } }],
  ["apply_patch", JSON.parse(repairArguments([PATCH.replace("a.txt", "d/a.txt")], false).arguments)],
  ["run_command", { command: `apply_patch <<'EOF'\n${PATCH}\nEOF\n`, cwd: "d" }],
  ["run_command", { command: `cd d && applypatch << "PATCH"\n${PATCH}\nPATCH` }],
  ["bash", { command: `cd 'd'; cat <<'EOF' | apply_patch\n${PATCH}\nEOF` }],
  ["shell", { command: ["apply_patch", PATCH], workdir: "d" }],
  ["shell", { command: ["apply_patch", `<<'EOF'\n${PATCH}\nEOF\n`], workdir: "d" }],
  ["shell", { command: ["bash", "-lc", `apply_patch "${PATCH.replace("$", "\\$")}"`], workdir: "d" }],
])("%s %j applies the patch", async (name, args) => {
  const folder = bench({ "d/a.txt": "one\ntwo\n" });
  expect(await folder.use(name, args)).toMatchObject({ status: "ok" });
  expect(read(folder, "d/a.txt")).toBe("one\nit's $TWO\n");
});

test("a patch among other commands is refused whole, and one that is only written to a file is a command", async () => {
  const { use } = bench({ "a.txt": "one\ntwo\n" });
  const { text } = await use("run_command", { command: `apply_patch <<'EOF'\n${PATCH}\nEOF\nnpm test` });
  expect(text).toContain("call of its own");
  const command = `cat > howto <<'END'\napply_patch <<'EOF'\n${PATCH}\nEOF\nEND`;
  expect(new Toolbox().translate({ id: "1", name: "bash", arguments: JSON.stringify({ command }) }).name).toBe(
    "run_command",
  );
});

test.each([
  ["CRLF and a byte order mark", "\ufeffa\r\nb\r\n", ["-a", "+x", "+y"], "\ufeffx\r\ny\r\nb\r\n"],
  ["no last line end", "a\nb", [" b", "+c"], "a\nb\nc"],
  ["trailing blanks in the context", "a  \nb\n", [" a", "-b", "+c"], "a  \nc\n"],
  ["tabs in the file", "if a:\n\tb\n", [" if a:", "-    b", "+    c"], "if a:\n\tc\n"],
  ["a blank line without its space", "a\n\nb\n", [" a", "", "-b", "+c"], "a\n\nc\n"],
  ["an @@ line", "def f():\n x\ndef g():\n x\n", ["@@ def g", "- x", "+ y"], "def f():\n x\ndef g():\n y\n"],
  ["line numbers after @@", "a\n", ["@@ -1,1 +1,1 @@", "-a", "+b"], "b\n"],
  ["the end of the file", "x\nx\n", ["-x", "+y", "*** End of File"], "x\ny\n"],
  ["two equal hunks", "x\n-\nx\n", ["@@", "-x", "+y", "@@", "-x", "+z"], "y\n-\nz\n"],
  ["only new lines", "a\nb\n", ["@@ a", "+1", "@@", "+2"], "a\n1\nb\n2\n"],
])("a hunk applies with %s", (_, before, lines, after) => {
  expect(applied(before, ...lines)).toBe(after);
});

test.each([
  ["x\nx\n", ["-x", "+y"], "at line 1 and at line 2"],
  ["a\nb\n", ["@@", "-b", "@@", "-a"], "in the file's order"],
  ["a\n", ["-zzz"], "hunk 1 does not fit"],
  ["a\n", ["a", "+b"], "line 3 of the patch"],
])("in %j the hunk %j is refused", (before, lines, words) => {
  expect(() => applied(before, ...lines)).toThrow(words);
});

const MANY = patchOf(
  "*** Add File: new/b.txt",
  "+b",
  "*** Delete File: old.txt",
  "*** Update File: run.sh",
  "*** Move to: bin/run.sh",
  "-echo 1",
  "+echo 2",
  "*** Update File: a.txt",
  HUNK,
);
const FILES = { "a.txt": "one\ntwo\n", "old.txt": "old\n", "run.sh": "echo 1\n" };
const present = (folder) => ["new", "old.txt", "run.sh", "bin"].filter((name) => existsSync(folder.path(name)));

test("one patch adds, deletes, moves and edits, and a moved file keeps its mode", async () => {
  const folder = bench(FILES);
  chmodSync(folder.path("run.sh"), 0o755);
  await folder.use("apply_patch", { input: MANY });
  expect(present(folder)).toEqual(["new", "bin"]);
  expect(read(folder, "bin/run.sh")).toBe("echo 2\n");
  expect(statSync(folder.path("bin/run.sh")).mode & 0o777).toBe(0o755);
});

test("nothing is written if the last file does not fit, or changes after the preview", async () => {
  const folder = bench(FILES);
  const action = folder.prepare("apply_patch", { input: MANY });
  for (const part of action.parts) await part.preview();
  writeFileSync(folder.path("a.txt"), "mine\n");
  await expect(action.run(plainRun())).rejects.toThrow("changed while this call waited");
  expect((await folder.use("apply_patch", { input: MANY })).text).toContain("no file was changed");
  expect(present(folder)).toEqual(["old.txt", "run.sh"]);
});

test("a failed write reverts the earlier writes of the patch", async () => {
  const folder = bench(FILES);
  const input = patchOf("*** Update File: a.txt", HUNK, "*** Add File: new/x", "+x", "*** Add File: new/x/y", "+y");
  expect((await folder.use("apply_patch", { input })).text).toContain("No file was changed");
  expect({ a: read(folder, "a.txt"), present: present(folder) }).toEqual({
    a: FILES["a.txt"],
    present: ["old.txt", "run.sh"],
  });
});

test.each([
  [["*** Add File: a.txt", "+x"], "have not seen"],
  [["*** Delete File: a.txt", "*** Add File: a.txt", "+x"], "have not seen"],
  [["*** Update File: old.txt", "*** Move to: a.txt"], "already exists"],
  [["*** Delete File: link"], "symbolic link"],
  [["*** Update File: a.txt", HUNK, "*** Update File: link", HUNK], "twice"],
])("%j does not lose a.txt", async (lines, words) => {
  const folder = bench(FILES);
  symlinkSync("a.txt", folder.path("link"));
  expect((await folder.use("apply_patch", { input: patchOf(...lines) })).text).toContain(words);
  expect(read(folder, "a.txt")).toBe(FILES["a.txt"]);
});

test("Claude's insert and Gemini's empty old_string work", async () => {
  const folder = bench({ a: "1\r\n2" });
  await folder.use("str_replace_based_edit_tool", { command: "insert", path: "a", insert_line: 0, insert_text: "0\n" });
  await folder.use("str_replace_editor", { command: "insert", path: "a", insert_line: 3, new_str: "3" });
  await folder.use("replace", { file_path: "b", old_string: "", new_string: "new" });
  await folder.use("replace", { file_path: "b", old_string: "", new_string: "again" });
  expect({ a: read(folder, "a"), b: read(folder, "b") }).toEqual({ a: "0\r\n1\r\n2\r\n3", b: "new" });
});

test.each([
  [PATCH, true, "leak"],
  [`Here is the fix:\n\`\`\`\n${PATCH}\n\`\`\`\nDone.`, true, "leak"],
  [`The format looks like this:\n${PATCH}`, true, undefined],
  [PATCH, false, undefined],
])("a patch in the answer %j, where acting is %s, counts as %s", (text, mayAct, expected) => {
  expect(detectUnfinishedReply({ text, calls: [], usage: {} }, [{ name: "edit_file" }], mayAct)).toBe(expected);
});

const LINE = fc.constantFrom("a", "b", " a", "", "@@", "+x", "-", "*** End Patch", "*** Add File: x", "中文", "\tc");
const SEEDED = { seed: 29, numRuns: 2000 };

test("a correct patch gives the new text or is refused as ambiguous, and never gives another text", () => {
  const text = fc.array(LINE, { minLength: 1, maxLength: 25 }).map((lines) => `${lines.join("\n")}\n`);
  let fits = 0;
  const property = fc.property(
    text,
    text,
    fc.integer({ min: 1, max: 3 }),
    fc.boolean(),
    (before, after, context, crlf) => {
      fc.pre(before !== after);
      const { hunks } = structuredPatch("", "", before, after, "", "", { context });
      const styled = (each) => (crlf ? each.replaceAll("\n", "\r\n") : each);
      let result = "";
      try {
        result = applied(styled(before), ...hunks.flatMap(({ lines }) => ["@@", ...lines]));
      } catch (error) {
        expect(error.message).toMatch(/and at line/);
        return;
      }
      fits++;
      expect(result).toBe(styled(after));
    },
  );
  fc.assert(property, SEEDED);
  expect(fits).toBeGreaterThan(1500);
});

test("any text parses and applies, or gets an error of the parser's own", () => {
  const marker = fc.constantFrom(
    "*** Update File: a",
    "*** Delete File:",
    "*** Move to: b",
    "*** End of File",
    "@@ a",
    "-a",
    "+\r",
  );
  const property = fc.property(fc.array(fc.oneof(LINE, marker, fc.string())), (lines) => {
    try {
      for (const file of parsePatch(patchOf("*** Update File: a", ...lines)))
        applyHunks("a\n b\n", file.hunks ?? [], "a");
    } catch (error) {
      expect(error).toBeInstanceOf(PatchError);
    }
  });
  fc.assert(property, SEEDED);
});
