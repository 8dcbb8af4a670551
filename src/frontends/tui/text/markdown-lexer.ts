import { Lexer, type Token, type TokensList } from "marked";

/**
 * Limits the nesting depth. Catching a stack overflow is not enough: V8 aborts if it overflows while compiling a
 * regular expression.
 */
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

/** Each list item is a separate block, so that finished items are not redrawn. Throws if the nesting is too deep. */
export const blocksIn = (source: string): Token[] =>
  new ShallowLexer({ gfm: true }).lex(source).flatMap((token) => (token.type === "list" ? token.items : token));
