import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, renameSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { describeStorage } from "../../src/features/doctor/storage.ts";
import { holdLease } from "../../src/session/storage/lease.ts";
import { Storage } from "../../src/session/storage/storage.ts";
import { sweep } from "../../src/session/storage/sweep.ts";
import { storeOf } from "../../src/system/files/paths.ts";
import { bench } from "../support/bench.ts";
import { DONE } from "../support/endpoint.ts";
import { tempFolder } from "../support/folder.ts";
import { AS_ORDINARY_USER, runApart } from "../system/apart.ts";

const MB = 2 ** 20;
const EXPIRING = ["caches", "outputs", "snapshots"];
const KEPT = ["conversations/a.jsonl", "rules.json", "trust.json", "input.json", "servers.json"];
const { signal } = new AbortController();

/** Stores one MB each of caches, outputs and snapshots for a project that was last used `days` ago. */
function project(home, days, { isGone = false, isRenamed = false, hasLease = true } = {}) {
  const workspace = tempFolder({ "app/a": "" }).path(isGone ? "gone" : "app");
  const store = storeOf(home.root, workspace);
  const write = (name, content) => home.write(join(relative(home.root, store), name), content);
  for (const part of EXPIRING) write(`${part}/deep/file`, Buffer.alloc(MB, 1));
  for (const name of KEPT) write(name, "{}");
  if (hasLease) holdLease(store, workspace)();
  if (isRenamed) renameSync(workspace, `${workspace}-renamed`);
  const time = new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 19);
  execFileSync("find", [store, "-exec", "touch", "-d", `${time}Z`, "{}", "+"]);
  const parts = () => readdirSync(store).filter((name) => EXPIRING.includes(name) || name.startsWith("expired"));
  return { workspace, store, parts, keepsTheRest: () => KEPT.every((name) => existsSync(join(store, name))) };
}

test.each([
  ["was used 29 days ago", 29, {}, EXPIRING],
  ["was used 31 days ago", 31, {}, []],
  ["is gone, and was used 6 days ago", 6, { isGone: true }, EXPIRING],
  ["is gone, and was used 8 days ago", 8, { isGone: true }, []],
  ["was renamed, and was used 8 days ago", 8, { isRenamed: true }, EXPIRING],
  ["an older release used 29 days ago", 29, { hasLease: false }, EXPIRING],
  ["an older release used 31 days ago", 31, { hasLease: false }, []],
])("what remains of a project that %s", async (_, days, options, expected) => {
  const home = tempFolder();
  const { parts, keepsTheRest } = project(home, days, options);
  await sweep(home.root, 100 * MB, signal);
  expect(parts()).toEqual(expected);
  expect(keepsTheRest()).toBe(true);
});

test.each([
  [5.5, ["outputs", "snapshots"], EXPIRING],
  [4.5, ["outputs", "snapshots"], ["outputs", "snapshots"]],
  [2.5, [], ["outputs", "snapshots"]],
])("under a cap of %s MB, caches go before snapshots, and older before newer", async (cap, olderKeeps, newerKeeps) => {
  const home = tempFolder();
  const older = project(home, 2);
  const newer = project(home, 1);
  await sweep(home.root, 100 * MB, signal);
  await sweep(home.root, cap * MB, signal);
  expect({ older: older.parts(), newer: newer.parts() }).toEqual({ older: olderKeeps, newer: newerKeeps });
});

test("data that a running Reins uses never expires, and its caches are removed on exit if over the limit", async () => {
  const home = tempFolder();
  const { workspace, parts } = project(home, 400, { isGone: true });
  const storage = new Storage(home.root, MB, expect.unreachable);
  storage.use(workspace);
  storage.sweepIfDue();
  await expect.poll(() => home.has("swept")).toBe(true);
  expect(parts()).toEqual(EXPIRING);
  await storage.close();
  expect(parts().filter((name) => EXPIRING.includes(name))).toEqual(["outputs", "snapshots"]);
});

test("a sweep that was stopped is finished by the next", async () => {
  const home = tempFolder();
  const { parts } = project(home, 31);
  await expect(sweep(home.root, 100 * MB, AbortSignal.abort())).rejects.toThrow();
  expect(parts()).toHaveLength(3);
  await sweep(home.root, 100 * MB, signal);
  expect(parts()).toEqual([]);
});

test("the link from a cache's layer to the user's own cache is not followed", async () => {
  const home = tempFolder();
  const cache = tempFolder({ package: "mine" });
  const { store, parts } = project(home, 1);
  symlinkSync(cache.root, join(store, "caches/lower"));
  await sweep(home.root, 0, signal);
  expect(parts()).toEqual([]);
  expect(cache.text("package")).toBe("mine");
});

test("read-only folders and names that are not UTF-8 are removed too", async () => {
  const folder = tempFolder();
  chmodSync(folder.root, 0o777);
  const left = await runApart(`
    import fs from "node:fs";
    import { removeTree } from "./src/system/files/trees.ts";
    process.chdir("${folder.root}");
    ${AS_ORDINARY_USER}
    fs.mkdirSync("cache/module", { recursive: true });
    fs.writeFileSync(Buffer.from("cache/module/" + (process.platform === "linux" ? "\\xff" : "a"), "latin1"), "");
    fs.chmodSync("cache/module", 0);
    await removeTree("cache", new AbortController().signal);
    console.log(JSON.stringify(fs.readdirSync(".")));`);
  expect(left).toEqual([]);
});

test("a conversation in one workspace sweeps the others", async () => {
  const { say, home } = await bench([DONE]);
  const reinsHome = { root: home.path(".reins"), write: (name, content) => home.write(`.reins/${name}`, content) };
  const { parts } = project(reinsHome, 31);
  await say();
  await expect.poll(parts).toEqual([]);
});

test("the report names the sizes, the limit and the largest projects", async () => {
  const home = tempFolder();
  const { workspace } = project(home, 1, { isGone: true });
  const { level, phrase } = await describeStorage({ reinsHome: home.root, config: { storage: { max_size_mb: 2 } } });
  expect(level).toBe("warning");
  expect(phrase.en).toContain(
    "Snapshots: 1.0 MB. Sandbox caches: 1.0 MB. Large results: 1.0 MB. Limit for all three: 2.0 MB.",
  );
  expect(phrase.en).toContain(`3.0 MB  ${workspace} (the folder is gone)`);
});
