import { expect, test } from "vitest";
import { FolderWatch, isWatchable } from "../../src/snapshots/folder-watch.ts";
import { Tree } from "../../src/snapshots/tree.ts";
import { bench } from "./bench.ts";

const CHANGES = [
  "echo 1 >> a/b/old",
  "touch a/b/new",
  "chmod +x a/b/old",
  "mv a/b/new a/moved",
  "mkdir -p c/d",
  "touch c/d/new",
  "rm -r c && mkdir -p c/d",
  "touch c/d/again",
  "rm a/b/old",
];

test.runIf(process.platform === "linux")("no change since the last scan passes for none", async () => {
  const { folder, home, sh } = bench({ "a/b/old": "" });
  sh("mkdir many; cd many; seq 3000 | xargs touch");
  const tree = new Tree(folder.root, home.root, async () => {});
  const watch = new FolderWatch(tree);
  async function scan() {
    watch.beforeScan();
    await tree.scan(true);
  }

  await tree.scan(false, true);
  const missed = [];
  for (const line of CHANGES) {
    // The first scan finds new folders, and the second runs while they are watched.
    await scan();
    await scan();
    sh(line);
    if (await watch.isUnchanged()) missed.push(line);
  }
  await scan();
  await watch.isUnchanged();
  await scan();
  const isQuiet = await watch.isUnchanged();
  watch.close();
  expect({ missed, isQuiet }).toEqual({ missed: [], isQuiet: isWatchable(folder.root) });
});
