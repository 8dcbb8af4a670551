import { lstatSync, readdirSync, readlinkSync, statSync } from "node:fs";
import { tolerate, UNREACHABLE } from "../../system/errors.ts";
import { statsAt } from "../../system/files/paths.ts";
import { PLATFORM } from "../../system/platform.ts";
import { runProgramSync } from "../../system/processes/execa.ts";
import { mainFileOf } from "../databases.ts";

/**
 * Errors to ignore while listing open files. A process may exit while it is being inspected, and its file may be on a
 * disk that is no longer mounted.
 */
const OUT_OF_SIGHT = [...UNREACHABLE, "ESRCH", "ESTALE", "EIO", "ENOTCONN", "EINVAL"];
const LSOF_TIMEOUT_MS = 10_000;
const DELETED = " (deleted)";

/**
 * The files that running programs have open for writing. If such a file were replaced, the program's later writes would
 * be lost.
 */
export class OpenFiles {
  /**
   * The open files, each as "DEVICE INODE", or as "PATH (deleted)" if it was deleted. The set is filled on first use.
   */
  #files?: Set<string>;

  /**
   * Whether a program has the file open for writing. `place` converts the path to its name on disk. A SQLite journal
   * counts as open whenever its database is open.
   */
  isBeingWritten(path: string, place: (path: string) => string | Buffer): boolean {
    return [...new Set([path, mainFileOf(path)])].some((each) => {
      const stats = statsAt(place(each));
      return stats?.isFile() === true && this.#list().has(`${stats.dev} ${stats.ino}`);
    });
  }

  /**
   * Whether a program still writes to a deleted file that had this absolute path. This can be detected only on Linux.
   */
  isWrittenAfterDeletion(path: string): boolean {
    return PLATFORM === "linux" && this.#list().has(path + DELETED);
  }

  #list(): Set<string> {
    this.#files ??= new Set(PLATFORM === "darwin" ? listByLsof() : listByProc());
    return this.#files;
  }
}

/**
 * Lists the open files from `/proc`. Windows has no `/proc`, but it refuses by itself to replace a file that is open.
 */
function* listByProc(): Generator<string> {
  const namesIn = (folder: string): string[] => tolerate(OUT_OF_SIGHT, () => readdirSync(folder)) ?? [];
  for (const pid of namesIn("/proc").filter((name) => /^\d+$/.test(name))) {
    for (const link of namesIn(`/proc/${pid}/fd`).map((name) => `/proc/${pid}/fd/${name}`)) {
      // The permission bits of the link in `/proc` show whether the file was opened for writing.
      const stats = tolerate(OUT_OF_SIGHT, () => (lstatSync(link).mode & 0o200 ? statSync(link) : undefined));
      if (!stats?.isFile()) continue;
      yield `${stats.dev} ${stats.ino}`;
      if (stats.nlink === 0) yield tolerate(OUT_OF_SIGHT, () => readlinkSync(link, "latin1")) ?? "";
    }
  }
}

function listByLsof(): string[] {
  const options = { timeout: LSOF_TIMEOUT_MS, maxBuffer: 2 ** 28 } as const;
  const output = runProgramSync("/usr/sbin/lsof", ["-n", "-P", "-w", "-F", "faDi"], options).stdout.toString();
  return [...output.matchAll(/^a[wu]\nD(\w+)\ni(\d+)$/gm)].map(([, device, inode]) => `${Number(device)} ${inode}`);
}
