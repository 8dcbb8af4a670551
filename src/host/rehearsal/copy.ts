import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { isInside } from "../../core/paths.ts";
import { compose, UserError } from "../../i18n/phrase.ts";
import { rehearsal as phrases } from "../../i18n/rehearsal.ts";
import { MISSING, tolerate } from "../errors.ts";
import { makePrivateFolder } from "../files.ts";
import { namesIn } from "../paths.ts";
import { OWN_GROUP } from "../platform.ts";
import { isPrivileged, joining, newNamespaces } from "../sandbox/namespaces.ts";

/**
 * Runs in the new namespaces, and holds them until its input closes. The folders are named by links, since mount
 * options cannot spell every path. Where the disk cannot hold a layer, as in a container, memory does.
 */
const HOLD = `
overlay() {
  mkdir -p "layers/$1/upper" "layers/$1/work" &&
    mount -t overlay overlay -o "lowerdir=$1,upperdir=layers/$1/upper,workdir=layers/$1/work,userxattr,volatile" "$1"
}
for link in cache-*; do [ -L "$link" ] && overlay "$link" 2>/dev/null && echo "$link" & done
wait
for link in root-*; do
  overlay "$link" 2>/dev/null || { mount -t tmpfs tmpfs "layers/$link" && overlay "$link"; } || exit 1
done
echo "ready $$"
read -r _`;
/**
 * Outside the namespaces, and in a session of its own, so that it also tidies up after Reins is killed. It starts
 * before there is anything to tidy, and waits for a line that says the folder is laid out.
 */
const SUPERVISE = `
trap '' HUP INT PIPE TERM
read -r _ && "$@"
tidy() { chmod -R u+rwx "./$1"; rm -rf "./$1"; }
for name in $SCRATCH; do tidy "$name" || { sleep 1; tidy "$name"; }; done 2>/dev/null`;

/** Folders as one command sees them, with all that it writes going to layers that are thrown away. */
export class ThrowawayCopy {
  readonly privileged = isPrivileged();
  readonly scratch: string;
  /** The caches that got a layer. */
  caches: string[] = [];
  #pid = 0;
  #holder?: { child: ChildProcessWithoutNullStreams; ended: Promise<unknown> };

  constructor(
    private readonly home: string,
    private readonly roots: string[],
  ) {
    const below = mountPoints().find((point) => roots.some((root) => point !== root && isInside(point, root)));
    if (below) throw new UserError(phrases.mountBelow(below));
    makePrivateFolder(home);
    this.scratch = join(home, `${process.pid}-${randomBytes(4).toString("hex")}`);
  }

  /** Whether or not this succeeds, `close` must follow. */
  async open(caches: string[]): Promise<void> {
    const { scratch } = this;
    const isStale = (name: string): boolean => /^\d+-\w+$/.test(name) && !existsSync(`/proc/${name.split("-")[0]}`);
    const env = {
      PATH: process.env.PATH,
      SCRATCH: [basename(scratch), ...namesIn(this.home).filter(isStale)].join(" "),
    };
    const hold = ["bwrap", ...newNamespaces(this.privileged), "--chdir", scratch, "sh", "-c", HOLD];
    const child = spawn("sh", ["-c", SUPERVISE, "sh", ...hold], { cwd: this.home, env, ...OWN_GROUP });
    const ended = new Promise((resolve) => child.on("close", resolve).on("error", resolve));
    this.#holder = { child, ended };
    child.stdin.on("error", () => {});
    let errors = "";
    child.stderr.on("data", (chunk) => {
      errors += chunk;
    });

    mkdirSync(scratch, { mode: 0o700 });
    for (const [i, root] of this.roots.entries()) symlinkSync(root, join(scratch, `root-${i}`));
    for (const [i, cache] of caches.entries()) symlinkSync(cache, join(scratch, `cache-${i}`));
    mkdirSync(join(scratch, "tmp"));
    writeFileSync(join(scratch, "empty"), "");
    child.stdin.write("\n");

    let said = "";
    for await (const chunk of child.stdout.iterator({ destroyOnReturn: false })) {
      said += chunk;
      this.#pid = Number(/^ready (\d+)\n/m.exec(said)?.[1] ?? 0);
      if (this.#pid) break;
    }
    child.stdout.resume();
    this.caches = caches.filter((_, i) => said.includes(`cache-${i}\n`));
    if (this.#pid) return;
    await ended;
    throw new UserError(phrases.noOverlay(compose(() => errors.trim().split("\n")[0] ?? "")));
  }

  get join(): string[] {
    return joining(this.#pid, this.privileged);
  }

  /** Where this process finds a root as the command has left it, and the layer that holds what it wrote. */
  placesOf(root: string): { merged: string; upper: string } {
    const holder = `/proc/${this.#pid}`;
    return { merged: `${holder}/root${root}`, upper: `${holder}/cwd/layers/root-${this.roots.indexOf(root)}/upper` };
  }

  /** The kernel counts what found no route or no listener, so a command that fails in silence shows too. */
  get triedTheNetwork(): boolean {
    const read = (name: string): string =>
      tolerate(MISSING, () => readFileSync(`/proc/${this.#pid}/net/${name}`, "utf8")) ?? "";
    const lines = read("snmp").split("\n");
    const counter = (protocol: string, name: string): number => {
      const [names = [], values = []] = lines
        .filter((line) => line.startsWith(`${protocol}:`))
        .map((line) => line.split(" "));
      return Number(values[names.indexOf(name)] ?? 0);
    };
    const failures = counter("Ip", "OutNoRoutes") + counter("Tcp", "AttemptFails") + counter("Udp", "NoPorts");
    return failures > 0 || /^Ip6OutNoRoutes\s+[1-9]/m.test(read("snmp6"));
  }

  async close(): Promise<void> {
    this.#holder?.child.stdin.end();
    await this.#holder?.ended;
  }
}

/** An overlay would hide what is mounted inside its folder. */
function mountPoints(): string[] {
  const lines = readFileSync("/proc/self/mountinfo", "utf8").trim().split("\n");
  const unescaped = (path: string): string =>
    path.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
  return lines.map((line) => unescaped(line.split(" ")[4] ?? ""));
}
