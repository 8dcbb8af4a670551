import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import type { Processes } from "../system/processes/processes.ts";
import { HOLD_NAMESPACES, joinNamespaces, listMounted, type Overlay, planNamespaces } from "./namespaces.ts";

/**
 * A mount namespace in which a workspace copy sees folders of the original, such as `node_modules`, through overlays.
 * Nothing is copied, and every write goes to the copy's own layer. The namespace ends when its processes do.
 */
export class BorrowedFolders {
  private constructor(private readonly pid: number) {}

  /** Mounts the overlays. Returns undefined if any of them cannot be mounted. */
  static async mount(overlays: Overlay[], processes: Processes): Promise<BorrowedFolders | undefined> {
    const argv = [...(await planNamespaces(overlays, processes, true)), ...HOLD_NAMESPACES];
    const env = { PATH: process.env.PATH };
    const { child } = await processes.launch(argv, { cwd: "/", env, stdio: ["pipe", "pipe", "ignore"] });
    child.stdin?.on("error", () => {});
    const lines = createInterface(child.stdout as Socket)[Symbol.asyncIterator]();
    const pid = Number((await lines.next()).value ?? 0);
    for (const part of [child, child.stdin, child.stdout] as Socket[]) part.unref();
    if (pid && listMounted(overlays, pid).length === overlays.length) return new BorrowedFolders(pid);
    child.stdin?.end();
    return undefined;
  }

  /** A command prefix that runs a command with the overlays mounted. The command's network is unchanged. */
  get join(): string[] {
    return joinNamespaces(this.pid).filter((word) => word !== "--net");
  }

  /** Converts a path as commands see it to the path at which this process can reach the same file. */
  reach(path: string): string {
    return `/proc/${this.pid}/root${path}`;
  }
}
