import { cpSync, existsSync, linkSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { tolerate } from "../../system/errors.ts";
import { makePrivateFolder } from "../../system/files/files.ts";
import { hashIn, kindOf, readable, type State } from "../change.ts";
import type { ObjectStore } from "../objects.ts";

/** The parts of a git folder that hold its refs, in any format. */
const REF_STORAGE = ["HEAD", "commondir", "config", "packed-refs", "refs", "reftable", "logs/refs/stash"];

export interface ScratchPlan {
  /** The real folder that holds the objects. It may be gone. */
  commonFolder: string;
  /** The subfolders of `commonFolder` whose refs are copied, such as "." and "worktrees/name". */
  refsOf: string[];
  /** The files to replace in the temporary repository: maps each path, relative to `commonFolder`, to its new state. */
  overlay: Map<string, State>;
}

/** Builds a throwaway git folder from the real one and from snapshots, so that git can be asked about an earlier state. */
export function withScratchRepository<Value>(
  { commonFolder, refsOf, overlay }: ScratchPlan,
  objects: ObjectStore,
  work: (scratch: string) => Value,
): Value {
  const parent = join(dirname(objects.folder), "scratch");
  makePrivateFolder(parent);
  const scratch = mkdtempSync(join(parent, "git-"));
  try {
    for (const name of refsOf.flatMap((folder) => REF_STORAGE.map((part) => join(folder, part)))) {
      const source = join(commonFolder, name);
      if (existsSync(source)) cpSync(source, join(scratch, name), { recursive: true, dereference: true });
    }
    for (const [path, state] of overlay) place(join(scratch, readable(path)), state, objects);
    mkdirSync(join(scratch, "refs"), { recursive: true });
    mkdirSync(join(scratch, "objects/info"), { recursive: true });
    writeFileSync(join(scratch, "objects/info/alternates"), `${join(commonFolder, "objects")}\n`);
    return work(scratch);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function place(path: string, state: State, objects: ObjectStore): void {
  if (kindOf(state) === "folder") return;
  tolerate(["ENOTDIR"], () => rmSync(path, { recursive: true, force: true }));
  const id = hashIn(state);
  if (!id) return;
  mkdirSync(dirname(path), { recursive: true });
  // A hard link avoids copying a large pack, if the file system supports links.
  const linked = tolerate(["EPERM", "ENOTSUP", "EMLINK"], () => linkSync(objects.pathOf(id), path) ?? true);
  if (!linked) cpSync(objects.pathOf(id), path);
}
