import { closeSync, openSync, utimesSync, writeFileSync } from "node:fs";
import { getAttrSync, listAttrsSync, removeAttrSync, setAttrSync } from "fs-native-extensions";
import { describe, expect, test } from "vitest";
import { recoverChanges } from "../../src/snapshots/recovery.ts";
import { beginWrite } from "../../src/snapshots/write-step.ts";
import { overwrite } from "../../src/system/files/write-bytes.ts";
import { bench } from "./bench.ts";

function withFile(path, work) {
  const file = openSync(path, "r");
  try {
    return work(file);
  } finally {
    closeSync(file);
  }
}

describe.runIf(process.platform === "linux")("extended attributes", () => {
  const tag = (path) => withFile(path, (file) => setAttrSync(file, "user.tag", Buffer.from("红")));

  test.each([
    ["removes a file", "rm a", "1"],
    ["removes a large file", "rm a", "1".repeat(2e6)],
    ["replaces a file", "echo 2 > new; mv new a", "1"],
  ])("come back after a command that %s", async (_, line, a) => {
    const { command, undo, folder } = bench({ a });
    tag(folder.path("a"));
    await command(line);
    undo();
    expect(withFile(folder.path("a"), (file) => getAttrSync(file, "user.tag").toString())).toBe("红");
  });

  test("that the user had removed before the command stay removed", async () => {
    const { command, undo, folder } = bench({ a: "1" });
    tag(folder.path("a"));
    await command("true");
    withFile(folder.path("a"), (file) => removeAttrSync(file, "user.tag"));
    await command("rm a");
    undo();
    expect(withFile(folder.path("a"), listAttrsSync)).not.toContain("user.tag");
  });
});

describe("a write that a kill interrupted", () => {
  /** Recovers the write as if the last heartbeat had been long before it. */
  async function recover({ store, options, folder, step }, paths, afterKill = () => {}) {
    const end = beginWrite(step(), paths, folder.root, store);
    overwrite(folder.path("a"), Buffer.from("the model's"));
    end();
    afterKill();
    const recovered = await recoverChanges({ ...store.steps.open()[0], aliveUntil: 0 }, options);
    return { ...recovered, doubt: store.record(recovered.record)[0].doubt };
  }

  test("is recognised by its content, however slow it was", async () => {
    const it = bench({ a: "old" });
    expect((await recover(it, [it.folder.path("a")])).doubt).toBeUndefined();
  });

  test("is not confused with a later edit", async () => {
    const it = bench({ a: "old" });
    const path = it.folder.path("a");
    expect((await recover(it, [path], () => writeFileSync(path, "mine"))).doubt).toBe("afterKill");
  });
});

test.each([
  ["mv /media/stick/photo .", ["movedIn photo"]],
  ["tar xf /media/stick/photos.tar", []],
])("after `%s`, undo leaves %j", async (line, kept) => {
  const { command, undo, folder } = bench();
  // Between two disks, `mv` makes a new file and gives it the old one's time.
  const arrive = () => {
    folder.write("photo", "the only copy");
    utimesSync(folder.path("photo"), 1000, 1000);
  };
  await command(arrive, { line });
  expect(undo().kept).toEqual(kept);
});
