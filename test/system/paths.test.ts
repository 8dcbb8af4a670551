import { symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { expect, test } from "vitest";
import { namesIn, realPath, storeOf } from "../../src/system/files/paths.ts";
import { foldersFromRoot } from "../../src/system/git/repository.ts";
import { resolveTyped } from "../../src/system/platform.ts";
import { tempFolder } from "../support/folder.ts";

function linked() {
  const folder = tempFolder({ "real/deep/file": "" });
  const links = { short: "real/deep", dangling: "short/new", "real/deep/up": "../other", loop: "loop" };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, folder.path(name));
  return folder;
}

test.each([
  ["short/file", "real/deep/file"],
  ["short/new/newer", "real/deep/new/newer"],
  ["dangling", "real/deep/new"],
  ["dangling/below", "real/deep/new/below"],
  ["short/up", "real/other"],
  ["short/file/below", "real/deep/file/below"],
])("%s leads to %s", (path, real) => {
  const folder = linked();
  expect(realPath(folder.path(path))).toBe(folder.path(real));
});

test("a loop of links is an error", () => {
  expect(() => realPath(linked().path("loop/a"))).toThrow("ELOOP");
});

test.each([
  ["a/../b", "/w/b"],
  ["/a", "/a"],
  ["~", homedir()],
  ["~/a", `${homedir()}/a`],
  ["~a", "/w/~a"],
])("the typed path %s is resolved", (typed, path) => {
  expect(resolveTyped("/w", typed)).toBe(path);
});

test("names are sorted, and a missing folder has none", () => {
  const folder = tempFolder({ b: "", a: "" });
  expect({ existing: namesIn(folder.root), missing: namesIn(folder.path("none")) }).toEqual({
    existing: ["a", "b"],
    missing: [],
  });
});

test("folders are listed from the nearest repository down", () => {
  const folder = tempFolder({ ".git/HEAD": "", "a/.git": "gitdir: elsewhere", "a/b/c/file": "" });
  expect(foldersFromRoot(folder.path("a/b/c"))).toEqual(["a", "a/b", "a/b/c"].map((name) => folder.path(name)));
});

test("workspaces with the same name get separate stores with safe folder names", () => {
  expect(storeOf("/h", "/a/shop")).not.toBe(storeOf("/h", "/b/shop"));
  expect(storeOf("/h", "/a/商 店")).toMatch(/^\/h\/workspaces\/folder-[\da-f]{12}$/);
});
