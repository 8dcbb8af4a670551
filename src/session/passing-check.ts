import { clip } from "../util/text.ts";
import { ROUTINE } from "./test-log.ts";

const NOISE = [
  ROUTINE,
  /^\s*$/,
  // The banners of npm, pnpm and Yarn. The command below a banner stays, since it may be the only sign that a linter ran.
  /^> \S+@\S* \S|^yarn run v/,
  // Progress dots and separator lines
  /^(?:\S+\.py [.sx]+|[.·sx]{3,})\s*(?:\[ *\d+%\]|\d+ \/ \d+ \( *\d+%\))?$|^\s*[-=─⎯_|+:][-=─⎯_|+: ]{7,}$/,
  // pytest's header, and the steps of Cargo, Maven and Gradle
  /^(?:platform \w+ -- |(?:rootdir|plugins|cachedir|configfile|testpaths|benchmark|asyncio): |collected \d+ items?(?: \/ \d+ (?:de)?selected)*$)|^=+ test session starts/,
  /^\s+(?:Compiling|Checking|Downloading|Downloaded|Fresh) \S+ v\d|^(?:\[INFO\] )?Download(?:ing|ed) from |^\[INFO\] *(?:-{3}.*)?$/,
];
/** Matches a table row: either one drawn with vertical bars, as most tools do, or a row from coverage.py. */
const TABLE_ROW = /[|│].*[|│]|^\s*[┌├└╭╰╞]|^\S+(?: +\d+){2,} +\d+%/;
const TOTAL_ROW = /^\W*(?:all files|total|file\b|name\b)/i;
const WARNING = /warn|error|deprecat/i;
const PYTEST_WARNINGS = /^=+ warnings summary =+$.*?^-- Docs: \S+$/ms;
const MAX_WARNING_LENGTH = 120;
const MAX_LINE_LENGTH = 1000;
/** Fewer lines with vertical bars than this are probably a test's own output, and not a table. */
const MIN_TABLE_ROWS = 8;

/**
 * Removes known noise from the output of a check that passed. Unrecognized lines stay, since it may be what the model
 * printed in order to debug.
 */
export function dropCheckNoise(text: string, { keepsTables }: { keepsTables: boolean }): string {
  const lines = text.replace(PYTEST_WARNINGS, shortenWarnings).split("\n");
  const isRow = (line: string): boolean => line.length <= MAX_LINE_LENGTH && TABLE_ROW.test(line);
  const dropsRows = !keepsTables && lines.filter(isRow).length >= MIN_TABLE_ROWS;
  const isNoise = (line: string): boolean => {
    if (line.length > MAX_LINE_LENGTH) return /^[.·]+$/.test(line);
    if (NOISE.some((pattern) => pattern.test(line))) return true;
    return dropsRows && isRow(line) && !TOTAL_ROW.test(line) && !WARNING.test(line.replace(/\S+\.\w+/g, ""));
  };
  return lines
    .filter((line) => !isNoise(line))
    .map((line) => line.replace(/^={4,} (.*) ={4,}$/, "$1"))
    .join("\n");
}

/** Keeps one line for each of pytest's warnings, without the tests that raised it. The change may have caused one. */
function shortenWarnings(section: string): string {
  const warnings = section.match(/[^\s/\\]{1,200}:\d+: \w+: .*/g);
  return warnings ? [...new Set(warnings.map((line) => clip(line, MAX_WARNING_LENGTH)))].join("\n") : section;
}
