/** Removes a pair of quotes that encloses a whole typed text, also the curly quotes of an input method. */
export const withoutQuotes = (typed: string): string => typed.replace(/^"([^"]*)"$|^'([^']*)'$|^“([^”]*)”$/, "$1$2$3");

/** Puts a word in single quotes, so that a POSIX shell takes every character literally. */
export const quoteAlways = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

/** Quotes a word for a POSIX shell, but only if it contains a special character. */
export const quoteWord = (word: string): string =>
  /^[\p{L}\p{N}_@%+:,./-][\p{L}\p{N}_@%+=:,./-]*$/u.test(word) ? word : quoteAlways(word);
