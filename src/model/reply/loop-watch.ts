const SPAN_MS = 30_000;
const MIN_SPAN_CHARACTERS = 200;
const TIMES_SEEN_BEFORE = 3;

/**
 * Notices a model that writes one passage over and over, as small ones do until their window is full.
 * It goes by time as well as by text: repetition that is soon over does no harm, and may be what was asked for.
 */
export class LoopWatch {
  #text = "";
  #spanStart = 0;
  #spanBeganAt?: number;

  /** True once all that was written in half a minute stands three times before, at even distances. */
  add(piece: string, now: number): boolean {
    this.#text += piece;
    this.#spanBeganAt ??= now;
    const start = this.#spanStart;
    if (now - this.#spanBeganAt < SPAN_MS || this.#text.length - start < MIN_SPAN_CHARACTERS) return false;
    this.#spanStart = this.#text.length;
    this.#spanBeganAt = now;
    const span = this.#text.slice(start);
    const period = start - this.#text.lastIndexOf(span, start - 1);
    const earliest = start - period * TIMES_SEEN_BEFORE;
    return period > 0 && earliest >= 0 && this.#text.startsWith(this.#text.slice(earliest + period), earliest);
  }
}
