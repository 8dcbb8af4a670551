import { closeSync, constants, mkdtempSync, openSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PLATFORM } from "../platform.ts";
import { spawnProgram } from "./execa.ts";

export interface Pipe {
  read: number;
  write: number;
}

/** How many pipes are created at once. Creating them needs a `mkfifo` process, so it is done in batches. */
const BATCH = 24;

/**
 * Creates real pipes for child processes. Node uses sockets instead, which a child cannot open again as `/dev/stdout`
 * or `/dev/stderr`.
 */
export class Pipes {
  #spare: Pipe[] = [];
  #failed = PLATFORM === "win32";

  /**
   * Returns an unused pipe, or undefined if none can be created. Most commands work without one, and the others report
   * their own error.
   */
  async take(): Promise<Pipe | undefined> {
    if (this.#spare.length === 0) await this.fill();
    return this.#spare.pop();
  }

  async fill(): Promise<void> {
    if (this.#spare.length > 0 || this.#failed) return;
    const made = await makePipes().catch(() => []);
    this.#failed = made.length === 0;
    this.#spare.push(...made);
  }

  close(): void {
    for (const { read, write } of this.#spare.splice(0)) {
      closeSync(read);
      closeSync(write);
    }
  }
}

async function makePipes(): Promise<Pipe[]> {
  const folder = mkdtempSync(join(tmpdir(), "reins-pipes-"));
  try {
    const paths = Array.from({ length: BATCH }, (_, i) => join(folder, String(i)));
    const { failed } = await spawnProgram("mkfifo", paths, { env: process.env, stdio: ["ignore", "ignore", "ignore"] });
    if (failed) return [];
    return paths.map((path) => ({
      read: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK),
      write: openSync(path, constants.O_WRONLY),
    }));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
