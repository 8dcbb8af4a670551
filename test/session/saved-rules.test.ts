import { execSync } from "node:child_process";
import { expect, test } from "vitest";
import { SavedRules } from "../../src/session/storage/saved-rules.ts";
import { tempFolder } from "../support/folder.ts";

test("a saved rule holds in the repository's subfolders and worktrees, and in no other folder", () => {
  const reinsHome = tempFolder().root;
  const work = tempFolder({ "main/app/a.txt": "", "other/a.txt": "" });
  const commit = "git -c user.name=t -c user.email=t@example.invalid commit -qm start";
  execSync(`git init -q && git add -A && ${commit} && git worktree add -q ../side`, { cwd: work.path("main") });
  const open = (folder) => new SavedRules({ workspace: work.path(folder), reinsHome }, expect.unreachable);

  open("side/app").add(["npm test"]);
  const found = Object.fromEntries(["main", "main/app", "side", "other"].map((folder) => [folder, open(folder).all]));
  expect(found).toEqual({ main: ["npm test"], "main/app": ["npm test"], side: ["npm test"], other: [] });
  open("main").remove("npm test");
  expect(open("side").all).toEqual([]);
});
