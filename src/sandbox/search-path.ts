import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { realPath } from "../system/files/paths.ts";
import { isCovered } from "./bubblewrap.ts";
import type { CacheMount } from "./caches.ts";
import type { Layout } from "./layout.ts";

/**
 * The `PATH` for a sandboxed command, and the folders on it that the sandbox hides, in which case another program of
 * the same name may run. A hidden link is replaced by its target, because fnm reaches Node through a link in `/run`.
 */
export function searchPathIn(
  { PATH }: NodeJS.ProcessEnv,
  layout: Layout,
  caches: CacheMount[],
): { env: Record<string, string>; unseen: string[] } {
  if (PATH === undefined) return { env: {}, unseen: [] };
  const unseen: string[] = [];
  const folders = PATH.split(":").map((folder) => {
    if (!isAbsolute(folder) || !isCovered(folder, layout, caches) || !existsSync(folder)) return folder;
    const target = realPath(folder);
    if (!isCovered(target, layout, caches)) return target;
    unseen.push(folder);
    return folder;
  });
  return { env: { PATH: folders.join(":") }, unseen };
}
