/** In single quotes, so that a POSIX shell takes every character literally. */
export const quoteAlways = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

/** As a POSIX shell reads one word, with quotes only where it needs them. */
export const quoteWord = (word: string): string =>
  /^[\p{L}\p{N}_@%+:,./-][\p{L}\p{N}_@%+=:,./-]*$/u.test(word) ? word : quoteAlways(word);
