import { existsSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Settings } from "../../settings/settings.ts";
import { MISSING, tolerate } from "../../system/errors.ts";
import { makePrivateFolder } from "../../system/files/files.ts";
import { CANNOT_STORE } from "../../system/files/locks.ts";
import { namesIn } from "../../system/files/paths.ts";
import { identifyFolder, readFolderId, readLease, whileUnused } from "./lease.ts";

/** `conversations` is last, so that a move that was interrupted is continued. Trust and rules belong to a path. */
const MOVED_PARTS = ["snapshots", "conversations"];

/** If the workspace was renamed or moved on its disk, takes over the conversations and snapshots of its old path. */
export function followMovedWorkspace({ store, workspace, copy }: Settings): void {
  if (copy || existsSync(join(store, "conversations"))) return;
  const id = identifyFolder(workspace);
  if (!id) return;
  const hasMovedHere = (other: string): boolean =>
    readFolderId(other) === id &&
    existsSync(join(other, "conversations")) &&
    !existsSync(readLease(other).workspace ?? workspace);
  const old = namesIn(dirname(store))
    .map((name) => join(dirname(store), name))
    .find(hasMovedHere);
  if (!old) return;
  const move = (): void => {
    makePrivateFolder(store);
    for (const part of MOVED_PARTS) tolerate(MISSING, () => renameSync(join(old, part), join(store, part)));
  };
  tolerate([...CANNOT_STORE, "ENOTEMPTY", "EEXIST"], () => whileUnused(old, move));
}
