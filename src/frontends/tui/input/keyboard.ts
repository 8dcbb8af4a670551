import { Readable } from "node:stream";
import type { ReadStream } from "node:tty";
import { Channel } from "../../../core/log.ts";
import type { Key } from "./keys.ts";

const PASTE = { start: "\x1b[200~", end: "\x1b[201~" };
/** An incomplete escape sequence. It has more than two characters, so it cannot be a key press by itself. */
const UNFINISHED = /\x1b\[[\d;:<]+$/;
const MOUSE = /\x1b\[<(\d+);\d+;\d+[Mm]/g;
const WHEEL = new Map([
  ["64", "wheelup"],
  ["65", "wheeldown"],
]);
/**
 * Matches a key in the kitty keyboard protocol. The groups are the key, the shifted key, the US-layout key and the
 * modifiers.
 */
const KITTY = /\x1b\[(\d+)(?::(\d*))?(?::(\d+))?(?:;(\d+))?u/g;
const XTERM = /\x1b\[27;(\d+);(\d+)~/g;
const KEYPAD = { first: 57399, keys: "0123456789./*-+\r=," };
const SHIFT = 1;
const LOCKS = 64 | 128;

/** Rewrites the forms of keys that Ink drops or misreads into ones that it knows. */
const inKnownForms = (text: string): string =>
  text.replace(XTERM, "\x1b[$2;$1u").replace(KITTY, (_, key: string, shifted?: string, base?: string, held = "1") => {
    const modifiers = (Number(held) - 1) & ~LOCKS;
    const keypad = KEYPAD.keys[Number(key) - KEYPAD.first];
    if (keypad && modifiers === 0) return keypad;
    const latin = Number(key) > 0x7f && modifiers > SHIFT ? base : undefined;
    const code = keypad?.charCodeAt(0) ?? latin ?? ((modifiers === SHIFT && shifted) || key);
    return `\x1b[${code};${modifiers + 1}u`;
  });

/**
 * Filters terminal input before Ink reads it. Mouse wheel events are handled here, because Ink drops them. A paste is
 * collected first, because Ink would rescan all of it for each chunk.
 */
export class Keyboard extends Readable {
  readonly isTTY = true;
  readonly wheel = new Channel<Key>();
  #held = "";
  #paste?: string[];

  constructor(private readonly terminal: ReadStream) {
    super({ encoding: "utf8", read() {} });
  }

  /** Reins reads the input only in raw mode. At other times an editor or the shell is using it. */
  setRawMode(raw: boolean): this {
    const { terminal } = this;
    terminal.setRawMode(raw).setEncoding("utf8").off("data", this.#take);
    if (raw) terminal.on("data", this.#take).resume();
    else terminal.pause();
    return this;
  }

  readonly #take = (chunk: string): void => {
    let text = this.#held + chunk;
    this.#held = "";
    while (text) text = this.#paste ? this.#gather(text, this.#paste) : this.#pass(text);
  };

  /** Passes input to Ink until a paste starts. Returns the text after the paste's start marker. */
  #pass(text: string): string {
    const start = text.indexOf(PASTE.start);
    if (start >= 0) this.#paste = [];
    else this.#held = UNFINISHED.exec(text.slice(-32))?.[0] ?? "";
    const keys = text.slice(0, start >= 0 ? start : text.length - this.#held.length);
    for (const [, button = ""] of keys.matchAll(MOUSE)) {
      const name = WHEEL.get(button);
      if (name) this.wheel.emit({ name, text: "" });
    }
    this.push(inKnownForms(keys.replace(MOUSE, "")));
    return start >= 0 ? text.slice(start + PASTE.start.length) : "";
  }

  /** Collects the text of a paste. Returns the input after the paste's end marker. */
  #gather(text: string, pieces: string[]): string {
    const end = text.indexOf(PASTE.end);
    if (end < 0) {
      // These characters may be the start of the paste's end marker.
      this.#held = text.slice(-PASTE.end.length);
      pieces.push(text.slice(0, -PASTE.end.length));
      return "";
    }
    this.#paste = undefined;
    this.push(PASTE.start + pieces.join("") + text.slice(0, end) + PASTE.end);
    return text.slice(end + PASTE.end.length);
  }
}
