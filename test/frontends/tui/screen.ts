import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { openTerminal } from "../../../scripts/support/terminal.mjs";
import { serve } from "../../support/endpoint.ts";
import { PROGRAM, place } from "../../support/program.ts";

export const ESC = "\x1b";
export const UP = "\x1b[A";
export const DOWN = "\x1b[B";
export const LEFT = "\x1b[D";
export const PAGE_UP = "\x1b[5~";
export const PAGE_DOWN = "\x1b[6~";
export const ctrl = (letter) => String.fromCharCode(letter.charCodeAt(0) - 96);
export const paste = (text) => `\x1b[200~${text}\x1b[201~`;

/** The built program's UI in a terminal emulator, in the folders of `here`. */
export function show(here, { args = [], env = {}, columns = 140, rows = 40, file = process.execPath } = {}) {
  const all = file === process.execPath ? [PROGRAM, ...args] : args;
  const terminal = openTerminal(file, all, { cwd: here.work.root, env: here.env(env), columns, rows });
  onTestFinished(async () => {
    terminal.kill();
    await terminal.exited;
  });
  return Object.assign(terminal, {
    /** One at a time, as a hand would: each waits for the screen to react, if it is going to. */
    async press(...keys) {
      for (const key of keys) {
        const written = terminal.raw.length;
        const deadline = Date.now() + 2000;
        terminal.type(key);
        await terminal.until(() => terminal.raw.length > written || Date.now() > deadline);
        await sleep(key === ESC ? 200 : 30);
      }
    },
    say: (text) => terminal.press(text, "\r"),
    /** A card takes no key until the keyboard has been still. */
    async answer(key) {
      await terminal.until(/y yes|Press Tab/);
      await sleep(700);
      terminal.type(key);
    },
    /** Waits for `wanted`, and for the turn to be over. */
    idle: (wanted = "") => terminal.until((text) => text.includes(wanted) && /\/help$/.test(text.trimEnd())),
    gone: (text) => terminal.until((now) => !now.includes(text)),
  });
}

/** Opens the UI against an endpoint that answers from `script`, and waits for the input. */
export async function open(script = [], { files = {}, ready = "›", ...options } = {}) {
  const endpoint = await serve(script);
  const here = place(endpoint, files);
  const ui = show(here, options);
  await ui.until(ready);
  return { ui, endpoint, here, work: here.work };
}

export const lastMessage = (endpoint) => endpoint.last.body.messages.at(-1).content;
