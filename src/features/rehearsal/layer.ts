import { opendirSync, readdirSync, type Stats } from "node:fs";
import type { ChangedFile } from "../../core/events/changes.ts";
import { onDisk, type State } from "../../snapshots/change.ts";
import { hashFile } from "../../snapshots/objects.ts";
import { stateAt } from "../../snapshots/store.ts";
import { tolerate, UNREACHABLE } from "../../system/errors.ts";
import { statsAt } from "../../system/files/paths.ts";
import type { YieldToEventLoop } from "../../util/yielding.ts";

/** All paths in this file are "raw": each character stands for one byte, so names that are not UTF-8 survive. */
export interface Layers {
  /** The real folder. */
  lower: string;
  /** The overlay's upper layer, which holds the files that the command wrote. */
  upper: string;
  /** The folder as it looks after the command. */
  merged: string;
}

/**
 * A changed file. Its path has one character for each byte, is relative to the folder, and ends in a slash for a
 * folder.
 */
export interface Touched extends ChangedFile {
  /** The new state, if the file is small enough to compare with the real run. */
  state?: State;
}

const MAX_COMPARED_BYTES = 64 * 2 ** 20;

export const stateOfFile = (place: string | Buffer, stats = statsAt(place)): State =>
  stateAt(place, stats, () => hashFile(place));

/** Lists the changes in a layer. The time depends on the size of the changes, not of the folder. */
export async function readLayer(layers: Layers, yieldToEventLoop: YieldToEventLoop): Promise<Touched[]> {
  const touched: Touched[] = [];
  const at = (layer: keyof Layers, path: string): string | Buffer => onDisk(`${layers[layer]}/${path}`);
  const namesAt = (layer: keyof Layers, path: string): string[] =>
    tolerate(UNREACHABLE, () => readdirSync(at(layer, path), "latin1")) ?? [];

  async function remove(path: string, stats: Stats | undefined): Promise<void> {
    await yieldToEventLoop();
    if (!stats) return;
    if (!stats.isDirectory()) {
      touched.push({ path, change: "removed" });
      return;
    }
    const names = namesAt("lower", path);
    if (names.length === 0) touched.push({ path: `${path}/`, change: "removed" });
    for (const name of names) await remove(`${path}/${name}`, statsAt(at("lower", `${path}/${name}`)));
  }

  /**
   * Detects a folder that was removed and created again. Node cannot read the overlay's mark for that, but the folder's
   * old entries are hidden.
   */
  function wasMadeAnew(prefix: string, written: Set<string>): boolean {
    const folder = tolerate(UNREACHABLE, () => opendirSync(at("lower", prefix), { encoding: "latin1" }));
    let old = folder?.readSync();
    while (old && written.has(old.name)) old = folder?.readSync();
    folder?.closeSync();
    return Boolean(old && !statsAt(at("merged", prefix + old.name)));
  }

  async function walk(prefix: string, existed: boolean): Promise<void> {
    const written = new Set(namesAt("upper", prefix));
    if (!existed && written.size === 0) touched.push({ path: prefix, change: "added" });
    const lost = existed && wasMadeAnew(prefix, written) ? namesAt("lower", prefix) : [];
    for (const name of lost) if (!written.has(name)) await remove(prefix + name, statsAt(at("lower", prefix + name)));
    for (const name of written) await compare(prefix + name, existed ? statsAt(at("lower", prefix + name)) : undefined);
  }

  async function compare(path: string, old: Stats | undefined): Promise<void> {
    await yieldToEventLoop();
    const now = statsAt(at("upper", path));
    // An overlay marks what was deleted with a device file.
    if (!now || now.isCharacterDevice()) return remove(path, old);
    const wasSameKind = old?.isDirectory() === now.isDirectory();
    if (!wasSameKind) await remove(path, old);
    if (now.isDirectory()) {
      if (wasSameKind && old?.mode !== now.mode) touched.push({ path: `${path}/`, change: "changed" });
      return walk(`${path}/`, wasSameKind);
    }
    // The file may be unchanged, because just opening it for writing copies it into the layer.
    const mayBeSame = wasSameKind && old?.size === now.size;
    const state = mayBeSame || now.size <= MAX_COMPARED_BYTES ? stateOfFile(at("upper", path), now) : undefined;
    if (mayBeSame && state === stateOfFile(at("lower", path), old)) return;
    touched.push({ path, change: wasSameKind ? "changed" : "added", state });
  }

  await walk("", true);
  return touched;
}
