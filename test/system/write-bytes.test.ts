import { closeSync, linkSync, openSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { getAttrSync, listAttrsSync, setAttrSync } from "fs-native-extensions";
import { expect, test } from "vitest";
import { draftFor } from "../../src/system/files/drafts.ts";
import { create, overwrite } from "../../src/system/files/write-bytes.ts";
import { tempFolder } from "../support/folder.ts";
import { runApart } from "./apart.ts";

test.each(["", "new", "longer than before"])("overwriting with %j keeps the mode and hard links", (text) => {
  const folder = tempFolder();
  const path = folder.write("a", "before", 0o700);
  linkSync(path, folder.path("twin"));
  overwrite(path, Buffer.from(text));
  expect({ otherLink: folder.text("twin"), mode: statSync(path).mode & 0o777 }).toEqual({
    otherLink: text,
    mode: 0o700,
  });
});

test("creating makes the folders", () => {
  const folder = tempFolder();
  create(folder.path("a/b/c"), Buffer.from("new"));
  expect(folder.text("a/b/c")).toBe("new");
});

test("writing does not follow a symlink, and creating does not overwrite a file", () => {
  const folder = tempFolder({ a: "mine" });
  symlinkSync("a", folder.path("link"));
  expect(() => overwrite(folder.path("link"), Buffer.from("x"))).toThrow("ELOOP");
  for (const name of ["a", "link"]) expect(() => create(folder.path(name), Buffer.from("x"))).toThrow("EEXIST");
  expect(folder.text("a")).toBe("mine");
});

test("a full disk leaves the old content whole and no new file or folder behind", async () => {
  const folder = tempFolder({ old: "before" });
  const codes = await runApart(
    `import { create, overwrite } from "./src/system/files/write-bytes.ts";
    process.chdir("${folder.root}");
    const big = Buffer.alloc(50_000, "x");
    const writes = [async () => overwrite("old", big), async () => create("new/in/a", big)];
    console.log(JSON.stringify(await Promise.all(writes.map((write) => write().catch(({ code }) => code)))));`,
    "-f 8",
  );
  expect({ codes, oldContent: folder.text("old"), hasNew: folder.has("new") }).toEqual({
    codes: ["EFBIG", "EFBIG"],
    oldContent: "before",
    hasNew: false,
  });
});

test("a reader that has the file open goes on seeing the whole old content", () => {
  const folder = tempFolder();
  const path = folder.write("a", "before", 0o750);
  const open = openSync(path, "r");
  overwrite(path, Buffer.from("new"));
  expect({
    readerSees: readFileSync(open, "utf8"),
    content: folder.text("a"),
    mode: statSync(path).mode & 0o777,
  }).toEqual({ readerSees: "before", content: "new", mode: 0o750 });
  expect(readdirSync(folder.root)).toEqual(["a"]);
  closeSync(open);
});

/** As `setfacl -m u:33:rw` stores it for a file of mode 600. */
const ACL = Buffer.from(
  "0200000001000600ffffffff020006002100000004000000ffffffff10000600ffffffff20000000ffffffff",
  "hex",
);

function withFile(path, work) {
  const file = openSync(path, "r");
  try {
    return work(file);
  } finally {
    closeSync(file);
  }
}

const attributesOf = (path) =>
  withFile(path, (file) => Object.fromEntries(listAttrsSync(file).map((name) => [name, getAttrSync(file, name)])));

test.runIf(process.platform === "linux")("overwriting keeps the ACL and the extended attributes", () => {
  const path = tempFolder().write("a", "before", 0o600);
  const attributes = { "system.posix_acl_access": ACL, "user.tag": Buffer.from("红"), "user.empty": Buffer.alloc(0) };
  for (const [name, value] of Object.entries(attributes)) withFile(path, (file) => setAttrSync(file, name, value));
  const { mode } = statSync(path);
  overwrite(path, Buffer.from("new"));
  expect(attributesOf(path)).toMatchObject(attributes);
  expect(statSync(path).mode).toBe(mode);
});

test.runIf(process.platform === "linux")("overwriting does not give a file its folder's default ACL", () => {
  const folder = tempFolder({ a: "before" });
  withFile(folder.root, (file) => setAttrSync(file, "system.posix_acl_default", ACL));
  overwrite(folder.path("a"), Buffer.from("new"));
  expect(Object.keys(attributesOf(folder.path("a")))).not.toContain("system.posix_acl_access");
});

test("a draft that a kill left behind is removed, and nothing is written through it", () => {
  const folder = tempFolder({ a: "before", other: "mine" });
  for (const leave of [linkSync, symlinkSync]) {
    leave(folder.path("other"), draftFor(folder.path("a")));
    overwrite(folder.path("a"), Buffer.from("new"));
    expect(readdirSync(folder.root).map((name) => folder.text(name))).toEqual(["new", "mine"]);
  }
});

test.each([false, true])("no write of three processes to one file is lost (hard link: %s)", async (isLinked) => {
  const folder = tempFolder({ a: "" });
  if (isLinked) linkSync(folder.path("a"), folder.path("twin"));
  const append = `import { readFileSync, writeFileSync, readdirSync } from "node:fs";
    import { overwrite } from "./src/system/files/write-bytes.ts";
    process.chdir("${folder.root}");
    writeFileSync("ready" + process.pid, "");
    while (readdirSync(".").filter((name) => name.startsWith("ready")).length < 3);
    for (let made = 0; made < 200; ) {
      const before = readFileSync("a", "utf8");
      try {
        overwrite("a", Buffer.from(before + "x"), () => {
          if (readFileSync("a", "utf8") !== before) throw "changed";
        });
        made++;
      } catch (error) {
        if (error !== "changed") throw error;
      }
    }
    console.log("true");`;
  await Promise.all([1, 2, 3].map(() => runApart(append)));
  expect(folder.text("a")).toHaveLength(600);
});
