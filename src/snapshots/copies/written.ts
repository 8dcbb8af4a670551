import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readState, writeState } from "../../system/files/files.ts";
import { toRaw } from "../../system/files/ignores.ts";
import { statsAt } from "../../system/files/paths.ts";
import { isInside, wayTo } from "../../util/paths.ts";
import { hashIn, kindOf, parentOf, type State } from "../change.ts";
import { hashFile } from "../objects.ts";
import { stateAt } from "../store.ts";
import { MAX_KEPT_BYTES } from "./base.ts";
import { type CopyFolders, keepAppliedContent } from "./journal.ts";
import { placeIn } from "./walk.ts";

const fileOf = ({ dataFolder }: CopyFolders): string => join(dataFolder, "written.json");

/** Maps each path that a file tool wrote in the copy, and each folder above it, to its state before the first write. */
export const readWritten = (copy: CopyFolders): Map<string, State> =>
  new Map(readState<{ written: [string, State][] }>(fileOf(copy)).written);

/** Records that a file is about to be written on purpose, so that it is applied even if it lies in a generated folder. */
export function noteWrite(copy: CopyFolders, file: string): void {
  if (!isInside(file, copy.top)) return;
  const written = readWritten(copy);
  const first = toRaw(wayTo(file, copy.top));
  if (written.has(first) || /(^|\/)\.git(\/|$)/.test(first)) return;
  for (let path = first; path && !written.has(path); path = parentOf(path)) {
    const state = readStateIn(copy, path);
    const id = hashIn(state);
    const place = placeIn(toRaw(copy.top), path);
    if (id && (statsAt(place)?.size ?? Infinity) <= MAX_KEPT_BYTES) keepAppliedContent(copy, id, readFileSync(place));
    written.set(path, state);
  }
  writeState(fileOf(copy), { written: [...written] });
}

/** Reads the current state of a path in the copy, without following a link on the way to it. */
export function readStateIn(copy: CopyFolders, path: string): State {
  const parent = parentOf(path);
  if (parent && kindOf(readStateIn(copy, parent)) !== "folder") return "";
  const place = placeIn(toRaw(copy.top), path);
  return stateAt(place, statsAt(place), () => hashFile(place));
}
