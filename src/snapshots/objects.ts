import { createHash, hash, randomBytes } from "node:crypto";
import {
  appendFileSync,
  chmodSync,
  closeSync,
  constants,
  copyFile,
  copyFileSync,
  createReadStream,
  existsSync,
  openSync,
  type PathLike,
  read,
  readFileSync,
  readSync,
  rmSync,
  statfsSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { promisify } from "node:util";
import { MISSING, tolerate } from "../system/errors.ts";
import { makePrivateFolder } from "../system/files/files.ts";
import { renameWithRetries } from "../system/files/rename.ts";
import { UserError } from "../util/phrase.ts";
import { texts } from "./texts.ts";

const BLOCK_BYTES = 4096;
const CHUNK_BYTES = 2 ** 20;
/** The store stops growing when the disk has only this much free, or a tenth of its size if that is less. */
const RESERVE_BYTES = 2 ** 30;
const DISK_CHECK_MS = 1000;
const USAGE_WIDTH = 20;
/** The fraction of the store's size limit that one file may use, so that a few versions of it still fit. */
const FILE_SHARE = 1 / 8;

const chunk = Buffer.allocUnsafe(CHUNK_BYTES);

export const blocksFor = (size: number): number => Math.ceil(size / BLOCK_BYTES) * BLOCK_BYTES;

export function hashFile(path: PathLike): string {
  const digest = createHash("sha256");
  const file = openSync(path, "r");
  try {
    for (let size = readSync(file, chunk); size > 0; size = readSync(file, chunk))
      digest.update(chunk.subarray(0, size));
  } finally {
    closeSync(file);
  }
  return digest.digest("hex");
}

/** Stores file contents by hash, up to a size limit. */
export class ObjectStore {
  /** The store's size in bytes: the total that was last read from disk, and what this process has added since. */
  #usage = { known: 0, added: 0 };
  #disk = { spare: 0, at: -Infinity };
  /** The bytes reserved for copies that are in progress. */
  #reserved = 0;

  constructor(
    readonly folder: string,
    readonly capBytes: number,
  ) {}

  /**
   * Whether the usage file exists. If not, the store is new, from an earlier release or emptied by hand, and its
   * listings are not valid.
   */
  get isCounted(): boolean {
    return existsSync(this.#usagePath);
  }

  get largestFile(): number {
    return this.capBytes * FILE_SHARE;
  }

  /**
   * A file over the size limit is stored only after a command deleted it. It reuses the freed disk space, so it is not
   * counted.
   */
  countedBytes(size: number): number {
    return size > this.largestFile ? 0 : blocksFor(size);
  }

  get usedBytes(): number {
    return this.#usage.known + this.#usage.added;
  }

  /** Saves the usage count. If several processes add at once, the count is slightly wrong until the next pruning. */
  syncUsage(counted?: number): void {
    const before = tolerate(MISSING, () => Number(readFileSync(this.#usagePath, "utf8"))) || 0;
    const { added } = this.#usage;
    this.#usage = { known: counted ?? before + added, added: 0 };
    if (counted === undefined && added === 0) return;
    this.#disk.at = -Infinity;
    makePrivateFolder(this.folder);
    // Overwrite the number in place, because ext4 waits for the disk when a file that was truncated is closed.
    const flag = constants.O_WRONLY | constants.O_CREAT;
    const file = openSync(this.#usagePath, flag, 0o600);
    try {
      writeFileSync(file, String(this.#usage.known).padEnd(USAGE_WIDTH));
    } finally {
      closeSync(file);
    }
  }

  hasRoom(size: number): boolean {
    return this.fitsOnDisk(size) && this.usedBytes + this.#reserved + blocksFor(size) <= this.capBytes;
  }

  fitsOnDisk(size: number): boolean {
    if (performance.now() - this.#disk.at > DISK_CHECK_MS) {
      makePrivateFolder(this.folder);
      const { bavail, blocks, bsize } = statfsSync(this.folder);
      this.#disk = { spare: bavail * bsize - Math.min(RESERVE_BYTES, (blocks * bsize) / 10), at: performance.now() };
    }
    return this.#reserved + blocksFor(size) <= this.#disk.spare;
  }

  put(bytes: Buffer): string {
    const id = hash("sha256", bytes);
    const path = this.pathOf(id);
    if (this.sizeOf(id) === bytes.length) return id;
    // Write directly, without a temporary file: if Reins is killed while writing, the incomplete copy is recognized by
    // its size.
    const write = (): true => {
      writeFileSync(path, bytes, { mode: 0o600 });
      return true;
    };
    try {
      if (!tolerate(MISSING, write)) {
        makePrivateFolder(dirname(path));
        write();
      }
    } catch (error) {
      tolerate(MISSING, () => rmSync(path));
      throw error;
    }
    this.#count(bytes.length);
    return id;
  }

  /** Stores a large file. It is cloned if the file system supports that, and otherwise copied without blocking. */
  async putFile(source: PathLike, size: number, signal: AbortSignal): Promise<string> {
    const draft = this.#draftPath();
    this.#reserved += blocksFor(size);
    try {
      await promisify(copyFile)(source, draft, constants.COPYFILE_FICLONE);
      const digest = createHash("sha256");
      for await (const piece of createReadStream(draft, { highWaterMark: CHUNK_BYTES, signal })) digest.update(piece);
      return this.#adopt(draft, digest.digest("hex"));
    } finally {
      this.#reserved -= blocksFor(size);
      rmSync(draft, { force: true });
    }
  }

  /** Stores a file through its descriptor, which works even after the file was deleted. */
  async putOpenFile(file: number): Promise<string> {
    const draft = this.#draftPath();
    const digest = createHash("sha256");
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    try {
      for (let position = 0, size = -1; size !== 0; position += size) {
        size = (await promisify(read)(file, buffer, 0, CHUNK_BYTES, position)).bytesRead;
        digest.update(buffer.subarray(0, size));
        appendFileSync(draft, buffer.subarray(0, size), { mode: 0o600 });
      }
      return this.#adopt(draft, digest.digest("hex"));
    } finally {
      rmSync(draft, { force: true });
      this.#disk.at = -Infinity;
    }
  }

  putFileSync(source: PathLike): string {
    if (statSync(source).size <= CHUNK_BYTES) return this.put(readFileSync(source));
    const draft = this.#draftPath();
    try {
      copyFileSync(source, draft, constants.COPYFILE_FICLONE);
      return this.#adopt(draft, hashFile(draft));
    } finally {
      rmSync(draft, { force: true });
    }
  }

  sizeOf(id: string): number | undefined {
    return tolerate(MISSING, () => statSync(this.pathOf(id), { throwIfNoEntry: false }))?.size;
  }

  isIntact(id: string): boolean {
    const found = tolerate(MISSING, () => hashFile(this.pathOf(id)));
    // Delete the damaged copy. Otherwise it would be taken for a good one the next time this content is stored.
    if (found && found !== id) rmSync(this.pathOf(id));
    return found === id;
  }

  /** Throws if the stored content is damaged, so that it never reaches the workspace. */
  verify(id: string): void {
    if (!this.isIntact(id)) throw new UserError(texts.snapshotDamaged(dirname(this.folder)));
  }

  /** Reads stored content. Returns undefined if it no longer exists, or is larger than `most` bytes. */
  read(id: string, most = Infinity): Buffer | undefined {
    const size = this.sizeOf(id);
    return size === undefined || size > most ? undefined : readFileSync(this.pathOf(id));
  }

  /** Returns the path of the stored content, or undefined if it is not stored. */
  findPath(id?: string): string | undefined {
    return id && this.sizeOf(id) !== undefined ? this.pathOf(id) : undefined;
  }

  pathOf(id: string): string {
    return `${this.folder}/${id.slice(0, 2)}/${id.slice(2)}`;
  }

  get #usagePath(): string {
    return `${this.folder}/usage`;
  }

  #draftPath(): string {
    makePrivateFolder(`${this.folder}/drafts`);
    return `${this.folder}/drafts/${randomBytes(8).toString("hex")}`;
  }

  #adopt(draft: string, id: string): string {
    const { size } = statSync(draft);
    if (this.sizeOf(id) === size) return id;
    chmodSync(draft, 0o600);
    makePrivateFolder(dirname(this.pathOf(id)));
    renameWithRetries(draft, this.pathOf(id));
    this.#count(size);
    return id;
  }

  #count(size: number): void {
    this.#usage.added += this.countedBytes(size);
    this.#disk.spare -= blocksFor(size);
  }
}
