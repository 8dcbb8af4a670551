import { readdirSync, renameSync } from "node:fs";
import { expect, test } from "vitest";
import { tryLock } from "../../src/host/lock.ts";
import { tempFolder } from "../support/folder.ts";

test("a lock holds its own path only, and leaves nothing behind", () => {
  const folder = tempFolder();
  const [first, second, other] = ["a", "a", "b"].map((name) => tryLock(folder.path(name)));
  expect(second).toBeUndefined();
  first();
  other();
  expect(readdirSync(folder.path("locks"))).toEqual([]);
});

test("the lock of an earlier process whose id is in use again is free", () => {
  const folder = tempFolder();
  tryLock(folder.path("a"));
  const [name] = readdirSync(folder.path("locks"));
  const earlier = name.split(".").with(2, "1").join(".");
  renameSync(folder.path(`locks/${name}`), folder.path(`locks/${earlier}`));
  expect([typeof tryLock(folder.path("a")), folder.has(`locks/${earlier}`)]).toEqual(["function", false]);
});
