import { LOADS_CODE, MAY_LOAD_CODE, type Program } from "./programs.ts";

export interface Arguments {
  /** Each flag that was given, with its values. */
  flags: Map<string, string[]>;
  operands: string[];
  /** The values that are, or may be, paths. */
  paths: string[];
  /** What was not read: from the first operand or from `--` on, if asked to stop there. */
  rest: string[];
}

/** A word that keeps a command from being one of a kind. */
export class Unusual extends Error {
  constructor(readonly word?: string) {
    super(word);
  }
}

/** Flag → the mark that says what it takes, or "". */
export function flagsOf({ flags = "", wordFlags }: Program): Map<string, string> {
  const table = new Map<string, string>();
  for (const [, name = "", mark = ""] of flags.matchAll(/([^\s=@?]+)([=@?]?)/g)) {
    const names = wordFlags || name.startsWith("--") ? [name] : [...name.slice(1)].map((letter) => `-${letter}`);
    for (const each of names) table.set(each, mark);
  }
  return table;
}

/** Reads arguments by the program's list of harmless flags. Throws `Unusual` for any other flag. */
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
    // A count, as in `head -5`, and a rule of dashes to be printed.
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

/** Reads the arguments of a tool whose flags are not listed. Any value may be a path, and any word an operand. */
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
    // Short flags may be bundled, and long ones shortened.
    const isNamed = (flag: string): boolean =>
      isLong ? name.length > 3 && flag.startsWith(name) : flag.length === 2 && name.includes(flag.charAt(1));
    const namesFile = MAY_LOAD_CODE.test(name) && /[./]/.test(attached ?? args[i + 1] ?? "");
    if (LOADS_CODE.test(name) || loading.some(isNamed) || namesFile) throw new Unusual(word);
    read.paths.push(attached ?? (isLong ? "" : word.slice(2)));
  }
  return read;
}
