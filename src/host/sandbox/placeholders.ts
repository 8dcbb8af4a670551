import { existsSync, mkdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";

/** Git stops if it finds a folder under these names. With this content, they change nothing. */
const NEUTRAL_FILES = new Map([
  ["commondir", "./\n"],
  ["config.worktree", ""],
]);

/**
 * Only what exists can be mounted read-only, so this puts something harmless where one of git's own files is missing.
 * Returns the function that removes it, unless it has come into use.
 */
export function holdPlace(path: string): (() => void) | undefined {
  const content = NEUTRAL_FILES.get(basename(path));
  const remove = (): void => {
    if (content === undefined) rmdirSync(path);
    else if (readFileSync(path, "utf8") === content) rmSync(path);
  };
  // One of the files may have been left by a run that was killed.
  if (existsSync(path)) return content === undefined ? undefined : remove;
  if (content === undefined) mkdirSync(path);
  else writeFileSync(path, content, { flag: "wx" });
  return remove;
}
