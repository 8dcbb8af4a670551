import type { Lexer, Token, TokensList } from "marked";

/**
 * Limits the nesting depth. Catching a stack overflow is not enough: V8 aborts if it overflows while compiling a
 * regular expression.
 */
const MAX_DEPTH = 100;

let ShallowLexer: typeof Lexer | undefined;

/** `marked` is loaded on first use, because building its regular expressions would delay the first screen. */
function defineLexer(): typeof Lexer {
  const marked: typeof import("marked") = require("marked");
  return class<Output, Rendered> extends marked.Lexer<Output, Rendered> {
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
  };
}

/** Each list item is a separate block, so that finished items are not redrawn. Throws if the nesting is too deep. */
export function blocksIn(source: string): Token[] {
  ShallowLexer ??= defineLexer();
  return new ShallowLexer({ gfm: true }).lex(source).flatMap((token) => (token.type === "list" ? token.items : token));
}
