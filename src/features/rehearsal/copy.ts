import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import {
  HOLD_NAMESPACES,
  joinNamespaces,
  listMounted,
  listMountPoints,
  type Overlay,
  planNamespaces,
} from "../../sandbox/namespaces.ts";
import { makePrivateFolder } from "../../system/files/files.ts";
import { namesIn } from "../../system/files/paths.ts";
import { OWN_GROUP, shellArgv } from "../../system/platform.ts";
import { launch } from "../../system/processes/launch.ts";
import { readProc } from "../../system/processes/proc.ts";
import type { Processes } from "../../system/processes/processes.ts";
import { isInside } from "../../util/paths.ts";
import { compose, UserError } from "../../util/phrase.ts";
import { quoteWord } from "../../util/shell-words.ts";
import { texts } from "./texts.ts";

/**
 * A shell script that deletes the temporary layers when the command that holds the namespaces ends. It starts first,
 * and runs outside the namespaces in its own session, so that it cleans up even if Reins is killed.
 */
const SUPERVISE = `
trap '' HUP INT PIPE TERM
read -r -d '' command && (eval "$command")
tidy() { chmod -R u+rwx "./$1"; rm -rf "./$1"; }
for name in $SCRATCH; do tidy "$name" || { sleep 1; tidy "$name"; }; done 2>/dev/null`;

/** An overlay of the folders for one command. All writes go to temporary layers, which are then deleted. */
export class ThrowawayCopy {
  readonly scratch: string;
  /** The overlays that could be mounted. */
  mounted: Overlay[] = [];
  #pid = 0;
  #holder?: { child: ChildProcessWithoutNullStreams; ended: Promise<unknown> };

  constructor(
    private readonly home: string,
    private readonly roots: string[],
  ) {
    // Look for mount points inside the folders, because an overlay would hide their content.
    const below = listMountPoints("self").find((point) =>
      roots.some((root) => point !== root && isInside(point, root)),
    );
    if (below) throw new UserError(texts.mountBelow(below));
    makePrivateFolder(home);
    this.scratch = join(home, `${process.pid}-${randomBytes(4).toString("hex")}`);
  }

  /** Mounts the overlays. The caller must call `close` afterwards, even if this fails. */
  async open(caches: Overlay[], processes: Processes): Promise<void> {
    const { scratch } = this;
    const isStale = (name: string): boolean => /^\d+-\w+$/.test(name) && !existsSync(`/proc/${name.split("-")[0]}`);
    const env = {
      PATH: process.env.PATH,
      SCRATCH: [basename(scratch), ...namesIn(this.home).filter(isStale)].join(" "),
    };
    const launched = await launch(shellArgv(SUPERVISE), { cwd: this.home, env, ...OWN_GROUP });
    const child = launched.child as ChildProcessWithoutNullStreams;
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    const ended = new Promise((resolve) => child.on("close", resolve).on("error", resolve));
    this.#holder = { child, ended };
    child.stdin.on("error", () => {});
    let errors = "";
    child.stderr.on("data", (chunk) => {
      errors += chunk;
    });

    mkdirSync(join(scratch, "tmp"), { recursive: true, mode: 0o700 });
    const own = this.roots.map((root, i) => ({ lower: root, layer: join(scratch, `root-${i}`), target: root }));
    const namespaces = await planNamespaces([...caches, ...own], processes, true);
    child.stdin.write(`cd ${quoteWord(scratch)} && ${[...namespaces, ...HOLD_NAMESPACES].map(quoteWord).join(" ")}\0`);
    this.#pid = Number((await lines.next()).value ?? 0);
    this.mounted = this.#pid ? listMounted([...caches, ...own], this.#pid) : [];
    if (own.every((overlay) => this.mounted.includes(overlay))) return;
    await this.close();
    throw new UserError(texts.noOverlay(compose(() => errors.trim().split("\n")[0] ?? "")));
  }

  get join(): string[] {
    return joinNamespaces(this.#pid);
  }

  /** The paths of a root's merged view after the command, and of the layer with the command's writes. */
  placesOf(root: string): { merged: string; upper: string } {
    const holder = `/proc/${this.#pid}`;
    return { merged: `${holder}/root${root}`, upper: `${holder}/cwd/root-${this.roots.indexOf(root)}/upper` };
  }

  /**
   * Whether the command tried to use the network. This reads the kernel's counters of failed connections, so it also
   * detects a command that fails silently.
   */
  get triedTheNetwork(): boolean {
    const lines = readProc(this.#pid, "net/snmp").split("\n");
    const counter = (protocol: string, name: string): number => {
      const [names = [], values = []] = lines
        .filter((line) => line.startsWith(`${protocol}:`))
        .map((line) => line.split(" "));
      return Number(values[names.indexOf(name)] ?? 0);
    };
    const failures = counter("Ip", "OutNoRoutes") + counter("Tcp", "AttemptFails") + counter("Udp", "NoPorts");
    return failures > 0 || /^Ip6OutNoRoutes\s+[1-9]/m.test(readProc(this.#pid, "net/snmp6"));
  }

  async close(): Promise<void> {
    this.#holder?.child.stdin.end();
    await this.#holder?.ended;
  }
}
