// A real pseudo-terminal and emulator, for the tests, the benchmark and the README's picture.
import { readSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { spawn } from "@lydell/node-pty";
import xterm from "@xterm/headless";

const WAIT_TIMEOUT_MS = 20_000;

function shows(text, wanted) {
  if (typeof wanted === "function") return wanted(text);
  return wanted instanceof RegExp ? wanted.test(text) : text.includes(wanted);
}

/** Node takes a short read after the program's exit for the end, but a pseudo-terminal hands out only 4 KB at a time. */
function readRest(fd) {
  const pieces = [];
  try {
    do {
      const piece = Buffer.alloc(4096);
      pieces.push(piece.subarray(0, readSync(fd, piece)));
    } while (pieces.at(-1).length > 0);
  } catch (error) {
    if (!["EIO", "EAGAIN"].includes(error.code)) throw error;
  }
  return Buffer.concat(pieces).toString();
}

export function openTerminal(file, args, { cwd, env, columns = 140, rows = 40 }) {
  const screen = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
  const pty = spawn(file, args, { cwd, env, cols: columns, rows });
  let running = true;
  const terminal = {
    screen,
    pty,
    /** Every byte that the program wrote. */
    raw: "",
    exited: new Promise((resolve) => pty.onExit(resolve)).then(async ({ exitCode }) => {
      running = false;
      await new Promise((parsed) => screen.write("", parsed));
      return exitCode;
    }),
    get lines() {
      const { active } = screen.buffer;
      return Array.from({ length: screen.rows }, (_, y) => active.getLine(active.baseY + y).translateToString(true));
    },
    get text() {
      return this.lines.join("\n");
    },
    type: (keys) => pty.write(keys),
    resize(width, height) {
      screen.resize(width, height);
      pty.resize(width, height);
    },
    /** Waits for a text, a pattern or a condition on the screen. A frame that has only partly arrived does not count. */
    async until(wanted, timeoutMs = WAIT_TIMEOUT_MS) {
      const isShown = () => !screen.modes.synchronizedOutputMode && shows(this.text, wanted);
      for (const deadline = Date.now() + timeoutMs; !isShown(); await sleep(5))
        if (Date.now() > deadline) throw new Error(`The screen never showed ${wanted}:\n${this.text}`);
      return this.text;
    },
    kill: (signal = "SIGKILL") => running && pty.kill(signal),
  };
  const show = (data) => {
    terminal.raw += data;
    screen.write(data);
  };
  pty.onData(show);
  if (process.platform !== "win32") pty.on("end", () => show(readRest(pty.fd)));
  screen.onData((answer) => running && pty.write(answer));
  return terminal;
}
