/**
 * How many pieces must each start with the previous piece to prove that a stream resends all its text. Fewer short
 * pieces can do so by chance, but two long ones are enough.
 */
const SURE_GROWTHS = 4;
const LONG_PIECE = 16;

/** Text that comes in pieces. Some gateways send all the text so far in each piece, and not only what is new. */
export class StreamedText {
  /**
   * The joined pieces. Set once a piece does not start with the previous one, which shows that the stream is not
   * cumulative.
   */
  #joined?: string;
  /**
   * While the stream may still be cumulative: the newest piece, and the lengths of all pieces, each of which is a
   * prefix of it.
   */
  #newest = "";
  readonly #lengths: number[] = [];
  #growths = 0;
  #cumulative = false;

  /**
   * Returns the text that can be shown now. A piece is buffered while it is unclear whether the stream is cumulative.
   */
  add(piece: string): string {
    if (!piece) return "";
    if (this.#joined !== undefined) {
      this.#joined += piece;
      return piece;
    }
    const last = this.#newest;
    if (!piece.startsWith(last) || (piece === last && !this.#cumulative)) return this.#joinPlainly(piece);
    this.#newest = piece;
    this.#lengths.push(piece.length);
    if (!last || this.#cumulative) return piece.slice(last.length);
    this.#growths++;
    const sure = this.#growths >= SURE_GROWTHS || (this.#growths >= 2 && last.length >= LONG_PIECE);
    this.#cumulative = sure && !this.#onlyRepeats();
    return this.#cumulative ? piece.slice(this.#lengths[0]) : "";
  }

  /** The complete text. All pieces are used to decide whether the stream was cumulative. */
  get whole(): string {
    if (this.#joined !== undefined) return this.#joined;
    const likely = this.#growths >= 2 || (this.#lengths[0] ?? 0) >= LONG_PIECE;
    return this.#cumulative || (likely && !this.#onlyRepeats()) ? this.#newest : this.#pieces().join("");
  }

  #joinPlainly(piece: string): string {
    // After many cumulative pieces, a piece that does not extend the previous one starts a new block. The stream is
    // still cumulative.
    const proven = this.#cumulative && this.#lengths.length > SURE_GROWTHS;
    const pieces = proven ? [this.#newest] : this.#pieces();
    this.#joined = pieces.join("") + piece;
    return this.#cumulative ? piece : pieces.slice(1).join("") + piece;
  }

  #pieces(): string[] {
    return this.#lengths.map((length) => this.#newest.slice(0, length));
  }

  /** Whether the pieces only repeat one short text, as in "ha", "haha", "hahaha". */
  #onlyRepeats(): boolean {
    return this.#newest.replaceAll(this.#newest.slice(0, this.#lengths[0]), "") === "";
  }
}
