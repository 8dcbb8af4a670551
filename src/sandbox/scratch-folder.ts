import { constants, cpSync, existsSync, lstatSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import type { SandboxDenial } from "../core/events.ts";
import { tolerate, UNREACHABLE, UNWRITABLE } from "../system/errors.ts";
import { makePrivateFolder } from "../system/files/files.ts";
import { namesIn, realPath } from "../system/files/paths.ts";
import { PLATFORM } from "../system/platform.ts";

const MAY_MOVE = /\b(mv|move|rename\w*|remove-source-files)\b/;
/** A file that was written here is no older than the moment at which it was made, give or take the clock's tick. */
const CLOCK_TICK_MS = 2;
const MAX_ENTRIES_CHECKED = 5000;

/** The sandbox's own files outside it. `tmp` within it is the private `/tmp`, which is deleted at the end. */
export class ScratchFolder {
  readonly path: string;
  readonly temp: string;
  /** What commands have moved into `/tmp`, by its path from there. It may be the only copy, so it is not deleted. */
  readonly #movedIn = new Set<string>();
  readonly #keptAt: string;

  /** What was moved in ends up in a folder within `keepIn`. */
  constructor(keepIn: string) {
    // The path of a socket may have 104 bytes on macOS, where the usual folder takes half of them.
    this.path = realPath(mkdtempSync(join(PLATFORM === "darwin" ? "/tmp" : tmpdir(), "reins-sandbox-")));
    this.temp = join(this.path, "tmp");
    this.#keptAt = join(keepIn, `tmp-${basename(this.path).slice(-6)}`);
    mkdirSync(this.temp);
  }

  /** After a command: the files that it has moved here. A move between file systems keeps a file's older time. */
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
      // The copy is made now, because Reins may be killed before it exits in order.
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
    // A command may have put a link in a folder's place, which must not be followed.
    if (!existsSync(from) || realPath(dirname(from)) !== dirname(from)) return;
    const to = join(this.#keptAt, name);
    makePrivateFolder(this.#keptAt);
    rmSync(to, { recursive: true, force: true });
    cpSync(from, to, { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE });
  }
}
