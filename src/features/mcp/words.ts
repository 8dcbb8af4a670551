const WORD = /(?:(?<=^|[\s=])(?:"[^"]*"|'[^']*'|“[^”]*”)|\S)+/g;
const QUOTED = /(?<=^|=)(?:"([^"]*)"|'([^']*)'|“([^”]*)”)$/;

/** Splits at spaces that are not in quotes. Unlike in a shell, a backslash or an apostrophe in a word is itself. */
export function wordsIn(line: string): { word: string; from: number }[] {
  return [...line.matchAll(WORD)].map((match) => ({ word: match[0].replace(QUOTED, "$1$2$3"), from: match.index }));
}
