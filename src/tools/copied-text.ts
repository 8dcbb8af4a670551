import { clip, countOf } from "../util/text.ts";

/** New text, and the text of `file` that it is to replace. */
interface Replacement {
  file: string;
  old: string;
  fresh: string;
  /** The line number at which the new text is inserted. */
  line: number;
}

const NUMBERED = /^ *(\d+)(?:\t|→)(.*)/;
const HOLDS_NUMBERS =
  "the new text holds the line numbers that read_file shows. They are not part of the file: leave them out.";
/** The markers that Reins inserts where it has truncated text. */
const CUT_MARK =
  /\[line cut: it has \d+ characters\]|\[\d+ (?:characters|passing lines|lines) left out\b|\[\d+ bytes of output were not kept|\[Lines \d+-\d+ of |\[\.\.\. omitted end of long line\]/;
const COMMENT = String.raw`(?:\/\/+|#+|\{?\/\*+|\*|<!--|--|;+|%+)`;
const DOTS = String.raw`(?:\.{3}|…+)`;
const ELISIONS = [
  String.raw`^${COMMENT}\s*${DOTS}\s*(?:\*\/\}?|-->)?$`,
  String.raw`^(?:${COMMENT}\s*[([（]?\s*${DOTS}|[([（]?\s*${DOTS}(?![a-z_$])).*(?:\b(?:rest|remain\w*|existing|other|previous|original|same|unchanged|omitted|more)\b|其余|其他|其它|剩余|原有|省略|不变)`,
  String.raw`^(?:${COMMENT}|[([（]).*\b(?:rest of|remainder of|remaining|existing|other|previous|original|everything else)\b.*(?:\b(?:unchanged|the same|as before|as is|omitted|(?:goes|go) here)\b|${DOTS})`,
  String.raw`^(?:${COMMENT}|[([（])\s*(?:(?:the )?rest of (?:the )?\w+|unchanged|same as before|.*omitted for brevity)\W*$`,
  `^(?:${COMMENT}|[([（]).*(?:(?:其余|其他|其它|剩余|剩下|原有|以下|以上|后面).*(?:不变|省略|同上|原样)|此处省略)`,
].map((source) => new RegExp(source, "i"));
const MAX_ELISION_LENGTH = 160;
/** Each lookup scans the whole file, so only this many lines are checked. */
const SAMPLE = 60;
/** Lines shorter than this are never truncated when they are shown to the model. */
const MIN_CUT_LINE_LENGTH = 280;

const linesOf = (text: string): string[] => text.split(/\r?\n/).filter((line) => line.trim());
const sampleOf = <Item>(items: Item[]): Item[] => items.filter((_, i) => i % Math.ceil(items.length / SAMPLE) === 0);

function refuse(problem: string | undefined): void {
  if (problem) throw new Error(`${problem} Nothing was written. If the text is really meant so, add "literal": true.`);
}

/**
 * Throws if the new text contains line numbers or truncation markers from a tool's output, or a placeholder for omitted
 * code.
 */
export function checkNotCopied(replacement: Replacement): void {
  refuse(lineNumbersIn(replacement) ?? cutMarkIn(replacement) ?? elisionIn(replacement));
}

/** Throws if a file's new text contains only the start of a long line, because the model saw that line truncated. */
export function checkNoLineCut(file: string, fresh: string): void {
  refuse(cutLineIn(file, fresh));
}

function lineNumbersIn({ file, fresh, line }: Replacement): string | undefined {
  const lines = linesOf(fresh);
  const numbered = lines.map((each) => NUMBERED.exec(each)).filter((match) => match !== null);
  if (numbered.length === 0) return undefined;
  if (numbered.length < Math.min(3, lines.length / 2)) return hasOwnNumber(numbered, file) ? HOLDS_NUMBERS : undefined;
  const framed = `\n${file.replaceAll("\r\n", "\n")}\n`;
  const hasLine = (text: string): boolean => framed.includes(`\n${text}\n`);
  const repeatsLine = sampleOf(numbered).some(
    ([whole, , rest = ""]) => rest.trim() && hasLine(rest) && !hasLine(whole),
  );
  const countsFromHere = line > 1 && Number(numbered[0]?.[1]) === line && !/^ *\d+\t/m.test(file);
  return repeatsLine || countsFromHere ? HOLDS_NUMBERS : undefined;
}

/** `read_file` numbers only some lines, so a single line of the file behind its own number is a copy too. */
function hasOwnNumber(numbered: RegExpExecArray[], file: string): boolean {
  const lines = file.replace(/^\ufeff/, "").split(/\r?\n/);
  return numbered.some(([, number, rest]) => lines[Number(number) - 1] === rest);
}

function cutMarkIn({ file, fresh }: Replacement): string | undefined {
  const mark = CUT_MARK.exec(fresh)?.[0];
  if (!mark || file.includes(mark)) return undefined;
  return `the new text holds "${mark}", which marks text that you were not shown. Change only what you need to, with edit_file.`;
}

function elisionIn({ old, fresh }: Replacement): string | undefined {
  const lines = linesOf(fresh).map((line) => line.trim());
  const isElision = (line: string): boolean =>
    line.length <= MAX_ELISION_LENGTH && ELISIONS.some((pattern) => pattern.test(line));
  const elision = sampleOf(lines.filter(isElision)).find((line) => countOf(line, fresh) > countOf(line, old));
  if (!elision) return undefined;
  const kept = new Set(lines);
  const lost = linesOf(old).filter((line) => !kept.has(line.trim())).length;
  if (lost < 2) return undefined;
  return `"${clip(elision, 80)}" would be written as it is, and ${lost} lines would be lost. Send the text in full, or change only what you need to, with edit_file.`;
}

function cutLineIn(file: string, fresh: string): string | undefined {
  const isLong = ({ length }: string): boolean => length >= MIN_CUT_LINE_LENGTH;
  const long = sampleOf(linesOf(file).filter(isLong));
  // Whether the new line ends where the old line continued, even if it was also edited elsewhere.
  const stopsShort = (line: string, old: string): boolean => {
    const end = line.slice(-110, -10);
    return line.length < old.length - 20 && old.includes(end) && !fresh.includes(old.slice(-100).trimEnd());
  };
  const isShown = ({ length }: string): boolean => length >= 1900 && length <= 2100;
  const cut = sampleOf(linesOf(fresh).filter(isLong)).find((line) =>
    long.some((old) => stopsShort(line, old) && (isShown(line) || old.startsWith(line))),
  );
  return (
    cut && `the line that begins "${clip(cut.trim(), 40)}" was shown cut, and its end would be lost. Use edit_file.`
  );
}
