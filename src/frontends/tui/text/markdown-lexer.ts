import { Lexer, type Token, type TokensList } from "marked";

/** Catching a full stack would not do: V8 aborts the process if it is compiling a regular expression at that moment. */
const MAX_DEPTH = 100;

class ShallowLexer extends Lexer {
  #depth = 0;

  override blockTokens(source: string, tokens?: Token[], lastParagraphClipped?: boolean): TokensList {
    return this.#nested(() => super.blockTokens(source, tokens, lastParagraphClipped) as TokensList);
  }

  override inlineTokens(source: string, tokens?: Token[]): Token[] {
    return this.#nested(() => super.inlineTokens(source, tokens));
  }

  #nested<Value>(work: () => Value): Value {
    if (++this.#depth > MAX_DEPTH) throw new RangeError("nested too deeply");
    const value = work();
    this.#depth--;
    return value;
  }
}

/** A list counts as its items, so that a long one settles as it streams. Throws if the nesting is too deep. */
export const blocksIn = (source: string): Token[] =>
  new ShallowLexer({ gfm: true }).lex(source).flatMap((token) => (token.type === "list" ? token.items : token));
