import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, relative } from "node:path";

/** Maps each path under `root` to its content, or to "/" for a folder. */
export function treeOf(root) {
  const paths = readdirSync(root, { recursive: true }).map((name) => join(root, name));
  const contentOf = (path) => (statSync(path).isDirectory() ? "/" : readFileSync(path, "latin1"));
  const entries = paths.flatMap((path) => {
    try {
      return [[relative(root, path), contentOf(path)]];
    } catch (error) {
      if (error.code !== "ENOENT") throw error;
      return [];
    }
  });
  return Object.fromEntries(entries);
}
