const WORD = /(?:(?<=^|[\s=])(?:"[^"]*"|'[^']*'|“[^”]*”)|\S)+/g;
const QUOTED = /(?<=^|=)(?:"([^"]*)"|'([^']*)'|“([^”]*)”)$/;

/** Splits at unquoted spaces. Unlike in a shell, a backslash or an apostrophe inside a word is a literal character. */
export function wordsIn(line: string): { word: string; from: number }[] {
  return [...line.matchAll(WORD)].map((match) => ({ word: match[0].replace(QUOTED, "$1$2$3"), from: match.index }));
}
