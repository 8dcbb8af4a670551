import { anyOf } from "../../../util/patterns.ts";
import type { Line } from "./diff.ts";

const HASH_COMMENTS = /\.(pyi?|rb|sh|exs?)$/;
const LINE_STRING = /"(?:[^"\\\n]|\\[^\n])*"|'(?:[^'\\\n]|\\[^\n])*'/;
const SLASH_COMMENT = /\/\*.*?(?:\*\/|$)|\/\/[^\n]*/;
const TEMPLATE = /`(?:[^`\\]|\\.)*`/;
const REGULAR_EXPRESSION = /(?<=[(,=:] ?)\/(?:[^/\\\n]|\\[^\n])+\//;
/** Matches a Rust string. In Rust, a single quote may also start a lifetime, and a string may span several lines. */
const RUST_STRING = /\br(#*)".*?"\1|"(?:[^"\\]|\\.)*"|'(?:[^'\\\n]|\\.)'/;

const TOKENS = {
  hash: anyOf([/""".*?"""|'''.*?'''/, LINE_STRING, /#[^\n]*/], "gs"),
  slash: anyOf([SLASH_COMMENT, /""".*?"""/, LINE_STRING, TEMPLATE, REGULAR_EXPRESSION], "gs"),
  rust: anyOf([SLASH_COMMENT, RUST_STRING], "gs"),
};
/** A line longer than this is assumed to be minified or generated. */
const MAX_LINE_LENGTH = 2000;

export interface CodeLine extends Line {
  /** The line with its comments and the contents of its strings blanked. It has the same length. */
  code: string;
  /** The line with its comments blanked. */
  uncommented: string;
  /** The line with the contents of its strings blanked. */
  unquoted: string;
}

const blank = (text: string): string => text.replace(/[^\n]+/g, (run) => " ".repeat(run.length));
const isComment = (token: string): boolean => /^(#|\/[/*])/.test(token);

function chooseTokens(path: string): RegExp {
  if (HASH_COMMENTS.test(path)) return TOKENS.hash;
  return path.endsWith(".rs") ? TOKENS.rust : TOKENS.slash;
}

/** The column of a line's first code, or -1 if it has none. */
export const indentOf = ({ code }: CodeLine): number => code.search(/\S/);

/** How many more brackets the code opens than it closes. */
export const countOpenBrackets = (code: string): number =>
  (code.match(/[([{]/g)?.length ?? 0) - (code.match(/[)\]}]/g)?.length ?? 0);

/** Separates code from comments and strings. This is a heuristic and not a parser, but it works for ordinary code. */
export function readCode(lines: Line[], path: string): CodeLine[] {
  const source = lines.map(({ text }) => (text.length > MAX_LINE_LENGTH ? "" : text)).join("\n");
  const forms = { code: "", uncommented: "", unquoted: "" };
  let done = 0;
  for (const { 0: token, index } of source.matchAll(chooseTokens(path))) {
    const before = source.slice(done, index);
    const isString = !isComment(token);
    const blanked = isString ? `"${blank(token.slice(1, -1))}"` : blank(token);
    forms.code += before + blanked;
    forms.uncommented += before + (isString ? token : blanked);
    forms.unquoted += before + (isString ? blanked : token);
    done = index + token.length;
  }
  const toLines = (form: string): string[] => (form + source.slice(done)).split("\n");
  const code = toLines(forms.code);
  const uncommented = toLines(forms.uncommented);
  const unquoted = toLines(forms.unquoted);
  return lines.map(({ text, isChanged, number }, i) => ({
    text,
    isChanged,
    number,
    code: code[i] ?? "",
    uncommented: uncommented[i] ?? "",
    unquoted: unquoted[i] ?? "",
  }));
}

const MAX_STATEMENT_LINES = 200;

/** The index after the last line of the statement that begins at `start`, going by its brackets. */
export function findStatementEnd(lines: CodeLine[], start: number, maxLines = MAX_STATEMENT_LINES): number {
  let depth = 0;
  for (let i = start; i < Math.min(lines.length, start + maxLines); i++) {
    const { code } = lines[i] as CodeLine;
    depth += countOpenBrackets(code);
    const isOpenString = (code.match(/"/g)?.length ?? 0) % 2 === 1 && depth > 0;
    const goesOn = isOpenString || /\\$/.test(code) || /^\s*[.{]/.test(lines[i + 1]?.code ?? "");
    if (depth <= 0 && !goesOn) return i + 1;
  }
  return start + 1;
}
