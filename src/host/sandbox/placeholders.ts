import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { attempt } from "../files.ts";

/** Git stops if it finds a folder under these names. With this content, they change nothing. */
const NEUTRAL_FILES = new Map([
  ["commondir", "./\n"],
  ["config.worktree", ""],
]);

/** The paths in a `.git` folder through which a command could make git run something later, outside the sandbox. */
export const gitControls = (git: string): string[] => [join(git, "commondir"), ...repositoryControls(git)];

function repositoryControls(git: string): string[] {
  return [
    ...["config", "config.worktree", "hooks"].map((name) => join(git, name)),
    ...foldersIn(join(git, "worktrees")).flatMap((tree) => [join(tree, "commondir"), join(tree, "config.worktree")]),
    ...submodulesIn(join(git, "modules")).flatMap(repositoryControls),
  ];
}

/** A submodule's name may hold slashes, and then its repository lies deeper. */
const submodulesIn = (folder: string): string[] =>
  foldersIn(folder).flatMap((each) => (existsSync(join(each, "HEAD")) ? each : submodulesIn(each)));

const foldersIn = (folder: string): string[] =>
  (attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [])
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => join(folder, name));

/** Puts something harmless where nothing is. Returns the function that removes it, unless it has come into use. */
export function holdPlace(path: string): (() => void) | undefined {
  if (existsSync(path)) return undefined;
  const content = NEUTRAL_FILES.get(basename(path));
  if (content === undefined) {
    mkdirSync(path, { recursive: true });
    return () => rmdirSync(path);
  }
  writeFileSync(path, content, { flag: "wx" });
  return () => {
    if (readFileSync(path, "utf8") === content) rmSync(path);
  };
}
