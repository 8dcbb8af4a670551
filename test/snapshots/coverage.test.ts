import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { bench, gitStateOf, keepOpen, REPOSITORY } from "./bench.ts";

const BIG = "the only copy\n".repeat(160_000);

/** Enough clean files that Reins asks git about them, and that the last ones do not fit in the store. */
async function largeRepository(options = "") {
  const filler = Object.fromEntries(Array.from({ length: 2100 }, (_, i) => [`a/${i}`, "same\n"]));
  const names = ["clean", "modified", "assumed", "filtered"];
  const own = Object.fromEntries(names.map((name) => [`z/${name}`, `${name}\n`]));
  const attributes = "crlf text eol=crlf\nfiltered filter=upper\n";
  const it = bench({ ...filler, ...own, "z/crlf": "one\r\ntwo\r\n", ".gitattributes": attributes }, { capMb: 16 });
  it.sh(`git init -q -b main ${options}; git config filter.upper.clean 'tr a-z A-Z'; ${REPOSITORY}
    git update-index --assume-unchanged z/assumed; echo ASSUMED > z/assumed; echo MODIFIED > z/modified; echo mine > z/new`);
  await sleep(120);
  return it;
}

test.each([
  ["", "rm -r z"],
  ["", "for f in z/*; do echo lost > $f; done"],
  ["--object-format=sha256", "rm -rf z .git"],
])("in a large repository made with %j, %j is undone completely", async (options, line) => {
  const { sh, command, undo, recorder } = await largeRepository(options);
  const state = () => sh("tail z/*") + gitStateOf(sh);
  const before = state();
  await command(() => {
    expect(recorder.filesWithoutCopy()).toEqual([]);
    sh(line);
  });
  expect({ kept: undo().kept, state: state() }).toEqual({ kept: [], state: before });
});

test.each([
  ["gitObjects", []],
  ["ownFiles", ["noCopy .git/"]],
])("with many loose objects, undoing a command that needs %s and removes them leaves %j", async (needs, kept) => {
  const objects = Object.fromEntries(Array.from({ length: 70 }, (_, i) => [`.git/objects/ab/${i}`, `${i}`]));
  const { command, undo, folder } = bench(objects);
  await command("rm -rf .git", { needs });
  expect({ kept: undo().kept, hasObject: folder.has(".git/objects/ab/69") }).toEqual({
    kept,
    hasObject: kept.length === 0,
  });
});

test.each(["rm big", "gzip -1 big", "echo new > other; mv other big"])(
  "a file that is too large to copy is restored after %j",
  async (line) => {
    const { sh, command, undo, recorder, folder } = bench({ big: BIG }, { capMb: 16 });
    await sleep(70);
    await command(() => {
      expect(recorder.filesWithoutCopy()).toEqual([folder.path("big")]);
      sh(line);
    });
    expect({ kept: undo().kept, isBack: folder.text("big") === BIG }).toEqual({ kept: [], isBack: true });
  },
);

test.runIf(process.platform === "linux")(
  "a file that a program is writing is not restored, and its later lines are not lost",
  async () => {
    const { sh, command, undo, folder } = bench({ log: "", code: "1" });
    const write = await keepOpen(folder.path("log"));
    await command(async () => {
      await write("during");
      sh("printf 2 > code; echo new > made");
    });
    expect(undo().kept).toEqual(["inUse log"]);
    await write("after");
    expect({ log: folder.text("log"), code: folder.text("code"), hasMade: folder.has("made") }).toEqual({
      log: "during\nafter\n",
      code: "1",
      hasMade: false,
    });
  },
);

test("the files that the user chooses are kept, and everything else is restored", async () => {
  const { command, undo, folder } = bench({ notes: "old", code: "old" });
  await command("printf mine > notes; printf new > code; mkdir d; echo x | tee d/mine d/made");
  expect(undo(["notes", "d/mine"]).kept).toEqual(["chosen d/mine", "chosen notes"]);
  expect({
    notes: folder.text("notes"),
    code: folder.text("code"),
    hasMine: folder.has("d/mine"),
    hasMade: folder.has("d/made"),
  }).toEqual({ notes: "mine", code: "old", hasMine: true, hasMade: false });
});
