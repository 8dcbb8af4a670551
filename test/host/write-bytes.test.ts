import { closeSync, linkSync, openSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { create, overwrite } from "../../src/host/write-bytes.ts";
import { tempFolder } from "../support/folder.ts";
import { runApart } from "./apart.ts";

test.each(["", "new", "longer than before"])("overwriting with %j keeps the mode and hard links", (text) => {
  const folder = tempFolder();
  const path = folder.write("a", "before", 0o700);
  linkSync(path, folder.path("twin"));
  overwrite(path, Buffer.from(text));
  expect([folder.text("twin"), statSync(path).mode & 0o777]).toEqual([text, 0o700]);
});

test("creating makes the folders", () => {
  const folder = tempFolder();
  create(folder.path("a/b/c"), Buffer.from("new"));
  expect(folder.text("a/b/c")).toBe("new");
});

test("neither writes through a link, nor creates over a file", () => {
  const folder = tempFolder({ a: "mine" });
  symlinkSync("a", folder.path("link"));
  expect(() => overwrite(folder.path("link"), Buffer.from("x"))).toThrow("ELOOP");
  for (const name of ["a", "link"]) expect(() => create(folder.path(name), Buffer.from("x"))).toThrow("EEXIST");
  expect(folder.text("a")).toBe("mine");
});

test("a full disk leaves the old content whole and no new file or folder behind", async () => {
  const folder = tempFolder({ old: "before" });
  const codes = await runApart(
    `import { create, overwrite } from "./src/host/write-bytes.ts";
    process.chdir("${folder.root}");
    const big = Buffer.alloc(50_000, "x");
    const writes = [async () => overwrite("old", big), async () => create("new/in/a", big)];
    console.log(JSON.stringify(await Promise.all(writes.map((write) => write().catch(({ code }) => code)))));`,
    "-f 8",
  );
  expect([codes, folder.text("old"), folder.has("new")]).toEqual([["EFBIG", "EFBIG"], "before", false]);
});

test("a reader that has the file open goes on seeing the whole old content", () => {
  const folder = tempFolder();
  const path = folder.write("a", "before", 0o750);
  const open = openSync(path, "r");
  overwrite(path, Buffer.from("new"));
  expect([readFileSync(open, "utf8"), folder.text("a"), statSync(path).mode & 0o777]).toEqual(["before", "new", 0o750]);
  expect(readdirSync(folder.root)).toEqual(["a"]);
  closeSync(open);
});
