import { chmodSync, lstatSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { describeNetPaths } from "../../src/snapshots/describe.ts";
import { bench, WATCHING } from "./bench.ts";

// There are few names, so that changes often affect the same path. They are raw bytes, and the last is not UTF-8 if the
// disk allows that.
const NAMES = ["a", "b", "-c d\n", "\xe4\xbd\xa0", ...(process.platform === "linux" ? ["\xff\xfe"] : [])];
const path = fc.array(fc.constantFrom(...NAMES), { minLength: 1, maxLength: 3 }).map((names) => names.join("/"));
const change = fc.record({
  kind: fc.constantFrom("write", "write", "remove", "folder", "link", "mode", "move"),
  path,
  other: path,
  bytes: fc.oneof(fc.uint8Array({ maxLength: 20 }), fc.constantFrom("one\r\n", "two\r\n")),
  mode: fc.constantFrom(0o700, 0o755, 0o775),
});

function make(root, { kind, path, other, bytes, mode }) {
  const at = (name) => Buffer.from(`${root}/${name}`, "latin1");
  const stats = (name) => lstatSync(at(name), { throwIfNoEntry: false });
  const remove = (name) => rmSync(at(name), { recursive: true, force: true });
  const makeFolder = (name) => {
    if (name === ".") return;
    makeFolder(dirname(name));
    if (stats(name)?.isDirectory()) return;
    remove(name);
    mkdirSync(at(name));
  };
  makeFolder(kind === "folder" ? path : dirname(path));
  if (kind === "remove" || kind === "link" || (kind === "write" && !stats(path)?.isFile())) remove(path);
  if (kind === "write") writeFileSync(at(path), bytes);
  if (kind === "link") symlinkSync(Buffer.from(other, "latin1"), at(path));
  if (kind === "mode" && stats(path)?.isSymbolicLink() === false) chmodSync(at(path), mode);
  if (kind === "move" && stats(path) && !`${other}/`.startsWith(`${path}/`) && !path.startsWith(`${other}/`)) {
    makeFolder(dirname(other));
    remove(other);
    renameSync(at(path), at(other));
  }
}

const filesIn = (tree) =>
  Object.entries(tree)
    .filter(([, state]) => !state.startsWith("40"))
    .map(([path, state]) => [path.slice(1), state]);

/** Carries out the report of `changes` on the tree before them. That must give the tree after them, with no idle row. */
function expectTrueReport(changes, before, after) {
  const rows = describeNetPaths(changes);
  const files = new Map(filesIn(before));
  const wanted = new Map(filesIn(after));
  const exists = (tree, path) => tree[`/${path.replace(/\/$/, "")}`]?.startsWith("40") === path.endsWith("/");
  for (const { file, old, now } of rows) {
    const isTrue = (old === undefined || exists(before, old)) && (now === undefined || exists(after, now));
    const isIdle = file.change === "changed" && files.get(old) === wanted.get(now);
    expect({ file, isTrue, isIdle }).toEqual({ file, isTrue: true, isIdle: false });
    files.delete(old);
  }
  const folders = rows.filter(({ old }) => old?.endsWith("/")).sort((a, b) => b.old.length - a.old.length);
  const carried = [...files].map(([path, state]) => {
    const folder = folders.find(({ old }) => path.startsWith(old));
    return [folder ? folder.now + path.slice(folder.old.length) : path, state];
  });
  const written = rows.flatMap(({ now }) => (wanted.has(now) ? [[now, wanted.get(now)]] : []));
  expect([...carried, ...written].sort()).toEqual([...wanted].sort());
}

test("for any series of changes, undo restores the tree before them, and redo the tree after them", async () => {
  const changes = fc.array(change, { maxLength: 8 });
  const property = fc.asyncProperty(
    changes,
    fc.array(changes, { minLength: 1, maxLength: 4 }),
    async (start, steps) => {
      const { folder, recorder, step: nextStep, tree, undo, redo, warnings } = bench();
      for (const each of start) make(folder.root, each);
      const before = tree();
      for (const step of steps)
        await recorder.aroundCommand(nextStep(), async () => step.map((each) => make(folder.root, each)));
      await recorder.settled;
      const after = tree();
      const undone = undo();
      expect(tree()).toEqual(before);
      const redone = redo(undone);
      expect(tree()).toEqual(after);
      expect([...undone.kept, ...redone.kept, ...warnings]).toEqual([]);
      expectTrueReport(undone.changes, after, before);
      expectTrueReport(redone.changes, before, after);
    },
  );
  await fc.assert(property, { numRuns: 150 });
}, 180_000);

test.each(["off", "on"])(
  "a long series of small steps is undone and redone exactly, with watching %s",
  async (mode) => {
    const place = fc.constantFrom("a", "b", "c", "a/a", "a/b", "b/a", "a/a/a");
    const kind = fc.constantFrom("move", "move", "move", "move", "write", "remove");
    const small = fc.record({ kind, path: place, other: place, bytes: fc.string() });
    const property = fc.asyncProperty(fc.array(small, { minLength: 10, maxLength: 25 }), async (steps) => {
      const { folder, command, tree, undo, redo, recorded } = bench(
        { "a/a/a": "one", "a/b": "two", "b/a": "three" },
        { watchLimits: WATCHING[mode] },
      );
      const before = tree();
      for (const step of steps) await command(() => make(folder.root, step));
      const after = tree();
      const undone = undo();
      expect({ tree: tree(), kept: undone.kept }).toEqual({ tree: before, kept: [] });
      const { kept, changes } = redo(undone);
      expect({ tree: tree(), kept }).toEqual({ tree: after, kept: [] });
      expectTrueReport(recorded(), before, after);
      expectTrueReport(undone.changes, after, before);
      expectTrueReport(changes, before, after);
    });
    await fc.assert(property, { numRuns: Number(process.env.TEST_RUNS ?? 15) });
  },
);

test("a file that was renamed in two steps in a row gets its first name back", async () => {
  const { command, folder, undo } = bench({ first: "text" });
  await command("mv first second");
  await command("mv second third");
  expect({ kept: undo().kept, text: folder.text("first") }).toEqual({ kept: [], text: "text" });
});

test.each([
  ["a binary", "printf '\\0\\377\\1' > f", "printf '\\377\\0' > f"],
  ["line ends", "printf 'a\\r\\nb\\r\\n' > f; echo '* text eol=lf' > .gitattributes", "printf 'a\\nb\\n' > f"],
  ["a mode", "touch f; chmod 640 f", "chmod 755 f"],
  ["a read-only file", "echo a > f; chmod 444 f", "rm -f f; echo b > f; chmod 400 f"],
  ["a link's target", "ln -s nowhere l", "ln -sfn elsewhere l"],
  ["a file turned folder", "echo a > f", "rm f; mkdir -p f/g; echo b > f/g/h"],
  ["a folder turned link", "mkdir d e; echo a > d/f; echo b > e/f", "rm d/f; rmdir d; ln -s e d"],
  ["empty folders", "mkdir -m 700 old", "rmdir old; mkdir -p new/deep"],
  ["odd names", "echo x > .gitignore", "touch -- ' ' ... -rf '*' 'a\\b' '\"' $'a\\nb' 你好 __proto__"],
  ["files of a nested repository", "git init -q sub; echo a > sub/f", "echo b > sub/f; echo c > sub/g"],
  ["a new ignore file", "echo a > f.log", "echo '*.log' > .gitignore; echo b > f.log"],
])("%s: undo and redo are exact", async (_, setUp, line) => {
  const { sh, tree, command, undo, redo } = bench();
  sh(setUp);
  const before = tree();
  await command(line);
  const after = tree();
  const undone = undo();
  expect({ tree: tree(), kept: undone.kept }).toEqual({ tree: before, kept: [] });
  redo(undone);
  expect(tree()).toEqual(after);
});
