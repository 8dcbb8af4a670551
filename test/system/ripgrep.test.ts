import { expect, onTestFinished, test } from "vitest";
import { Processes } from "../../src/system/processes/processes.ts";
import { ripgrep } from "../../src/system/processes/ripgrep.ts";
import { tempFolder } from "../support/folder.ts";

async function filesIn(workspace, target) {
  const processes = new Processes();
  const files = [];
  onTestFinished(() => processes.close());
  const onRecord = (file) => files.push(file) > 0;
  const query = { workspace, args: ["--files", "--", target], separator: "\n", onRecord };
  await ripgrep(query, processes, new AbortController().signal);
  return files.sort();
}

test.each(["src", "[源] {a,b}"])("the ignore files between the workspace and a folder in %s count", async (top) => {
  const names = ["x.log", "keep.tmp", "x.tmp", "x.ts", "tied", "loose", "gen/x", "gen/keep", "out/x", "deep/tied"];
  const { path } = tempFolder({
    ".gitignore": "*.ts",
    "shop/.gitignore": "*.tmp",
    [`shop/${top}/.gitignore`]: "# a/b\r\n*.log\r\n!keep.tmp\n/a/tied\n/loose\na/gen/*\n!/a/gen/keep\nout/\n",
    ...Object.fromEntries(names.map((name) => [`shop/${top}/a/${name}`, ""])),
  });
  const kept = ["deep/tied", "gen/keep", "keep.tmp", "loose", "x.ts"].map((name) => `${top}/a/${name}`);
  expect(await filesIn(path("shop"), `${top}/a`)).toEqual(kept);
  expect(await filesIn(path("shop"), top)).toEqual([`${top}/.gitignore`, ...kept]);
});
