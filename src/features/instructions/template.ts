import { dirname } from "node:path";
import { mentionsIn } from "./includes.ts";

interface Template {
  path: string;
  body: string;
  argumentNames: string[];
}

/** A skill's text with the arguments filled in. */
export interface Filled {
  /** The shell commands that the skill embeds, in order. */
  lines: string[];
  /** The paths that the skill mentions with `@`. */
  mentions: string[];
  /** Returns the text with each shell line replaced by its output. */
  text(outputs: string[]): string;
}

/** Matches a shell command embedded in a skill: `` !`line` ``, or a block that opens with ` ```! `. */
const SHELL_LINE = /(?<![^\s(:：*"'])!`([^`\n]+)`|^[ \t]*```![ \t]*\n([\s\S]*?)\n[ \t]*```/gm;
/**
 * Matches an argument placeholder such as `$1`. An awk program is matched whole so that its `$1` is kept, and a price
 * such as `$1.50` is not matched.
 */
const PLACEHOLDER =
  /\bawk(?: +-\S+)* +'[^']*'|\\\$(?=\d|ARGUMENTS)|\$ARGUMENTS(?:\[(\d+)\])?|\$(\d+)(?![.,]?\d)|\$\{(\w+)\}|\$([A-Za-z_]\w*)/g;
const WORD = /([A-Z][A-Z\d_]*=)?(?:"([^"]*)"|“([^”]*)”|'([^']*)'(?!\S)|(\S+))/g;

/**
 * Fills in a skill's arguments. Shell commands are found first, so that an argument or an output cannot inject a
 * command.
 */
export function fillIn(skill: Template, typed: string, variables: Record<string, string>): Filled {
  const fill = fillerFor(skill, typed, { ...variables, CLAUDE_SKILL_DIR: dirname(skill.path) });
  const parts = skill.body.split(SHELL_LINE);
  const prose = parts.filter((_, i) => i % 3 === 0);
  return {
    lines: prose.slice(1).map((_, i) => fill(parts[i * 3 + 1] ?? parts[i * 3 + 2] ?? "").trim()),
    mentions: mentionsIn(prose.join(" ")).map(fill),
    text: (outputs) => prose.map((part, i) => fill(part) + (outputs[i] ?? "")).join(""),
  };
}

/** A placeholder with no argument for it stays as it is, since it may be part of a script. */
function fillerFor(
  { body, argumentNames }: Template,
  typed: string,
  variables: Record<string, string>,
): (text: string) => string {
  const given = [...typed.matchAll(WORD)].map(([, key = "", ...forms]) => ({ key, value: forms.slice(0, 4).join("") }));
  const words = given.map(({ key, value }) => key + value);
  const named = new Map([
    ...given.flatMap(({ key, value }) => (key ? [[key.slice(0, -1), value] as const] : [])),
    ...argumentNames.map((name, i) => [name, words[i] ?? ""] as const),
    ...Object.entries(variables),
    ["ARGUMENTS", typed],
  ]);
  // Some assistants number arguments from 1, and some from 0. A file that uses `$0` numbers them from 0.
  const first = [...body.matchAll(PLACEHOLDER)].some(([whole]) => whole === "$0") ? 0 : 1;
  return (text) =>
    text.replace(PLACEHOLDER, (whole, index?: string, position?: string, braced?: string, bare?: string) => {
      if (whole === "\\$") return "$";
      if (whole === "$ARGUMENTS" || whole.startsWith("awk")) return whole.replaceAll("$ARGUMENTS", () => typed);
      if (index) return words[Number(index)] ?? "";
      if (position) return words[Number(position) - first] ?? whole;
      return named.get(braced ?? bare ?? "") ?? whole;
    });
}
