// Finds the blocks around a line that can keep it from running, or keep its failure from failing the test.
import type { CodeLine } from "./code.ts";
import { countOpenBrackets, indentOf } from "./code.ts";
import { normalize } from "./diff.ts";

export interface Block {
  /** The code that opens the block, such as `if (ready)`. */
  header: string;
  line: CodeLine;
  /** The index of the line that opens the block, and of the line that closes it or follows it. */
  start: number;
  end: number;
}

export interface Guard {
  detail: "caught" | "conditional";
  key: string;
  line: CodeLine;
}

const CONDITION = /^\s*(if|else|elif|unless|switch)\b|^\s*while\W+(false|False|0)\b/;
const CATCHES_ASSERTIONS =
  /^\s*except\s*(:|.*\b(AssertionError|(Base)?Exception)\b)|\bcatch\b(?!\s*\((?!Assert|Throwable|Exception|Error)\w+ \w+\))/;
const FAILS_AGAIN = /\b(throw|raise|fail|reject)\b|\b(done|next)\(\w|\bexit\([1-9]/;

/** For each line, the blocks that enclose it, outermost first. */
export const listBlocks = (lines: CodeLine[], path: string): Block[][] =>
  /\.(py|rb)$/.test(path) ? listIndentedBlocks(lines) : listBracedBlocks(lines);

function listIndentedBlocks(lines: CodeLine[]): Block[][] {
  const open: Block[] = [];
  let brackets = 0;
  return lines.map((line, i) => {
    const indent = indentOf(line);
    const isContinued = brackets > 0;
    brackets += countOpenBrackets(line.code);
    if (indent < 0 || isContinued) return [...open];
    while (open.some((block) => indentOf(block.line) >= indent)) closeInnermost(open, i);
    const around = [...open];
    open.push({ header: line.code, line, start: i, end: lines.length });
    return around;
  });
}

function listBracedBlocks(lines: CodeLine[]): Block[][] {
  const open: Block[] = [];
  const parentheses: number[] = [];
  return lines.map((line, i) => {
    const around = [...open];
    const previous = lines[i - 1];
    // A condition needs no braces around a single statement.
    if (previous && /^\s*(if\s*\(.*\)|else)\s*$/.test(previous.code) && !/^\s*\{/.test(line.code))
      around.push({ header: previous.code, line: previous, start: i - 1, end: i + 1 });
    let start = /^\s*\{/.test(line.code) ? Math.max(0, i - 1) : i;
    for (const { 0: mark, index } of line.code.matchAll(/[{}()]/g)) {
      if (mark === "(") parentheses.push(i);
      else if (mark === ")") start = Math.min(start, parentheses.pop() ?? i);
      else if (mark === "}") closeInnermost(open, i);
      else {
        const first = lines[start] as CodeLine;
        const header = (start === i ? line.code.slice(0, index) : first.code).replace(/^.*\}/, "");
        open.push({ header, line: first, start, end: lines.length });
      }
    }
    return around;
  });
}

function closeInnermost(open: Block[], end: number): void {
  const block = open.pop();
  if (block) block.end = end;
}

export const isCondition = ({ header }: Block): boolean => CONDITION.test(header);

export function findGuards(blocks: Block[], lines: CodeLine[]): Guard[] {
  return blocks.flatMap((block): Guard[] => {
    const { header, line } = block;
    if (isCondition(block)) return [{ detail: "conditional", key: normalize(header).replace(/[()]/g, ""), line }];
    const suppresses = /\bsuppress\(.*\b(AssertionError|(Base)?Exception)\b/.test(header);
    const isCaught = suppresses || (/\btry\s*:?\s*$/.test(header) && swallowsFailure(block, lines));
    return isCaught ? [{ detail: "caught", key: "caught", line }] : [];
  });
}

/** Whether a `try` block has a handler that catches a failed assertion and does not fail in turn. */
function swallowsFailure({ end, line }: Block, lines: CodeLine[]): boolean {
  const rest = lines.slice(end);
  const isAfter = (other: CodeLine, i: number): boolean =>
    i > 0 && /^\s*(?!except\b|catch\b)\w/.test(other.code) && indentOf(other) <= indentOf(line);
  const stop = rest.findIndex(isAfter);
  const handlers = rest.slice(0, stop < 0 ? undefined : stop).map(({ code }) => code);
  const first = handlers.findIndex((code) => CATCHES_ASSERTIONS.test(code));
  return first >= 0 && !handlers.slice(first).some((code) => FAILS_AGAIN.test(code));
}
