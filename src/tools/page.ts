import type { ResultLimit } from "../core/tool.ts";
import { estimateTokens, sliceStart } from "../util/text.ts";

/** Turns consecutive numbered lines into the lines that the model is sent. */
export type LineFormat = (lines: string[]) => string[];

export const UNLIMITED: ResultLimit = { characters: Infinity, tokens: Infinity };

const MAX_LINE_LENGTH = 2000;
const FOOTER_CHARACTERS = 200;
/**
 * Extra length allowed for a byte order mark and a carriage return. They are not shown, so they must not make a line
 * too long.
 */
const MARK_AND_RETURN = 2;

/** Collects numbered lines from a stream, holding no more than it will show. */
export class Page {
  readonly lines: string[] = [];
  /** The number of the line being read. */
  next = 1;
  /** The page is full, and more text remains. */
  full = false;
  #line = "";
  #length = 0;
  readonly #left: ResultLimit;
  readonly #longest: number;

  constructor(
    private readonly first: number,
    private readonly limit: number,
    { characters, tokens }: ResultLimit,
    /** Extra text to show below a line, keyed by line number. The extra text is not numbered. */
    private readonly below?: ReadonlyMap<number, string>,
  ) {
    this.#left = { characters: characters - FOOTER_CHARACTERS, tokens: tokens - FOOTER_CHARACTERS / 4 };
    this.#longest = Math.min(MAX_LINE_LENGTH, Math.floor(Math.min(this.#left.characters, this.#left.tokens) * 0.7));
  }

  /** The room that the page has not used. */
  get left(): ResultLimit {
    return this.#left;
  }

  add(text: string): void {
    for (let start = 0; start < text.length && !this.full; ) {
      this.full = this.lines.length >= this.limit;
      const newline = text.indexOf("\n", start);
      const end = newline < 0 ? text.length : newline;
      if (this.next >= this.first && this.#length <= this.#longest + MARK_AND_RETURN)
        this.#line += text.slice(start, end);
      this.#length += end - start;
      if (newline >= 0 && !this.full) this.#endLine();
      start = end + 1;
    }
  }

  end(): void {
    if (this.#length > 0 && !this.full) this.#endLine();
  }

  #endLine(): void {
    if (this.next >= this.first) {
      const whole = this.#line.replace(this.next === 1 ? /^\ufeff|\r$/g : /\r$/, "");
      const cut = whole.length > this.#longest ? ` [line cut: it has ${this.#length} characters]` : "";
      const below = this.below?.get(this.next);
      const line = `${this.next}\t${sliceStart(whole, this.#longest)}${cut}${below ? `\n${below}` : ""}`;
      this.#left.characters -= line.length + 1;
      this.#left.tokens -= estimateTokens(`${line}\n`);
      this.full = Math.min(this.#left.characters, this.#left.tokens) < 0 && this.lines.length > 0;
      if (this.full) return;
      this.lines.push(line);
    }
    this.next++;
    this.#line = "";
    this.#length = 0;
  }
}

/** One page of a text that is already in memory. */
export function pageOf(text: string, ...shape: ConstructorParameters<typeof Page>): Page {
  const page = new Page(...shape);
  page.add(text);
  page.end();
  return page;
}

/**
 * Keeps the numbers of only the first line and of every tenth, because numbers are a tenth of the size of a page of
 * code. All numbers stay if a line without its number would look numbered.
 */
export function thinNumbers(lines: string[]): string[] {
  if (lines.some((line) => /^\d+\t *\d+\t/.test(line))) return lines;
  return lines.map((line, index) => (index === 0 ? line : line.replace(/^\d*[1-9]\t/, "")));
}
