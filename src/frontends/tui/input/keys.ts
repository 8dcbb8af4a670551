import type { Key as InkKey } from "ink";
import { lookUp } from "../../../util/text.ts";

export interface Key {
  /**
   * The key's name, such as `enter`, `ctrl+a`, `alt+left` or `shift+tab`; `text` for what is typed and `paste` for what
   * is pasted.
   */
  name: string;
  text: string;
  /** The key arrived in the same read as others, so it was pasted or typed ahead. */
  burst?: boolean;
}

const NAMES = {
  upArrow: "up",
  downArrow: "down",
  leftArrow: "left",
  rightArrow: "right",
  pageUp: "pageup",
  pageDown: "pagedown",
  home: "home",
  end: "end",
  return: "enter",
  escape: "escape",
  tab: "tab",
  backspace: "backspace",
  delete: "delete",
} as const;

const CONTROLS: Record<string, string> = { "\x1d": "ctrl+]", "\r": "enter", "\t": "tab", "\x7f": "backspace" };

/** Splits input into single keys, because Ink delivers keys that arrive together as one string. */
export function keysIn(input: string, key: InkKey): Key[] {
  if (key.eventType === "release") return [];
  const named = Object.entries(NAMES).find(([flag]) => key[flag as keyof typeof NAMES])?.[1];
  let modifiers = "";
  if (key.ctrl) modifiers += "ctrl+";
  if (key.meta && named !== "escape") modifiers += "alt+";
  if (key.shift && named) modifiers += "shift+";
  if (named || modifiers) return [{ name: modifiers + (named ?? input.toLowerCase()), text: "" }];
  // Several lines at once are a paste from a terminal that does not mark its pastes.
  if (/\r.*\r./s.test(input)) return [pasted(input)];
  const pieces = input.match(/[\0-\x1f\x7f]|[^\0-\x1f\x7f]+/g) ?? [];
  return pieces.map((piece) => {
    const control =
      lookUp(CONTROLS, piece) ?? (piece < " " ? `ctrl+${String.fromCharCode(piece.charCodeAt(0) + 96)}` : undefined);
    return { name: control ?? "text", text: control ? "" : piece, burst: input.length > 1 };
  });
}

export const pasted = (text: string): Key => ({ name: "paste", text: text.replace(/\r\n?/g, "\n"), burst: true });

const MOVES = { up: -1, k: -1, down: 1, j: 1, home: -Infinity, end: Infinity };

/** Returns how many lines a key moves in a view that takes no text, where `j` and `k` also move. */
export const moveOf = (key: Key, height: number): number | undefined =>
  scrollOf(key, height) ?? lookUp(MOVES, key.text.normalize("NFKC") || key.name);

/** Returns how many lines a key scrolls a window of this height, or undefined if the key does not scroll. */
export function scrollOf({ name }: Key, height: number): number | undefined {
  const page = Math.max(1, height - 2);
  return { pageup: -page, pagedown: page, wheelup: -3, wheeldown: 3 }[name];
}
