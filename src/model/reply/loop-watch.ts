const SPAN_MS = 30_000;
const MIN_SPAN_CHARACTERS = 200;
const TIMES_SEEN_BEFORE = 3;

/**
 * Detects a model that repeats one passage endlessly, as small models do until their context window is full. It
 * considers time as well as text, because brief repetition is harmless and may be what the user asked for.
 */
export class LoopWatch {
  #text = "";
  #spanStart = 0;
  #spanBeganAt?: number;

  /** Returns true if all text from the last 30 seconds has already appeared three times, at regular intervals. */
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
