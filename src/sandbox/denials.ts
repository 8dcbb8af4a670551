import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname } from "node:path";
import type { SandboxDenial } from "../core/events/result.ts";
import { tolerate, UNREACHABLE } from "../system/errors.ts";
import { realPath, resolveLinks } from "../system/files/paths.ts";
import { resolveTyped } from "../system/platform.ts";
import { holdsCredentials } from "../util/credentials.ts";
import { folded, HERE, isInside, type Platform } from "../util/paths.ts";
import { isCovered } from "./bubblewrap.ts";
import type { CacheMount } from "./caches.ts";
import { listLogins } from "./home.ts";
import type { Layout } from "./layout.ts";

// Matches the error messages of a blocked write. The system does not report what it blocked, so the command's output is
// searched. Error codes must be whole words, because "ModuleNotFoundError" contains ENOTFOUND.
const REFUSED_WRITE =
  /read-only file ?system|resource busy|(?:not|isn't) writ(?:e)?able|\b(?:EROFS|EBUSY)\b|只读文件系统|设备或资源忙/i;
const BUSY = /busy|忙/i;
/** macOS gives the same error for a blocked write, a hidden file and a blocked connection. */
const REFUSED_ON_MAC = /operation not permitted|\bEPERM\b|不允许的操作/i;
const ABOUT_NETWORK = /connect|socket|listen|bind|sendto/i;
const PATH = /['"`‘“]([^'"`’”\n]*[/.][^'"`’”\n]*)['"`’”]|(?<![\w/.:-])((?:~|\.[\w.]*)?\/[^\s'"`:,;)]+|\.mcp\.json)/g;
const NOT_THERE =
  /no such file|\bENOENT\b|not ?found|(cannot|can't|could not|couldn't|unable to) (find|open|access|read|load|locate)|does not (exist|appear)|not (a directory|installed)|bad interpreter|没有那个文件|找不到/i;
const NOT_PERMITTED = /permission denied|\bEACCES\b|unsupported file type|only add regular files|权限不够/i;
const NO_NETWORK =
  /\b(?:EAI_AGAIN|ENOTFOUND|ENETUNREACH)\b|network is unreachable|could not resolve host|failure in name resolution|UnknownHostException|nodename nor servname|域名解析|网络不可达/i;
const REFUSED_CONNECTION = /refused|failed to connect|couldn't connect|could not connect|拒绝连接/i;
const LOCAL_PORT = /(?:localhost|127\.0\.0\.1|::1\]?)(?:[:/]|[^\n]{0,30}?port[ =])(\d{2,5})/gi;
const NO_SOCKET =
  /cannot connect to the docker daemon|(\.sock|\.s\.PGSQL)[^\n]*(refused|no such file)|\b(ECONNREFUSED|ENOENT)\b[^\n]*\.sock/i;
/** System folders. Reins never offers to make these writable in the sandbox. */
const SYSTEM =
  /^(\/private)?\/(usr|etc|bin|sbin|lib\w*|System|Library|Applications|boot|proc|sys|dev|run|var(?!\/(tmp|www)\/))(\/|$)/;
/** How many lines above an error are searched for its path, because some tools print the path first. */
const LINES_ABOVE = 4;
const READ_CHARACTERS = 50_000;
const MAX_ERROR_LINES = 20;
const MAX_DENIALS_PER_KIND = 3;

interface Surroundings {
  /** Whether a server on this machine listens on the port and the sandbox cannot reach it. */
  isShut?(port: number): boolean;
  caches?: CacheMount[];
  platform?: Platform;
}

/** Works out from a command's output what the sandbox blocked. */
export function findSandboxDenials(
  output: string,
  folder: string,
  layout: Layout,
  { isShut = () => false, caches = [], platform = HERE }: Surroundings = {},
): SandboxDenial[] {
  const onMac = platform === "darwin";
  const text = output.slice(-READ_CHARACTERS);
  const lines = text.split("\n").map((line) => line.slice(0, 1000));
  const isOffline = (line: string): boolean =>
    onMac && REFUSED_ON_MAC.test(line) && ABOUT_NETWORK.test(line.replace(PATH, ""));
  const isRefusal = (line: string): boolean =>
    onMac ? REFUSED_ON_MAC.test(line) && !isOffline(line) : REFUSED_WRITE.test(line);
  const complaints = lines.flatMap((line, i) => (isRefusal(line) ? i : [])).slice(0, MAX_ERROR_LINES);
  const writes = complaints.flatMap(
    (i) => refusedWrite(lines.slice(Math.max(0, i - LINES_ABOVE), i + 1), folder, layout, onMac ? [] : ["/tmp"]) ?? [],
  );
  const ports = lines.filter((line) => REFUSED_CONNECTION.test(line)).flatMap((line) => [...line.matchAll(LOCAL_PORT)]);
  const shut = [...new Set(ports.map(([, port]) => Number(port)))].slice(0, MAX_DENIALS_PER_KIND).filter(isShut);
  const named = writes.some(({ path }) => path) ? writes.filter(({ path }) => path) : writes;
  const byPlace = new Map(
    named.map((denial) => [(denial.kind === "readOnly" && denial.folder) || denial.path, denial]),
  );
  return [
    ...[...byPlace.values()].slice(0, MAX_DENIALS_PER_KIND),
    ...(onMac ? [] : findHidden(lines, folder, layout, caches)),
    ...findForbidden(lines, folder, layout),
    ...findReadOnlyDatabases(text, layout),
    ...shut.map((port): SandboxDenial => ({ kind: "host", address: `localhost:${port}` })),
    ...(NO_NETWORK.test(text) || lines.some(isOffline) ? [{ kind: "network" } as const] : []),
    ...(lines.some((line) => NO_SOCKET.test(line)) ? [{ kind: "socket" } as const] : []),
  ];
}

/** Lists the paths that are named in the output lines which match the error pattern `complaint`. */
function listNamedPaths(lines: string[], complaint: RegExp, folder: string): string[] {
  const complaints = lines.filter((line) => complaint.test(line)).slice(0, MAX_ERROR_LINES);
  return [...new Set(complaints.flatMap(listPathWords).map((word) => resolveTyped(folder, word)))];
}

function listPathWords(line: string): string[] {
  const words = [...line.matchAll(PATH)].map(([, quoted, bare]) => quoted ?? bare ?? "");
  // `cat` and the shell put a relative path between colons, with no quotes.
  const relative = line.match(/(?<=: )[^\s:'"/~][^\s:'"]*(?=: )|(?<=['‘])[^\s'’/.]+(?=['’]: )/g) ?? [];
  // `sed` puts the path just before the cause: "couldn't open temporary file test/sedAb12: Read-only file system".
  const beforeCause = line.match(/(?<= )[\w.-]+\/[^\s:'"]+(?=: )/g) ?? [];
  return [...beforeCause, ...relative, ...words];
}

/** Finds a path in the output that the sandbox hides, although the path or its folder exists on this machine. */
function findHidden(lines: string[], folder: string, layout: Layout, caches: CacheMount[]): SandboxDenial[] {
  const walls = listNamedPaths(lines, NOT_THERE, folder).flatMap((named): SandboxDenial | [] => {
    const home = realPath(homedir());
    const path = resolveLinks(named);
    const missed = existsSync(path) ? path : dirname(path);
    const isTop = isInside(home, missed) || /^\/(tmp$|run|dev)/.test(missed);
    if (isTop || !existsSync(missed) || statSync(missed).isSocket() || !isCovered(missed, layout, caches)) return [];
    const closed = [...layout.hidden.filter((each) => each !== home), ...listLogins(home)];
    const isTooWide = /\/\.(config|local|local\/share)$/.test(missed) || closed.some((each) => isInside(each, missed));
    const isLogin = holdsCredentials(folded(missed).split("/")) || closed.some((each) => isInside(missed, each));
    return { kind: "hidden", path, open: isTooWide || isLogin ? undefined : missed };
  });
  return walls.slice(0, MAX_DENIALS_PER_KIND);
}

function findForbidden(lines: string[], folder: string, { forbidden }: Layout): SandboxDenial[] {
  const paths = forbidden.length > 0 ? listNamedPaths(lines, NOT_PERMITTED, folder) : [];
  const blocked = paths.filter((path) => forbidden.includes(path));
  return blocked.slice(0, MAX_DENIALS_PER_KIND).map((path) => ({ kind: "forbidden", path }));
}

/**
 * Finds the read-only databases that may have caused an SQLite error. SQLite does not say which file it could not
 * write.
 */
function findReadOnlyDatabases(text: string, { withoutCopy }: Layout): SandboxDenial[] {
  const paths = /readonly database|SQLITE_READONLY/.test(text) ? withoutCopy : [];
  return paths.slice(0, MAX_DENIALS_PER_KIND).map((path) => ({ kind: "noCopy", path }));
}

function refusedWrite(
  lines: string[],
  folder: string,
  { roots, gitFolders, readOnly, withoutCopy, hidden: allHidden, onlyReads }: Layout,
  alsoWritable: string[],
): Extract<SandboxDenial, { kind: "readOnly" | "protected" | "noCopy" }> | undefined {
  const hidden = allHidden.filter((path) => path !== realPath(homedir()));
  const complaint = lines.at(-1) ?? "";
  // In a read-only sandbox, do not name a folder, because allowing access to it would not make it writable.
  if (onlyReads) return BUSY.test(complaint) ? undefined : { kind: "readOnly" };
  for (const word of lines.flatMap(listPathWords).reverse()) {
    const path = tolerate(UNREACHABLE, () => realPath(resolveTyped(folder, word)));
    if (!path) continue;
    const uncopied = withoutCopy.find((each) => isInside(path, each));
    if (uncopied) return { kind: "noCopy", path: uncopied };
    if ([...readOnly, ...hidden].some((guarded) => isInside(path, guarded))) return { kind: "protected", path };
    if ([...roots, ...gitFolders, ...alsoWritable].some((open) => isInside(path, open))) continue;
    return BUSY.test(complaint) ? undefined : { kind: "readOnly", path, folder: folderToAdd(path, hidden) };
  }
  // Some programs, such as `git clean`, name a file without quotes or a folder.
  const words = new Set(complaint.split(/[\s:'"/]+/));
  const named = withoutCopy.find((path) => words.has(basename(path)));
  if (named) return { kind: "noCopy", path: named };
  return BUSY.test(complaint) || /writ(e)?able/.test(complaint) ? undefined : { kind: "readOnly" };
}

/**
 * Chooses the folder to offer for write access: the nearest one that exists, unless it would allow far more than the
 * command needed.
 */
function folderToAdd(path: string, hidden: string[]): string | undefined {
  let folder = path;
  while (!existsSync(folder) || !statSync(folder).isDirectory()) folder = dirname(folder);
  const home = realPath(homedir());
  const tooWide =
    [home, ...hidden].some((inner) => isInside(inner, folder)) || dirname(dirname(folder)) === dirname(folder);
  // Never offer a hidden folder such as `~/.local/bin` or `.git`, because its files tend to be run later.
  return tooWide || SYSTEM.test(folder) || /\/\./.test(folder) ? undefined : folder;
}
