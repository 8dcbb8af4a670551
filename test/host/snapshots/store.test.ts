import { statSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { hashIn, SnapshotStore } from "../../../src/host/snapshots/store.ts";
import { tempFolder } from "../../support/folder.ts";

const DAY_MS = 86_400_000;

async function setUp() {
  const folder = tempFolder();
  const store = new SnapshotStore(folder.path("store"));
  const prune = (days, current = []) => store.prune(current, () => undefined, Date.now() + days * DAY_MS);
  await prune(0);
  const keep = (text) => store.capture(folder.write("file", text));
  const objectOf = (state) => folder.path(`store/objects/${hashIn(state).slice(0, 2)}/${hashIn(state).slice(2)}`);
  const record = (state) => store.saveRecord([{ path: "file", before: state, after: "" }]);
  return { folder, store, prune, keep, objectOf, record, has: (state) => folder.has(objectOf(state)) };
}

test.each([
  [0.5, [true, true, true, true]],
  [2, [true, true, true, false]],
  [31, [false, false, true, false]],
])("after %d days, a record, its content, a current and a stray content are kept: %j", async (days, kept) => {
  const { folder, prune, keep, record, has } = await setUp();
  const states = ["recorded", "current", "stray"].map(keep);
  const id = record(states[0]);
  await prune(days, [states[1]]);
  expect([folder.has(`store/records/${id}.json`), ...states.map(has)]).toEqual(kept);
});

test("past the size limit the oldest records go", async () => {
  const { store, prune, keep, record, objectOf, has } = await setUp();
  const [old, huge] = ["old", "huge"].map(keep);
  const first = record(old);
  await sleep(5);
  const second = record(huge);
  truncateSync(objectOf(huge), 2 ** 31 + 1);
  await prune(2);
  expect(() => store.record(first)).toThrow("expired");
  expect([store.record(second).length, has(old)]).toEqual([1, false]);
});

test("an old content that a running step has just captured again is spared", async () => {
  const { folder, prune, keep, objectOf, has } = await setUp();
  const state = keep("old");
  for (const path of [objectOf(state), folder.path("store/pruned")]) utimesSync(path, 1000, 1000);
  keep("old");
  await prune(0);
  expect(has(state)).toBe(true);
});

test("a content that was found damaged is stored afresh", async () => {
  const { store, keep, objectOf } = await setUp();
  const state = keep("good");
  writeFileSync(objectOf(state), "evil");
  expect(() => store.content(hashIn(state))).toThrow("damaged");
  expect(store.content(hashIn(keep("good"))).toString()).toBe("good");
});

test("only the user can read the store", async () => {
  const { store, keep, record, objectOf } = await setUp();
  const paths = [store.folder, objectOf(keep("a")), `${store.folder}/records/${record("")}.json`];
  expect(paths.map((path) => statSync(path).mode & 0o077)).toEqual([0, 0, 0]);
});
