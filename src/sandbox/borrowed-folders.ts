import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import type { Processes } from "../system/processes/processes.ts";
import { joinNamespaces, listMounted, type Overlay, planNamespaces } from "./namespaces.ts";

/** Runs in the new namespace, and holds it until its input closes. */
const HOLD = 'echo "$$"; read -r _';

/**
 * A mount namespace in which a copy shows folders of the original, such as `node_modules`, through overlays. That takes
 * no time and no room, and every write goes to the copy's own layer. It ends with its processes.
 */
export class BorrowedFolders {
  private constructor(private readonly pid: number) {}

  /** Undefined unless every overlay could be mounted. */
  static async mount(overlays: Overlay[], processes: Processes): Promise<BorrowedFolders | undefined> {
    const argv = [...(await planNamespaces(overlays, processes, true)), "sh", "-c", HOLD];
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

  /** Put before a command, the result runs it with the overlays. It keeps the network that it had. */
  get join(): string[] {
    return joinNamespaces(this.pid).filter((word) => word !== "--net");
  }

  /** Where this process finds a path as commands see it. */
  reach(path: string): string {
    return `/proc/${this.pid}/root${path}`;
  }
}
