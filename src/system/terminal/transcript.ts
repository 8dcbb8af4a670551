import xterm from "@xterm/headless";
import { Output } from "../processes/output.ts";

export interface Size {
  columns: number;
  rows: number;
}

/** A line longer than this is stored in pieces, so that output without line ends takes bounded memory. */
const MAX_LINE_LENGTH = 2 ** 20;
const MAX_BATCH_LENGTH = 2 ** 16;
/** Cancels an unfinished escape sequence, leaves the full screen, and lets all rows scroll. */
const RESET_SCREEN = "\x18\x1b[?47l\x1b[r";
const ENTER_FULL_SCREEN = "\x1b[?1049h";

export const createEmulator = ({ columns, rows }: Size, scrollback: number): xterm.Terminal =>
  new xterm.Terminal({ cols: columns, rows, scrollback, allowProposedApi: true, logLevel: "off" });

/** The lines from row `from` on. Rows that the terminal wrapped are joined, so that masking sees a secret whole. */
export function readLines(buffer: xterm.IBuffer, from: number, start = ""): string[] {
  const lines = [start];
  for (let y = from; y < buffer.length; y++) {
    const row = buffer.getLine(y);
    if (y > from && !row?.isWrapped) lines.push("");
    lines[lines.length - 1] += row?.translateToString(true) ?? "";
  }
  const trimmed = lines.map((line) => line.trimEnd());
  return trimmed.slice(0, trimmed.findLastIndex(Boolean) + 1);
}

/** What a program has shown on its terminal, as plain text. A line that was redrawn appears once, in its last state. */
export class Transcript {
  readonly #emulator: xterm.Terminal;
  /** The lines that have scrolled off the screen, and that `take` has not returned yet. */
  readonly #scrolled = new Output();
  /**
   * The newest lines that scrolled off the screen. They are stored in batches, because storing each line would be slow.
   */
  #batch = "";
  /** The start of the top line, if that part has left the screen. */
  #lineStart = "";
  /** The lines of the screen when `take` was last called. */
  #taken: string[] = [];
  #takenFullScreen = "";

  constructor(size: Size) {
    this.#emulator = createEmulator(size, 1);
    let { type } = this.#emulator.buffer.active;
    this.#emulator.onScroll(() => {
      // The emulator also reports a switch between the normal and the alternate screen as a scroll.
      const hasSwitched = type !== this.#emulator.buffer.active.type;
      type = this.#emulator.buffer.active.type;
      if (!hasSwitched && type === "normal") this.#keepScrolledRow();
    });
  }

  write(data: Uint8Array | string, onParsed?: () => void): void {
    this.#emulator.write(data, onParsed);
  }

  /** The text since the last call, from the first line that has changed. A full-screen program's screen is given whole. */
  take(): string {
    const { normal, active } = this.#emulator.buffer;
    const lines = readLines(normal, normal.baseY, this.#lineStart);
    const firstNew = lines.findIndex((line, i) => line !== this.#taken[i]);
    this.#taken = lines;
    const fresh = firstNew < 0 ? [] : lines.slice(firstNew);
    const fullScreen = active.type === "alternate" ? this.#describeFullScreen() : "";
    if (fullScreen && fullScreen !== this.#takenFullScreen) fresh.push(fullScreen);
    this.#takenFullScreen = fullScreen;
    this.#storeBatch();
    return this.#scrolled.take() + fresh.join("\n");
  }

  /** Adds a line below all that is shown. */
  addNote(note: string): void {
    const { normal } = this.#emulator.buffer;
    let rows = this.#emulator.rows;
    while (rows > 1 && !normal.getLine(normal.baseY + rows - 1)?.translateToString(true)) rows--;
    this.write(`${RESET_SCREEN}\x1b[${rows}H\r\n${note}\r\n`);
  }

  /** Continues after a gap in the output. */
  resume(prompt: string, isFullScreen: boolean): void {
    this.write(isFullScreen ? ENTER_FULL_SCREEN : prompt);
  }

  #describeFullScreen(): string {
    const { active } = this.#emulator.buffer;
    // Editors fill the rows below the text with "~".
    const text = readLines(active, 0)
      .join("\n")
      .replace(/(\n~?$){3,}/gm, "\n~");
    return `[Full screen. The cursor is in row ${active.cursorY + 1}, column ${active.cursorX + 1}.]\n${text}`;
  }

  #keepScrolledRow(): void {
    const { normal } = this.#emulator.buffer;
    if (normal.baseY === 0) return;
    this.#lineStart += normal.getLine(0)?.translateToString(true) ?? "";
    if (normal.getLine(1)?.isWrapped && this.#lineStart.length < MAX_LINE_LENGTH) return;
    const line = this.#lineStart.trimEnd();
    this.#lineStart = "";
    if (line === this.#taken.shift()) return;
    this.#taken = [];
    this.#batch += `${line}\n`;
    if (this.#batch.length > MAX_BATCH_LENGTH) this.#storeBatch();
  }

  #storeBatch(): void {
    this.#scrolled.add(Buffer.from(this.#batch));
    this.#batch = "";
  }
}
