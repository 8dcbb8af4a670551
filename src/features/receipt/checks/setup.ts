import type { Command } from "unbash";
import { isHarmlessVariable } from "./scope.ts";

/** An earlier command of a line that sets up the shell for the checks after it. */
export interface Setup {
  command: string;
  /**
   * What the command changes that could alter a check's result: `NAME=value` for a variable, or else the command
   * itself.
   */
  effects: string[];
  /** The command only assigns variables, and does not export them. */
  isLocal?: boolean;
}

const DECLARES = /^(export|declare|typeset|readonly|local)$/;
const ACTIVATES = /(^|\/)(activate|nvm\.sh|\.cargo\/env)$/;

export const isAssignment = (word: string): boolean => /^[A-Za-z_]\w*\+?=/.test(word);

/**
 * Works out how a command changes the shell for later checks. `words` are the command's words without quotes, and
 * `command` is its text.
 */
export function readSetup({ prefix }: Command, words: string[], command: string): Setup | undefined {
  const [name = "", ...args] = words;
  const keepRelevant = (variables: string[]): string[] => variables.filter((each) => !isHarmlessVariable(each));
  if (words.length === 0) {
    const assigned = prefix.flatMap((each) => (each.type === "Assignment" ? each.text : []));
    return { command, effects: keepRelevant(assigned), isLocal: true };
  }
  if (DECLARES.test(name)) return { command, effects: keepRelevant(args.filter((arg) => !arg.startsWith("-"))) };
  if (name === "source" || name === ".") return { command, effects: ACTIVATES.test(args[0] ?? "") ? [] : [command] };
  const exportsAll = name === "set" && args.some((arg) => /^(-[a-z]*a[a-z]*|allexport)$/.test(arg));
  return exportsAll || /^(unset|eval|alias)$/.test(name) ? { command, effects: [command] } : undefined;
}

/**
 * Leaves out the variables that the line keeps for itself, as in `log=out.txt; npm test > $log`. Assigning a variable
 * that is already in the environment changes it for the check too.
 */
export function selectSetup(setup: Setup[], check: string, line: string): Setup[] {
  const isScratch = (variable: string): boolean => {
    const name = /^\w*/.exec(variable)?.[0] ?? "";
    const use = new RegExp(`\\$(\\{|\\(\\([^)]*)?\\b${name}\\b`);
    const isExported = name in process.env || setup.some(({ isLocal, effects }) => !isLocal && effects.length > 0);
    return use.test(line) && !use.test(check) && !isExported;
  };
  return setup.filter(({ isLocal, effects }) => !isLocal || effects.length === 0 || !effects.every(isScratch));
}
