import { lstatSync } from "node:fs";
import { tolerate, UNREACHABLE } from "../system/errors.ts";
import { realPath } from "../system/files/paths.ts";
import { readProc } from "../system/processes/proc.ts";

/** Maps each listening port in a process's network namespace to the loopback address that reaches it. */
export function listeningPorts(pid: number | "self"): Map<number, string> {
  const ports = new Map<number, string>();
  for (const name of ["tcp6", "tcp"]) {
    for (const [, address = "", port = ""] of readProc(pid, `net/${name}`).matchAll(
      /^ *\d+: (\w+):(\w+) \w+:\w+ 0A /gm,
    ))
      ports.set(Number.parseInt(port, 16), /^0{24}01000000$/.test(address) ? "::1" : "127.0.0.1");
  }
  return ports;
}

/**
 * The Unix socket files on which this machine's programs listen. They must be hidden, because a read-only mount still
 * allows connections.
 */
export function unixSockets(): string[] {
  const named = [...readProc("self", "net/unix").matchAll(/^\w+: (?:\w+ +){6}(\/.*)$/gm)].map(([, path = ""]) => path);
  const sockets = [...new Set(named)].filter((path) => tolerate(UNREACHABLE, () => lstatSync(path).isSocket()));
  return sockets.map((path) => realPath(path));
}
