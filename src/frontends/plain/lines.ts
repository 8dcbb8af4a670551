import { createInterface } from "node:readline";
import { untilAborted } from "../../core/tool.ts";

const CTRL_C = "\x03";

/** Standard input, one line at a time. */
export class LineReader {
  readonly #lines = createInterface({ input: process.stdin, terminal: false, crlfDelay: Infinity })[
    Symbol.asyncIterator
  ]();
  /** If a question is interrupted, the line that it was waiting for goes to the next reader. */
  #pending?: Promise<IteratorResult<string>>;
  #closed = false;

  /** Returns the next line, or undefined once the input has ended or the user has quit. */
  async next(signal = new AbortController().signal): Promise<string | undefined> {
    if (this.#closed) return undefined;
    if (process.stdin.isTTY) process.stdout.write("> ");
    this.#pending ??= this.#lines.next();
    const line: string | undefined = (await untilAborted(this.#pending, signal)).value;
    this.#pending = undefined;
    this.#closed = line === undefined;
    return line?.replace(/^\ufeff/, "").trimEnd();
  }

  /**
   * Reads a line without echoing it. In raw mode the terminal does not handle Ctrl+C or Backspace, so this method does.
   */
  async nextHidden(signal?: AbortSignal): Promise<string | undefined> {
    const { stdin } = process;
    if (!stdin.isTTY) return this.next(signal);
    const watchForInterrupt = (data: Buffer): void => {
      if (data.includes(CTRL_C)) process.kill(process.pid, "SIGINT");
    };
    stdin.setRawMode(true).on("data", watchForInterrupt);
    try {
      const line = await this.next(signal);
      return line === undefined ? undefined : applyBackspaces(line);
    } finally {
      stdin.setRawMode(false).off("data", watchForInterrupt);
      process.stdout.write("\n");
    }
  }

  close(): void {
    this.#closed = true;
  }
}

function applyBackspaces(line: string): string {
  const kept: string[] = [];
  for (const character of line) {
    if (character === "\x7f" || character === "\b") kept.pop();
    else kept.push(character);
  }
  return kept.join("");
}
