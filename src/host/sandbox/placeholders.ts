import { existsSync, mkdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";

/** Git stops if it finds a folder under these names. With this content, they change nothing. */
const NEUTRAL_FILES = new Map([
  ["commondir", "./\n"],
  ["config.worktree", ""],
]);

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
