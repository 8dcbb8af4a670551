import { type Dirent, readdirSync } from "node:fs";
import { tolerate, UNREACHABLE } from "../../system/errors.ts";
import { createYielder } from "../../util/yielding.ts";
import { onDisk } from "../change.ts";
import { isToolFolder } from "../folders.ts";

/** One entry that a walk found. Its path is relative to the walked folder, with one character for each byte. */
export interface Walked {
  path: string;
  kind: "file" | "folder" | "link";
  /** A folder that a tool can regenerate, such as `node_modules`. */
  isTool?: boolean;
  isUnreadable?: boolean;
}

export const placeIn = (root: string, path: string): string | Buffer => onDisk(path ? `${root}/${path}` : root);

/** Lists the contents of `root`, each folder before its contents. An entry that `wants` refuses is left out whole. */
export async function walkTree(
  root: string,
  wants: (entry: Walked) => boolean,
  signal?: AbortSignal,
): Promise<Walked[]> {
  const yieldToEventLoop = createYielder(signal);
  const found: Walked[] = [];
  const read = (path: string): Dirent[] | undefined =>
    tolerate(UNREACHABLE, () => readdirSync(placeIn(root, path), { encoding: "latin1", withFileTypes: true }));
  const visit = async (folder: string, entries: Dirent[]): Promise<void> => {
    await yieldToEventLoop();
    const names = entries.map(({ name }) => name);
    for (const entry of entries) {
      const path = folder ? `${folder}/${entry.name}` : entry.name;
      if (entry.isDirectory()) {
        const inner = read(path);
        const isTool = isToolFolder(entry.name, names, inner?.map(({ name }) => name) ?? []);
        const walked: Walked = { path, kind: "folder", isTool, isUnreadable: !inner };
        if (!wants(walked)) continue;
        found.push(walked);
        await visit(path, inner ?? []);
      } else if (entry.isFile() || entry.isSymbolicLink()) {
        // Sockets, pipes and devices hold no data, so they are not listed.
        const walked: Walked = { path, kind: entry.isFile() ? "file" : "link" };
        if (wants(walked)) found.push(walked);
      }
    }
  };
  await visit("", read("") ?? []);
  return found;
}

/** Whether a folder holds at least `wanted` entries at any depth. It goes no deeper once it has found that many. */
export async function hasEntries(root: string, wanted: number): Promise<boolean> {
  let count = 0;
  await walkTree(root, () => ++count < wanted);
  return count >= wanted;
}
