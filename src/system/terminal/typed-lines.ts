/**
 * A typed line shorter than this, such as `y` or `n`, is not hidden in later output, because it occurs in almost any
 * text.
 */
const MIN_HIDDEN_LENGTH = 3;
const KEY_SEQUENCE = /\x1b(\[[\d;]*[~A-Za-z]|O[A-Z])?/g;

const HIDDEN = "[typed by the user]";

/** The lines that the user has typed into a program. They are hidden if the program prints them later. */
export class TypedLines {
  readonly #lines = new Set<string>();
  #current: string[] = [];

  /** Whether a line has been started and not sent. */
  get isMidLine(): boolean {
    return this.#current.length > 0;
  }

  add(keys: string): void {
    // Split the typed text at an arrow key or Esc, because the text after it may be inserted somewhere else.
    for (const key of keys.replace(/\x1b\[20[01]~/g, "").replace(KEY_SEQUENCE, "\t")) {
      if (key === "\x7f" || key === "\b") this.#current.pop();
      else if (key < " ") this.endLine();
      else this.#current.push(key);
    }
  }

  endLine(): void {
    const line = this.#current.join("").trim();
    this.#current = [];
    if (line.length >= MIN_HIDDEN_LENGTH) this.#lines.add(line);
  }

  hide(text: string): string {
    if (this.#lines.size === 0) return text;
    const longestFirst = [...this.#lines].sort((a, b) => b.length - a.length);
    return longestFirst.reduce((rest, line) => rest.replaceAll(line, "\0"), text).replaceAll("\0", HIDDEN);
  }
}
