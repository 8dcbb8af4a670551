import { isUtf8 } from "node:buffer";
import { printable } from "../../util/text.ts";
import { trimPartialEnd, trimPartialStart } from "./utf8.ts";

/** How many bytes are kept from the start, and from the end, of a command's output. */
const KEPT_BYTES = 4 * 2 ** 20;
const PREVIEW_BYTES = 4000;
const BLOCK_BYTES = 2 ** 16;
const NEWLINE = 0x0a;
const RETURN = 0x0d;
const NOT_UTF8 =
  "\n[This output is not all UTF-8, and each \ufffd stands for bytes that were not. If it is in another encoding, such as GBK, pipe it through iconv -f gbk.]";

/** A command's output in bounded memory: its start and its end. */
export class Output {
  #head: Buffer[] = [];
  #tail?: Buffer;
  #size = 0;
  #recent: Buffer = Buffer.alloc(0);

  add(chunk: Buffer): void {
    this.#recent = Buffer.concat([this.#recent, chunk.subarray(-PREVIEW_BYTES)]).subarray(-PREVIEW_BYTES);
    let rest = chunk;
    while (rest.length > 0) {
      const inHead = this.#size < KEPT_BYTES;
      const offset = this.#size % KEPT_BYTES;
      const piece = rest.subarray(0, KEPT_BYTES - offset);
      if (inHead) this.#head.push(piece);
      else {
        this.#tail ??= Buffer.allocUnsafe(KEPT_BYTES);
        piece.copy(this.#tail, offset);
      }
      this.#size += piece.length;
      rest = rest.subarray(piece.length);
    }
  }

  /** The last lines, for showing while the command runs. */
  get preview(): string {
    const text = clean(trimPartialEnd(trimPartialStart(this.#recent)));
    return this.#recent.length < PREVIEW_BYTES ? text : text.slice(text.indexOf("\n") + 1);
  }

  /**
   * Returns the output since the last call. Unless `ended`, an incomplete UTF-8 character is kept for the next call.
   */
  take(ended = true): string {
    const head = Buffer.concat(this.#head);
    const ring = this.#tail ?? Buffer.alloc(0);
    const size = this.#size;
    this.#tail = undefined;
    const isWhole = size <= 2 * KEPT_BYTES;
    const last = isWhole
      ? Buffer.concat([head, ring.subarray(0, size - head.length)])
      : trimPartialStart(Buffer.concat([ring.subarray(size % KEPT_BYTES), ring.subarray(0, size % KEPT_BYTES)]));
    const end = ended ? last : trimPartialEnd(last);
    this.#head = [Buffer.from(last.subarray(end.length))];
    this.#size = last.length - end.length;
    const pieces = isWhole ? [end] : [trimPartialEnd(head), end];
    const text = pieces.map(clean).join(`\n[${size - 2 * KEPT_BYTES} bytes of output were not kept.]\n`);
    return pieces.every((piece) => isUtf8(piece)) ? text : text.trimEnd() + NOT_UTF8;
  }
}

/**
 * Converts output to the text that a terminal would show. It works in blocks, because millions of short lines would
 * fill the heap.
 */
function clean(bytes: Buffer): string {
  const blocks: string[] = [];
  for (let start = 0; start < bytes.length; ) {
    const end = bytes.indexOf(NEWLINE, start + BLOCK_BYTES) + 1 || bytes.length;
    blocks.push(printable(lastStates(bytes.subarray(start, end)).toString()));
    start = end;
  }
  return blocks.join("");
}

/** A line that was redrawn, such as a progress bar, keeps only its last state. */
function lastStates(bytes: Buffer): Buffer {
  if (!bytes.includes(RETURN)) return bytes;
  const kept = Buffer.allocUnsafe(bytes.length);
  let size = 0;
  let lineStart = 0;
  bytes.forEach((byte, i) => {
    if (byte === RETURN) return;
    if (byte === NEWLINE) lineStart = size + 1;
    else if (bytes[i - 1] === RETURN) size = lineStart;
    kept[size++] = byte;
  });
  return kept.subarray(0, size);
}
