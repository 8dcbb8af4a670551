import { LOADS_CODE, MAY_LOAD_CODE, type Program } from "./programs.ts";

export interface Arguments {
  /** Each flag that was given, with its values. */
  flags: Map<string, string[]>;
  operands: string[];
  /** The values that are, or may be, paths. */
  paths: string[];
  /** The unparsed arguments: those after `--`, or those from the first operand on if parsing stops there. */
  rest: string[];
}

/** Thrown when a command cannot be covered by a `like:` rule. `word` is the argument that prevents it. */
export class Unusual extends Error {
  constructor(readonly word?: string) {
    super(word);
  }
}

/** Maps each flag to the marker for the value that it takes (see `Program.flags`), or to "" if it takes none. */
export function flagsOf({ flags = "", wordFlags }: Program): Map<string, string> {
  const table = new Map<string, string>();
  for (const [, name = "", mark = ""] of flags.matchAll(/([^\s=@?]+)([=@?]?)/g)) {
    const names = wordFlags || name.startsWith("--") ? [name] : [...name.slice(1)].map((letter) => `-${letter}`);
    for (const each of names) table.set(each, mark);
  }
  return table;
}

/** Parses arguments using the program's list of harmless flags. Throws `Unusual` for any other flag. */
export function readListed(args: string[], program: Program, stopAtOperand = false): Arguments {
  const known = flagsOf(program);
  const read: Arguments = { flags: new Map(), operands: [], paths: [], rest: [] };
  const queue = args.toReversed();
  const take = (name: string, attached: string | undefined, word: string): void => {
    const mark = known.get(name);
    if (mark === undefined) throw new Unusual(word);
    const value = attached ?? (mark === "=" || mark === "@" ? queue.pop() : undefined) ?? "";
    read.flags.set(name, [...(read.flags.get(name) ?? []), value]);
    if (mark === "@") read.paths.push(value);
  };
  for (let word = queue.pop(); word !== undefined; word = queue.pop()) {
    if (word === "--") {
      const rest = queue.toReversed();
      return stopAtOperand || program.passesOn ? { ...read, rest } : { ...read, operands: [...read.operands, ...rest] };
    }
    // Skip a count, as in `head -5`, and a line of dashes that is to be printed.
    if (/^(-\d+$|---)/.test(word)) continue;
    if (!/^-./s.test(word)) {
      if (stopAtOperand) return { ...read, rest: [word, ...queue.toReversed()] };
      read.operands.push(word);
    } else if (program.wordFlags || word.startsWith("--")) {
      const [name = "", attached] = word.split(/=(.*)/s);
      take(name, attached, word);
    } else {
      const letters = word.slice(1).split("");
      const valued = letters.findIndex((letter) => known.get(`-${letter}`));
      for (const letter of valued < 0 ? letters : letters.slice(0, valued)) take(`-${letter}`, undefined, word);
      if (valued >= 0) take(`-${letters[valued]}`, word.slice(valued + 2) || undefined, word);
    }
  }
  return read;
}

/**
 * Parses the arguments of a program whose flags are not listed. Any flag value or operand is treated as a possible
 * path.
 */
export function readUnlisted(args: string[], loads = ""): Arguments {
  const loading = loads.split(" ").filter(Boolean);
  const read: Arguments = { flags: new Map(), operands: [], paths: [], rest: [] };
  for (const [i, word] of args.entries()) {
    if (word.includes("://")) throw new Unusual(word);
    if (word === "--") continue;
    if (!/^-./s.test(word)) {
      read.operands.push(word);
      continue;
    }
    const [name = "", attached] = word.split(/=(.*)/s);
    const isLong = name.startsWith("--");
    // Short flags may be combined, and long flags may be abbreviated.
    const isNamed = (flag: string): boolean =>
      isLong ? name.length > 3 && flag.startsWith(name) : flag.length === 2 && name.includes(flag.charAt(1));
    const namesFile = MAY_LOAD_CODE.test(name) && /[./]/.test(attached ?? args[i + 1] ?? "");
    if (LOADS_CODE.test(name) || loading.some(isNamed) || namesFile) throw new Unusual(word);
    read.paths.push(attached ?? (isLong ? "" : word.slice(2)));
  }
  return read;
}
