import { readdirSync, statSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { hashIn } from "../../src/snapshots/change.ts";
import { prune } from "../../src/snapshots/prune.ts";
import { SnapshotStore } from "../../src/snapshots/store.ts";
import { tempFolder } from "../support/folder.ts";
import { bench } from "./bench.ts";

const DAY_MS = 86_400_000;

function setUp() {
  const folder = tempFolder();
  const store = new SnapshotStore(folder.path("store"));
  store.objects.syncUsage(0);
  const keep = (text) => store.capture(folder.write("file", text));
  const objectOf = (state) => store.objects.pathOf(hashIn(state));
  const record = (state) => store.saveRecord([{ path: "file", before: state, after: "" }]);
  return { folder, store, keep, objectOf, record };
}

test.each([
  [0, [true, true, true, true, true]],
  [2, [true, true, true, true, false]],
  [31, [false, false, true, false, false]],
])(
  "after %d days, a record and its content, a current one, a killed step's and a stray one are kept: %j",
  async (days, kept) => {
    const { folder, store, keep, record, objectOf } = setUp();
    const states = ["recorded", "current", "killed", "stray"].map(keep);
    const id = record(states[0]);
    store.steps.begin({ conversation: "c", seq: 1 }, { kind: "write", changes: [{ path: "file", before: states[2] }] });
    const inUse = { hashes: [hashIn(states[1])], records: new Set(), listing: "" };
    await prune(store, inUse, 0, () => undefined, Date.now() + days * DAY_MS);
    expect([store.recordPath(id), ...states.map(objectOf)].map(folder.has)).toEqual(kept);
  },
);

test("the size limit is kept while writing: the oldest turns are deleted, and the newest can still be undone", async () => {
  const { store, recorder, command, reports, undo, folder } = bench({ data: "" }, { capMb: 16 });
  const bytesStored = () =>
    readdirSync(store.objects.folder, { recursive: true })
      .map((name) => statSync(`${store.objects.folder}/${name}`))
      .reduce((sum, stats) => sum + (stats.isFile() ? stats.size : 0), 0);
  let previous = Buffer.alloc(0);
  for (let turn = 0; turn < 20; turn++) {
    previous = folder.bytes("data");
    await command("head -c 1900000 /dev/urandom > data");
    await recorder.endTurn("");
    expect(bytesStored()).toBeLessThanOrEqual(16 * 2 ** 20);
  }
  expect(undo).toThrow("expired");
  reports.splice(0, 19);
  expect({ kept: undo().kept, isRestored: folder.bytes("data").equals(previous) }).toEqual({
    kept: [],
    isRestored: true,
  });
});

test("content whose copy was found damaged is stored again", () => {
  const { store, keep, objectOf } = setUp();
  const state = keep("good");
  writeFileSync(objectOf(state), "evil");
  expect(() => store.objects.verify(hashIn(state))).toThrow("damaged");
  expect(store.objects.read(hashIn(keep("good"))).toString()).toBe("good");
});

test("only the user can read the store", async () => {
  const { store, command } = bench({ a: "1", large: Buffer.alloc(2e6) });
  await command("echo 2 > a");
  const paths = ["", ...readdirSync(store.folder, { recursive: true })].map((name) => `${store.folder}/${name}`);
  expect(paths.filter((path) => statSync(path).mode & 0o077)).toEqual([]);
});
