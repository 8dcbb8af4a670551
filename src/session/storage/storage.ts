import { statSync } from "node:fs";
import { join } from "node:path";
import { DISK_FULL, hasCode, tolerate, UNREACHABLE, UNWRITABLE } from "../../system/errors.ts";
import { writePrivateFile } from "../../system/files/files.ts";
import { storeOf } from "../../system/files/paths.ts";
import type { Phrase } from "../../util/phrase.ts";
import { messageOf } from "../../util/text.ts";
import { texts } from "../texts.ts";
import { holdLease } from "./lease.ts";

const DEFAULT_MAX_MB = 10_240;
const SWEEP_EVERY_MS = 3_600_000;
/** How long the exit may wait for a running cleanup. The next run of Reins continues the cleanup. */
const CLOSE_TIMEOUT_MS = 200;

interface Limits {
  storage?: { max_size_mb?: number };
  undo?: { max_size_mb?: number };
}

/** The storage limit. By default it has room for two full snapshot stores, however large the user lets them grow. */
export const maxBytesIn = ({ storage, undo }: Limits): number =>
  (storage?.max_size_mb ?? Math.max(DEFAULT_MAX_MB, 2 * (undo?.max_size_mb ?? 0))) * 2 ** 20;

/** Limits the size of Reins's home folder: protects the stores that this process uses, and cleans up the others. */
export class Storage {
  readonly #leases = new Map<string, () => void>();
  readonly #stop = new AbortController();
  readonly #marker: string;
  #checkedAt = 0;
  #sweeping?: Promise<void>;
  #isOverCap = false;

  constructor(
    private readonly reinsHome: string,
    private readonly maxBytes: number,
    private readonly warn: (phrase: Phrase) => void,
  ) {
    this.#marker = join(reinsHome, "swept");
  }

  /** Nothing that is stored for this workspace expires until `close`. */
  use(workspace: string): void {
    if (!this.#leases.has(workspace) && !this.#stop.signal.aborted)
      this.#leases.set(workspace, holdLease(storeOf(this.reinsHome, workspace), workspace));
  }

  /** Deletes old data in the background, unless some Reins process has done so in the last hour. */
  sweepIfDue(): void {
    if (this.#sweeping || isRecent(this.#checkedAt)) return;
    this.#checkedAt = Date.now();
    if (isRecent(tolerate(UNREACHABLE, () => statSync(this.#marker))?.mtimeMs ?? 0)) return;
    this.#sweeping = this.#guard(() => this.#sweep()).finally(() => {
      this.#sweeping = undefined;
    });
  }

  /** Releases this process's stores. Call it when nothing uses them any more. */
  async close(): Promise<void> {
    const timer = setTimeout(() => this.#stop.abort(), CLOSE_TIMEOUT_MS);
    await this.#sweeping;
    const own = [...this.#leases.keys()].map((workspace) => storeOf(this.reinsHome, workspace));
    for (const release of this.#leases.values()) release();
    this.#leases.clear();
    // Drop caches at exit if storage is over the limit. Otherwise, for a user with one project, they would always be in
    // use and never shrink.
    if (this.#isOverCap) await this.#guard(() => this.#dropCaches(own));
    clearTimeout(timer);
    this.#stop.abort();
  }

  async #sweep(): Promise<void> {
    const { sweep } = await import("./sweep.ts");
    this.#isOverCap = !(await sweep(this.reinsHome, this.maxBytes, this.#stop.signal));
    writePrivateFile(this.#marker, "");
  }

  async #dropCaches(folders: string[]): Promise<void> {
    const { deleteExpired, expire, readStore } = await import("./stores.ts");
    const stores = folders.map(readStore).filter((store) => expire(store, ["caches"]));
    for (const store of stores) await deleteExpired(store, this.#stop.signal);
  }

  /**
   * Runs cleanup work and ignores file errors. A read-only or full home folder is reported when the conversation is
   * saved.
   */
  async #guard(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (this.#stop.signal.aborted || hasCode(error, [...UNWRITABLE, ...DISK_FULL])) return;
      this.warn(texts.sweepFailed(messageOf(error)));
    }
  }
}

/** A time in the future comes from a clock that has been set back, and must not block cleanup forever. */
const isRecent = (at: number): boolean => Math.abs(Date.now() - at) < SWEEP_EVERY_MS;
