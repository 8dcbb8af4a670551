import { chmodSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { emptyTrash, moveToTrash } from "../../src/snapshots/copies/trash.ts";
import { tempFolder } from "../support/folder.ts";

/** A copy of `count` files, with a read-only folder and a link to the user's files, in the trash beside another copy. */
function trashWith(count) {
  const user = tempFolder({ "mine.txt": "mine" });
  chmodSync(user.path("mine.txt"), 0o400);
  const files = Object.fromEntries(Array.from({ length: count }, (_, i) => [`it's $here/old/cache/${i}`, ""]));
  const folder = tempFolder({ ...files, "it's $here/kept/file": "kept" });
  symlinkSync(user.root, folder.path("it's $here/old/link"));
  chmodSync(folder.path("it's $here/old/cache"), 0o500);
  const copies = folder.path("it's $here");
  moveToTrash(folder.path("it's $here/old"), copies);
  const readUsersFile = () => ({ text: user.text("mine.txt"), mode: statSync(user.path("mine.txt")).mode & 0o777 });
  return { copies, readUsersFile };
}

test("a small copy is deleted at once, and what it links to stays", async () => {
  const { copies, readUsersFile } = trashWith(3);
  await emptyTrash(copies);
  expect(readdirSync(copies)).toEqual(["kept"]);
  expect(readUsersFile()).toEqual({ text: "mine", mode: 0o400 });
});

test("a large copy is deleted in the background, and what it links to stays", async () => {
  const { copies, readUsersFile } = trashWith(300);
  await emptyTrash(copies);
  await expect.poll(() => readdirSync(copies), { timeout: 20_000 }).toEqual(["kept"]);
  expect(readUsersFile()).toEqual({ text: "mine", mode: 0o400 });
});
