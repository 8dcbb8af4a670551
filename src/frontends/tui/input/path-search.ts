import fuzzysort from "fuzzysort";

/** Ranking takes time and memory for each path, so only this many are ranked. */
const MAX_RANKED = 2000;

/** Fuzzy search in a list of paths, which stays quick in a very large repository. */
export class PathSearch {
  #keys?: string[];

  constructor(readonly paths: string[]) {}

  /** Returns the best matches first. */
  find(wanted: string, limit: number): string[] {
    const candidates = this.paths.length > MAX_RANKED ? this.#shortlist(wanted) : this.paths;
    return fuzzysort.go(wanted, candidates, { limit, threshold: 0.2 }).map(({ target }) => target);
  }

  /** Keeps the paths that can match. If there are too many, the closer kinds of match and the shorter paths stay. */
  #shortlist(wanted: string): string[] {
    this.#keys ??= this.paths.map(toKey);
    const words = toKey(wanted).split(" ");
    const kinds: string[][] = [[], [], [], []];
    this.#keys.forEach((key, i) => {
      if (words.every((word) => hasInOrder(key, word, 0))) kinds[classify(key, words)]?.push(this.paths[i] as string);
    });
    const kept: string[] = [];
    for (const paths of kinds) kept.push(...keepShortest(paths, MAX_RANKED - kept.length));
    return kept;
  }
}

/** Ignores letter case and accents, as the ranking does. */
function toKey(text: string): string {
  const lower = text.toLowerCase();
  return /[^ -~]/.test(lower) ? lower.normalize("NFD").replace(/[\u0300-\u036f]/g, "") : lower;
}

function hasInOrder(key: string, letters: string, from: number): boolean {
  let next = from;
  for (let i = 0; i < letters.length; i++) {
    next = key.indexOf(letters.charAt(i), next) + 1;
    if (next === 0) return false;
  }
  return true;
}

/** The kind of match, closest first: whole words in the name, whole words anywhere, letters in the name, the rest. */
function classify(key: string, words: string[]): number {
  const name = key.lastIndexOf("/", key.length - 2) + 1;
  if (words.every((word) => key.includes(word))) return words.every((word) => key.includes(word, name)) ? 0 : 1;
  return words.every((word) => hasInOrder(key, word, name)) ? 2 : 3;
}

function keepShortest(paths: string[], count: number): string[] {
  if (paths.length <= count) return paths;
  // Sorting the lengths alone is many times quicker than sorting the paths.
  const limit = Uint32Array.from(paths.map(({ length }) => length)).sort()[count] ?? 0;
  const shorter = paths.filter(({ length }) => length < limit);
  return shorter.concat(paths.filter(({ length }) => length === limit).slice(0, count - shorter.length));
}
