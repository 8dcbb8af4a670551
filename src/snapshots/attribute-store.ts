import { hash } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { type Attributes, readOwnAttributes } from "../system/files/attributes.ts";
import { readState, writeState } from "../system/files/files.ts";
import { namesIn } from "../system/files/paths.ts";

type Stored = { attributes: Record<string, string> };

const ID_LENGTH = 64;

/**
 * Keeps the ACL and the extended attributes of copied files, by path and content. Few files have any, so they are not
 * part of a file's state.
 */
export class AttributeStore {
  #names?: Set<string>;

  constructor(private readonly folder: string) {}

  /** `id` is the hash of the content of the file at `path`. Pass `file` if it is open already. */
  save(path: string | Buffer, id: string, file?: number): void {
    const attributes = readOwnAttributes(file ?? path);
    this.#names ??= new Set(namesIn(this.folder));
    if (attributes.size === 0 && this.#names.size === 0) return;
    const name = nameOf(path, id);
    if (attributes.size > 0) {
      const encoded = [...attributes].map(([key, value]) => [key, value.toString("base64")]);
      writeState<Stored>(join(this.folder, name), { attributes: Object.fromEntries(encoded) });
      this.#names.add(name);
    } else if (this.#names.delete(name)) rmSync(join(this.folder, name), { force: true });
  }

  find(path: string | Buffer, id: string): Attributes | undefined {
    const { attributes } = readState<Stored>(join(this.folder, nameOf(path, id)));
    return attributes && new Map(Object.entries(attributes).map(([key, value]) => [key, Buffer.from(value, "base64")]));
  }

  /** Removes the attributes of contents that are no longer stored. */
  prune(isStored: (id: string) => boolean): void {
    for (const name of namesIn(this.folder))
      if (!isStored(name.slice(0, ID_LENGTH))) rmSync(join(this.folder, name), { force: true });
  }
}

const nameOf = (path: string | Buffer, id: string): string => `${id}-${hash("sha256", path).slice(0, 16)}.json`;
