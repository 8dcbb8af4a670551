import { randomUUID } from "node:crypto";
import { renameSync } from "node:fs";
import { join } from "node:path";
import { toRaw } from "../../system/files/ignores.ts";
import { namesIn, statsAt } from "../../system/files/paths.ts";
import { removeTree } from "../../system/files/trees.ts";
import { OWN_GROUP, shellArgv } from "../../system/platform.ts";
import { launch } from "../../system/processes/launch.ts";
import { withSlashes } from "../../util/paths.ts";
import { hasEntries } from "./walk.ts";

const TRASH_PREFIX = "..removed-";
/** Deleting a large copy takes many seconds, so a folder with this many entries is left to another process. */
const MANY_ENTRIES = 200;
const NEVER = new AbortController().signal;
/** Neither program follows a link inside the folders. `chmod` is for read-only folders, such as those of Go's cache. */
const REMOVE_SCRIPT =
  'for folder; do nice rm -rf -- "$folder" || { chmod -R u+rwx "$folder"; rm -rf -- "$folder"; }; done';

/** The trash that has been left to another process. */
const handedOver = new Set<string>();

/** Renames `path` into the trash of the folder that holds the copies, so that a kill leaves nothing half-deleted in use. */
export function moveToTrash(path: string | Buffer, copiesFolder: string): void {
  renameSync(path, join(copiesFolder, TRASH_PREFIX + randomUUID()));
}

/** Deletes the trash, including what a killed Reins left. A large amount is still being deleted when this resolves. */
export async function emptyTrash(copiesFolder: string): Promise<void> {
  const names = namesIn(copiesFolder).filter((name) => name.startsWith(TRASH_PREFIX));
  const paths = names.map((name) => join(copiesFolder, name)).filter((path) => !handedOver.has(path));
  const large: string[] = [];
  for (const path of paths) {
    if (statsAt(path)?.isDirectory() && (await hasEntries(toRaw(path), MANY_ENTRIES))) large.push(path);
    else await removeTree(path, NEVER);
  }
  if (large.length === 0) return;
  // A shell may be missing on Windows.
  await handOver(large).catch(() => Promise.all(large.map((path) => removeTree(path, NEVER))));
}

/** Starts a process that may outlive Reins, so that the exit does not wait for it either. */
async function handOver(folders: string[]): Promise<void> {
  const argv = [...shellArgv(REMOVE_SCRIPT), "bash", ...folders.map((folder) => withSlashes(folder))];
  const env = { PATH: process.env.PATH };
  const { child } = await launch(argv, { cwd: "/", env, stdio: ["ignore", "ignore", "ignore"], ...OWN_GROUP });
  child.unref();
  for (const folder of folders) handedOver.add(folder);
}
