import { PLATFORM } from "../system/platform.ts";
import type { Processes } from "../system/processes/processes.ts";
import { type CopyPlace, toCopy, toOrigin } from "../util/copy-paths.ts";
import { isInside } from "../util/paths.ts";
import type { BorrowedFolders } from "./borrowed-folders.ts";
import { AS_REAL_USER, isPrivileged, succeeds } from "./namespaces.ts";

/**
 * Makes a workspace copy appear to commands at the original's path, so that editable installs and absolute paths run
 * the copy's code.
 */
export class CopyView {
  borrowed?: BorrowedFolders;
  #isShown = false;
  #checked?: Promise<boolean>;

  /** `fill` copies whatever the copy still lacks. */
  constructor(
    private readonly copy: CopyPlace,
    private readonly processes: Processes,
    readonly fill: () => Promise<unknown>,
  ) {}

  /**
   * Whether this machine can mount a copy at the original's path. Until this resolves, the other methods assume that it
   * cannot.
   */
  check(): Promise<boolean> {
    this.#checked ??= this.#probe();
    return this.#checked;
  }

  /** Converts a path in the copy to the path that commands see. */
  show(path: string): string {
    return this.#isShown ? toOrigin(path, this.copy) : toCopy(path, this.copy);
  }

  /** Returns the command prefix that shows the copy to an unsandboxed command that starts in `folder`. */
  enter(folder: string): string[] {
    return this.#isShown ? this.#mount(folder) : [];
  }

  #mount(folder: string): string[] {
    const { top, originTop } = this.copy;
    const start = this.borrowed ? [...this.borrowed.join, "bwrap", ...(isPrivileged() ? [] : AS_REAL_USER)] : ["bwrap"];
    return [...start, "--dev-bind", "/", "/", "--bind", top, originTop, "--chdir", folder];
  }

  async #probe(): Promise<boolean> {
    if (PLATFORM !== "linux") return false;
    this.#isShown = await succeeds([...this.#mount("/"), "true"], "/", this.processes).catch(() => false);
    return this.#isShown;
  }
}

/**
 * Repeats each sandbox mount inside the workspace copy at the original's path, replacing the mounts inside the
 * original.
 */
export function mirrorMounts<Mount extends { path: string }>(mounts: Mount[], copy: CopyPlace | undefined): Mount[] {
  if (!copy) return mounts;
  const inCopy = mounts.filter(({ path }) => isInside(path, copy.top));
  const mirrored = inCopy.map((mount) => ({ ...mount, path: toOrigin(mount.path, copy) }));
  return [...mounts.filter(({ path }) => !isInside(path, copy.originTop)), ...mirrored];
}
