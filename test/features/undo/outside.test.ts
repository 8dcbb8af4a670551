import { cpSync } from "node:fs";
import { expect, test } from "vitest";
import { putBack, takeBack } from "../../../src/features/undo/actions.ts";
import { writeListeners } from "../../../src/system/files/write-bytes.ts";
import { bench, read, write, YES } from "../../support/bench.ts";
import { DONE } from "../../support/endpoint.ts";
import { tempFolder } from "../../support/folder.ts";

test("approved edits outside the workspace are undone and redone, and the user's later lines stay", async () => {
  const other = tempFolder({ "笔记.txt": "old\n\n\nend\n" });
  const notes = other.path("笔记.txt");
  const made = other.path("new/deep/a");
  const script = [
    read(notes),
    write(notes, "new\n\n\nend\n"),
    write(made, "1"),
    write(made, "2"),
    write("b", "b"),
    DONE,
  ];
  const it = await bench(script, { approve: YES });
  await it.say();
  other.write("笔记.txt", "new\n\n\nmine\n");
  const report = await takeBack(it.conversation, {});
  expect([other.text("笔记.txt"), other.has("new"), it.work.has("b")]).toEqual(["old\n\n\nmine\n", false, false]);
  expect([report.uncovered, report.left]).toEqual([undefined, []]);
  expect(report.files.map(({ path }) => path)).toContain(notes.replaceAll("\\", "/"));
  await putBack(it.conversation, {});
  expect([other.text("笔记.txt"), other.text("new/deep/a")]).toEqual(["new\n\n\nmine\n", "2"]);
});

test("an edit outside the workspace that a kill interrupted is undone", async () => {
  const other = tempFolder({ a: "old" });
  const it = await bench([read(other.path("a")), write(other.path("a"), "new"), DONE], { approve: YES });
  const atKill = tempFolder();
  const keepState = () => cpSync(it.home.path(".reins/workspaces"), atKill.root, { recursive: true });
  writeListeners.add(keepState);
  await it.say();
  writeListeners.delete(keepState);
  await it.workspace.close();
  cpSync(atKill.root, it.home.path(".reins/workspaces"), { recursive: true });
  const next = await it.start({ open: { newest: true } });
  await takeBack(next.conversation, {});
  expect(other.text("a")).toBe("old");
});
