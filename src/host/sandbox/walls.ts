import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname } from "node:path";
import type { Wall } from "../../core/events.ts";
import { HERE, isInside, type Platform } from "../../core/paths.ts";
import { tolerate, UNREACHABLE } from "../errors.ts";
import { realPath } from "../paths.ts";
import { resolveTyped } from "../platform.ts";
import type { Layout } from "./layout.ts";

// The system does not tell what it refused, so the command's own complaint is read.
// Error codes count only as whole words: "ModuleNotFoundError" holds ENOTFOUND.
const REFUSED_WRITE = /read-only file ?system|resource busy|\b(?:EROFS|EBUSY)\b|只读文件系统|设备或资源忙/i;
/** macOS refuses a write, a hidden file and the network in the same words. */
const REFUSED_ON_MAC = /operation not permitted|\bEPERM\b|不允许的操作/i;
const ABOUT_NETWORK = /connect|socket|listen|bind|sendto/i;
const PATH = /['"`‘“]([^'"`’”\n]*[/.][^'"`’”\n]*)['"`’”]|(?<![\w/.:-])((?:~|\.[\w.]*)?\/[^\s'"`:,;)]+|\.mcp\.json)/g;
const NOT_THERE = /no such file|\bENOENT\b|没有那个文件/i;
const NO_NETWORK =
  /\b(?:EAI_AGAIN|ENOTFOUND|ENETUNREACH)\b|network is unreachable|could not resolve host|failure in name resolution|UnknownHostException|nodename nor servname|域名解析|网络不可达/i;
const REFUSED_CONNECTION = /refused|failed to connect|couldn't connect|could not connect|拒绝连接/i;
const LOCAL_PORT = /(?:localhost|127\.0\.0\.1|::1\]?)(?:[:/]|[^\n]{0,30}?port[ =])(\d{2,5})/gi;
const NO_SOCKET =
  /cannot connect to the docker daemon|(\.sock|\.s\.PGSQL)[^\n]*(refused|no such file)|\b(ECONNREFUSED|ENOENT)\b[^\n]*\.sock/i;
/** Changing these is for the system's own tools. */
const SYSTEM =
  /^(\/private)?\/(usr|etc|bin|sbin|lib\w*|System|Library|Applications|boot|proc|sys|dev|run|var(?!\/(tmp|www)\/))(\/|$)/;
/** Some tools name the path a few lines above the cause. */
const LINES_ABOVE = 4;
const READ_CHARACTERS = 50_000;
const MOST_OF_A_KIND = 3;

/** The walls that a command's output tells of. `isShut` says if a port is one of this machine's that the sandbox cannot reach. */
export function wallsIn(
  output: string,
  folder: string,
  layout: Layout,
  isShut: (port: number) => boolean,
  platform: Platform = HERE,
): Wall[] {
  const onMac = platform === "darwin";
  const text = output.slice(-READ_CHARACTERS);
  const lines = text.split("\n").map((line) => line.slice(0, 1000));
  const isOffline = (line: string): boolean =>
    onMac && REFUSED_ON_MAC.test(line) && ABOUT_NETWORK.test(line.replace(PATH, ""));
  const isRefusal = (line: string): boolean =>
    onMac ? REFUSED_ON_MAC.test(line) && !isOffline(line) : REFUSED_WRITE.test(line);
  const complaints = lines.flatMap((line, i) => (isRefusal(line) ? i : [])).slice(0, 20);
  const writes = complaints.flatMap(
    (i) => refusedWrite(lines.slice(Math.max(0, i - LINES_ABOVE), i + 1), folder, layout, onMac ? [] : ["/tmp"]) ?? [],
  );
  const ports = lines.filter((line) => REFUSED_CONNECTION.test(line)).flatMap((line) => [...line.matchAll(LOCAL_PORT)]);
  const shut = [...new Set(ports.map(([, port]) => Number(port)))].slice(0, MOST_OF_A_KIND).filter(isShut);
  const named = writes.some(({ path }) => path) ? writes.filter(({ path }) => path) : writes;
  const byPlace = new Map(named.map((wall) => [(wall.kind === "readOnly" && wall.folder) || wall.path, wall]));
  return [
    ...[...byPlace.values()].slice(0, MOST_OF_A_KIND),
    ...(onMac ? [] : hiddenInTmp(lines, layout)),
    ...shut.map((port): Wall => ({ kind: "host", address: `localhost:${port}` })),
    ...(NO_NETWORK.test(text) || lines.some(isOffline) ? [{ kind: "network" } as const] : []),
    ...(lines.some((line) => NO_SOCKET.test(line)) ? [{ kind: "socket" } as const] : []),
  ];
}

function hiddenInTmp(lines: string[], { roots }: Layout): Wall[] {
  const missed = lines.filter((line) => NOT_THERE.test(line)).slice(0, 20);
  const paths = missed.flatMap((line) => line.match(/(?<![\w/.-])\/tmp\/[^\s'"`’:,;)]+/g) ?? []);
  const isHidden = (path: string): boolean =>
    !roots.some((root) => isInside(path, root)) && existsSync(dirname(path) === "/tmp" ? path : dirname(path));
  return [...new Set(paths.filter(isHidden))].slice(0, MOST_OF_A_KIND).map((path) => ({ kind: "hidden", path }));
}

function refusedWrite(
  lines: string[],
  folder: string,
  { roots, gitFolders, readOnly, hidden }: Layout,
  alsoWritable: string[],
): Extract<Wall, { kind: "readOnly" | "protected" }> | undefined {
  const named = lines.flatMap((line) => [...line.matchAll(PATH)].map(([, quoted, bare]) => quoted ?? bare ?? ""));
  for (const word of named.reverse()) {
    const path = tolerate(UNREACHABLE, () => realPath(resolveTyped(folder, word)));
    if (!path) continue;
    if ([...readOnly, ...hidden].some((guarded) => isInside(path, guarded))) return { kind: "protected", path };
    if ([...roots, ...gitFolders, ...alsoWritable].some((open) => isInside(path, open))) continue;
    return /busy|忙/i.test(lines.at(-1) ?? "")
      ? undefined
      : { kind: "readOnly", path, folder: folderToAdd(path, hidden) };
  }
  return /busy|忙/i.test(lines.at(-1) ?? "") ? undefined : { kind: "readOnly" };
}

/** The nearest folder that exists, unless one key would then give far more than the command needed. */
function folderToAdd(path: string, hidden: string[]): string | undefined {
  let folder = path;
  while (!existsSync(folder) || !statSync(folder).isDirectory()) folder = dirname(folder);
  const home = realPath(homedir());
  const tooWide =
    [home, ...hidden].some((inner) => isInside(inner, folder)) || dirname(dirname(folder)) === dirname(folder);
  // What lies in a dot-folder, such as `~/.local/bin` or `.git`, tends to be run later.
  return tooWide || SYSTEM.test(folder) || /\/\./.test(folder) ? undefined : folder;
}
