import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { toRaw } from "../../system/files/ignores.ts";
import { namesIn, realPath, statsAt } from "../../system/files/paths.ts";
import { isInside } from "../../util/paths.ts";
import { readable } from "../change.ts";
import type { Copy } from "./copy.ts";

const MAX_SCRIPT_BYTES = 100_000;
const EDITABLE_INSTALL = /\.(pth|egg-link)$|^__editable__.*\.py$/;

export const listEnvironments = ({ top, record }: Copy): string[] =>
  record.toolFolders.map(readable).filter((folder) => existsSync(join(top, folder, "pyvenv.cfg")));

/**
 * Whether a Python environment's paths can be rewritten. They cannot on Windows, which stores them inside programs, or
 * if a path has a space, which a `#!` line cannot hold.
 */
export const canRelocate = ({ top, originTop }: Copy): boolean =>
  process.platform !== "win32" && !/\s/.test(top) && !isInside(top, originTop);

/**
 * Rewrites the absolute paths in a copied Python environment to point to the copy. This is needed if the copy cannot be
 * mounted at the original's path, or tests would run the original's code and pip would change it.
 */
export function relocateEnvironments(copy: Copy): void {
  const { top, record } = copy;
  const escaped = toRaw(record.sourceTop).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const source = new RegExp(`${escaped}(?=[/"'\\s]|$)`, "g");
  const filesIn = (folder: string): string[] =>
    isInside(realPath(folder), top) ? namesIn(folder).map((name) => join(folder, name)) : [];
  for (const environment of listEnvironments(copy).map((folder) => join(top, folder))) {
    const packages = filesIn(join(environment, "lib")).map((python) => join(python, "site-packages"));
    const installs = packages.flatMap(filesIn).filter((path) => EDITABLE_INSTALL.test(basename(path)));
    for (const path of [...filesIn(join(environment, "bin")), ...installs]) {
      const stats = statsAt(path);
      const text = stats?.isFile() && stats.size <= MAX_SCRIPT_BYTES ? readFileSync(path, "latin1") : "";
      const moved = text.includes("\0") ? text : text.replace(source, () => toRaw(top));
      if (moved !== text) writeFileSync(path, moved, "latin1");
    }
  }
}
