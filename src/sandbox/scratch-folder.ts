import { constants, cpSync, existsSync, lstatSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import type { SandboxDenial } from "../core/events/result.ts";
import { tolerate, UNREACHABLE, UNWRITABLE } from "../system/errors.ts";
import { makePrivateFolder } from "../system/files/files.ts";
import { namesIn, realPath } from "../system/files/paths.ts";
import { PLATFORM } from "../system/platform.ts";

const MAY_MOVE = /\b(mv|move|rename\w*|remove-source-files)\b/;
/** A new file's modification time is not earlier than its creation time, except by one tick of the clock. */
const CLOCK_TICK_MS = 2;
const MAX_ENTRIES_CHECKED = 5000;

/**
 * A temporary folder for the sandbox's own files. Its `tmp` is the private `/tmp`, which is deleted when Reins exits.
 */
export class ScratchFolder {
  readonly path: string;
  readonly temp: string;
  /** The paths, relative to `/tmp`, that commands have moved there. Each may be the only copy of a user's file. */
  readonly #movedIn = new Set<string>();
  readonly #keptAt: string;

  /** Files that commands move into `/tmp` are copied to a folder inside `keepIn`. */
  constructor(keepIn: string) {
    // On macOS a socket's path may have only 104 bytes, and the usual temporary folder takes half of them.
    this.path = realPath(mkdtempSync(join(PLATFORM === "darwin" ? "/tmp" : tmpdir(), "reins-sandbox-")));
    this.temp = join(this.path, "tmp");
    this.#keptAt = join(keepIn, `tmp-${basename(this.path).slice(-6)}`);
    mkdirSync(this.temp);
  }

  /**
   * Finds the files that a command moved into `/tmp`. A moved file has a modification time older than its creation
   * time.
   */
  findMovedIn(script: string): SandboxDenial[] {
    if (!MAY_MOVE.test(script) || !/tmp|temp/i.test(script)) return [];
    const found: string[] = [];
    const queue = namesIn(this.temp).filter((name) => name !== ".caches");
    for (const name of queue) {
      const stats = tolerate(UNREACHABLE, () => lstatSync(join(this.temp, name)));
      if (!stats || this.#movedIn.has(name)) continue;
      if (stats.mtimeMs < (stats.birthtimeMs || stats.ctimeMs) - CLOCK_TICK_MS) found.push(name);
      else if (stats.isDirectory() && queue.length < MAX_ENTRIES_CHECKED)
        for (const child of namesIn(join(this.temp, name))) queue.push(join(name, child));
    }
    for (const name of found) {
      this.#movedIn.add(name);
      // Save a copy of the file now, because Reins may be killed before it can do so at exit.
      this.#keep(name);
    }
    return found.slice(0, 1).map((name) => ({ kind: "movedToTemp", path: join("/tmp", name), to: this.#keptAt }));
  }

  remove(): void {
    for (const name of this.#movedIn) this.#keep(name);
    this.#movedIn.clear();
    tolerate([...UNWRITABLE, "ENOTEMPTY"], () => rmSync(this.path, { recursive: true, force: true }));
  }

  #keep(name: string): void {
    const from = join(this.temp, name);
    // Do not follow links, because a command may have replaced a folder with a link.
    if (!existsSync(from) || realPath(dirname(from)) !== dirname(from)) return;
    const to = join(this.#keptAt, name);
    makePrivateFolder(this.#keptAt);
    rmSync(to, { recursive: true, force: true });
    cpSync(from, to, { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE });
  }
}
