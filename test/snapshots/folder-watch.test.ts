import { appendFileSync, linkSync } from "node:fs";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { FolderWatch, isWatchable } from "../../src/snapshots/folder-watch.ts";
import { Tree } from "../../src/snapshots/tree.ts";
import { tempFolder } from "../support/folder.ts";
import { bench, WATCHING } from "./bench.ts";

const folder = fc.constantFrom("a", "a/b", "a/b/c", "d", "d/b", "node_modules", "node_modules/p", "é");
const file = fc.tuple(folder, fc.constantFrom("x", "y")).map((parts) => parts.join("/"));
const operation = fc.oneof(
  file.map((path) => `echo more >> ${path}`),
  file.map((path) => `chmod +x ${path}`),
  file.map((path) => `rm ${path}`),
  folder.map((path) => `mkdir -p ${path}`),
  folder.map((path) => `rm -r ${path}`),
  folder.map((path) => `rm -r ${path}; mkdir -p ${path}; echo new > ${path}/x`),
  fc.tuple(folder, folder).map(([from, to]) => `mv -T ${from} ${to}`),
  fc.tuple(folder, folder).map(([one, other]) => `mv ${one} t && mv ${other} ${one}; mv t ${other}`),
  fc.tuple(file, file).map(([from, to]) => `mv ${from} ${to}`),
  folder.map((path) => `rm -r ${path}; ln -s missing ${path}`),
);

const summarize = (tree) =>
  Object.fromEntries(tree.nodes().map(({ path, entry }) => [path, `${entry.mode} ${entry.ino} ${entry.size}`]));

/** Writes through a hard link that is removed again, so that the file's folder gets no event. */
function writeSilently(it, name, text) {
  const link = tempFolder().path("link");
  linkSync(it.folder.path(name), link);
  appendFileSync(link, text);
}

describe.runIf(process.platform === "linux")("with folders being watched", () => {
  test.each(["on", "overflowing"])("a scan by events sees what a scan of all folders sees (%s)", async (mode) => {
    const rounds = fc.array(fc.array(operation, { minLength: 1, maxLength: 3 }), { minLength: 4, maxLength: 8 });
    const property = fc.asyncProperty(rounds, async (lines) => {
      const { folder: place, home, sh } = bench({ "a/b/c/x": "", "a/x": "", "d/b/y": "", "node_modules/p/x": "" });
      const watch = new FolderWatch(WATCHING[mode]);
      onTestFinished(() => watch.close());
      const tree = new Tree(place.root, home.root, () => undefined, watch);
      await tree.scan({ isFirst: true });
      for (const line of lines) {
        // A folder that changed just before a scan is listed again anyway, which would hide a missing event.
        for (const node of [tree.root, ...tree.nodes()]) node.racy = false;
        sh(`set +e; ${line.join("; ")}; true`);
        const { byEvents } = await tree.scan({ byEvents: true });
        const whole = new Tree(place.root, home.root, () => undefined);
        await whole.scan();
        expect({ byEvents, ...summarize(tree) }).toEqual({ byEvents: isWatchable(place.root), ...summarize(whole) });
      }
    });
    await fc.assert(property, { numRuns: Number(process.env.TEST_RUNS ?? 15) });
  });

  async function start() {
    const it = bench({ "d/a": "old\n", "e/b": "old\n" }, { watchLimits: WATCHING.on });
    await sleep(60);
    await it.command("true");
    await it.recorder.verify();
    return it;
  }

  test("the stamp of the names changes, or is unknown, whenever a name has changed", async () => {
    const it = await start();
    const first = await it.recorder.stampNames();
    it.sh("echo more >> d/a");
    expect(await it.recorder.stampNames()).toBe(first);
    expect(first === undefined).toBe(!isWatchable(it.folder.root));
    for (const line of ["touch d/new", "mkdir f", "touch f/.env", "mv f g", "mkdir g/h", "touch g/h/.env", "rm d/a"]) {
      const before = (await it.recorder.stampNames()) ?? "unknown";
      it.sh(line);
      if (line.startsWith("m")) await it.command("true");
      expect({ line, stamp: await it.recorder.stampNames() }).not.toEqual({ line, stamp: before });
    }
    // With nothing left to verify, no scan starts in the background.
    await it.recorder.verify();
    it.sh("mkdir unscanned");
    expect(await it.recorder.stampNames()).toBeUndefined();
  });

  test("a command's write that causes no event is still recorded for that command", async () => {
    const it = await start();
    const seen = [];
    const reportAs = (name) => ({
      report(changes) {
        it.reports.push(changes);
        seen.push(`${name} ${changes.files.map(({ path }) => path)}`);
      },
    });
    await it.command(() => writeSilently(it, "d/a", "silent\n"), reportAs("first"));
    await it.command("echo loud >> e/b", reportAs("second"));
    await it.recorder.verify();
    expect(seen.sort()).toEqual(["first d/a", "second e/b"]);
    it.undo();
    expect([it.folder.text("d/a"), it.folder.text("e/b")]).toEqual(["old\n", "old\n"]);
  });

  test("such a write is found in the background, and before a file tool changes the same file", async () => {
    const it = await start();
    await it.command(() => writeSilently(it, "d/a", "silent\n"));
    await vi.waitFor(() => expect(it.recorded().map(({ path }) => path)).toEqual(["d/a"]));
    await it.command(() => writeSilently(it, "e/b", "silent\n"));
    await it.write("e/b", "written\n");
    it.undo();
    expect([it.folder.text("d/a"), it.folder.text("e/b")]).toEqual(["old\n", "old\n"]);
  });

  test("the user's edit just after a command is not taken for that command's", async () => {
    const it = await start();
    await it.command("true");
    appendFileSync(it.folder.path("d/a"), "user\n");
    await it.recorder.verify();
    expect(it.recorded()).toEqual([]);
  });

  test("the user's edit during a scan in the background is not taken for the next command's", async () => {
    const it = await start();
    for (let turns = 0; turns < 10; turns++) {
      await it.command("echo model >> e/b");
      const scanning = it.recorder.verify();
      for (let i = 0; i < turns; i++) await setImmediate();
      appendFileSync(it.folder.path("d/a"), "user\n");
      // The pause lets the clock move on while the scan is still running.
      const command = it.command("true");
      it.sh("sleep 0.002");
      await Promise.all([scanning, command]);
    }
    expect(it.recorded().filter(({ path }) => path === "d/a")).toEqual([]);
  });

  test("the user's write through a known hard link survives the undo of a later command", async () => {
    const it = await start();
    const link = tempFolder().path("link");
    linkSync(it.folder.path("d/a"), link);
    it.recorder.beginTurn();
    await it.command("true");
    appendFileSync(link, "user\n");
    await it.command("echo model > d/a");
    it.undo();
    expect(it.folder.text("d/a")).toBe("old\nuser\n");
  });

  test("the user's write without an event between turns survives the undo of the next turn", async () => {
    const it = await start();
    writeSilently(it, "d/a", "user\n");
    it.recorder.beginTurn();
    await it.command("echo model > d/a");
    it.undo();
    expect(it.folder.text("d/a")).toBe("old\nuser\n");
  });
});
