import { readSync } from "node:fs";
import type { Socket } from "node:net";
import { constants } from "node:os";
import type { IPty } from "@lydell/node-pty";
import { tolerate } from "../errors.ts";
import { PRIVATE_DESCRIPTORS } from "../processes/execa.ts";
import type { Exit } from "../processes/processes.ts";
import type { Size } from "./transcript.ts";

export interface PtyLaunch {
  argv: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  size: Size;
  onOutput(chunk: Buffer): void;
}

export interface Pty extends Pick<IPty, "pid" | "pause" | "resume"> {
  exited: Promise<Exit>;
  write(keys: string): void;
  resize(size: Size): void;
}

/**
 * How many reads drain the terminal after its program exits. This is more than a terminal can hold, so the limit
 * matters only if a leftover child process keeps printing.
 */
const MAX_LAST_READS = 256;

/**
 * Starts a program through node-pty, and works around two of its problems: child processes inherit other terminals, and
 * output is lost at exit.
 */
export function spawnOnPty({ argv, cwd, env, size, onOutput }: PtyLaunch): Pty {
  // The package stays outside the bundle, which is a script and so cannot import it.
  const { spawn }: typeof import("@lydell/node-pty") = require("@lydell/node-pty");
  const closing = [...PRIVATE_DESCRIPTORS].map((descriptor) => `${descriptor}>&-`).join(" ");
  const args = ["--norc", "-c", `exec ${closing}; exec "$@"`, "bash", ...argv];
  const pty = spawn("bash", args, { cwd, env, cols: size.columns, rows: size.rows });
  const { fd, _socket: socket } = pty as IPty & { fd: number; _socket: Socket };
  PRIVATE_DESCRIPTORS.add(fd);
  // Latin-1 keeps the bytes as they are, so a character may be split between the stream and the last reads.
  socket.setEncoding("latin1");
  pty.onData((text) => onOutput(Buffer.from(text, "latin1")));
  const destroy = socket.destroy.bind(socket);
  socket.destroy = (error) => {
    if (socket.destroyed) return socket;
    while (socket.readableLength > 0) socket.read();
    readRest(fd, onOutput);
    PRIVATE_DESCRIPTORS.delete(fd);
    return destroy(error);
  };
  const exited = new Promise<Exit>((resolve) =>
    pty.onExit(({ exitCode, signal }) => {
      const name = Object.entries(constants.signals).find(([, number]) => number === signal)?.[0];
      resolve(name ? { signal: name } : { code: exitCode });
    }),
  );
  return {
    pid: pty.pid,
    exited,
    pause: () => pty.pause(),
    resume: () => pty.resume(),
    write(keys) {
      if (socket.writable) pty.write(keys);
    },
    resize({ columns, rows }) {
      if (!socket.destroyed) pty.resize(columns, rows);
    },
  };
}

/**
 * Reads the remaining output after a program exits. Node ends the stream when the program hangs up, although the
 * terminal may still hold output.
 */
function readRest(fd: number, onOutput: PtyLaunch["onOutput"]): void {
  for (let reads = 0; reads < MAX_LAST_READS; reads++) {
    const chunk = Buffer.allocUnsafe(4096);
    const length = tolerate(["EIO", "EAGAIN"], () => readSync(fd, chunk));
    if (!length) return;
    onOutput(chunk.subarray(0, length));
  }
}
