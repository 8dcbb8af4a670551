// A real pseudo-terminal and emulator, for the tests, the benchmark and the README's picture.
import { setTimeout as sleep } from "node:timers/promises";
import { spawn } from "@lydell/node-pty";
import xterm from "@xterm/headless";

const PATIENCE_MS = 20_000;

function shows(text, wanted) {
  if (typeof wanted === "function") return wanted(text);
  return wanted instanceof RegExp ? wanted.test(text) : text.includes(wanted);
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
    /** Waits for a text, a pattern or a condition on the screen. */
    async until(wanted) {
      for (const deadline = Date.now() + PATIENCE_MS; !shows(this.text, wanted); await sleep(5))
        if (Date.now() > deadline) throw new Error(`The screen never showed ${wanted}:\n${this.text}`);
      return this.text;
    },
    kill: (signal = "SIGKILL") => running && pty.kill(signal),
  };
  pty.onData((data) => {
    terminal.raw += data;
    screen.write(data);
  });
  screen.onData((answer) => running && pty.write(answer));
  return terminal;
}
