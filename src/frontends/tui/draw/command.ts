import type { Result } from "../../../core/events/result.ts";
import { STATUSES, traceTexts } from "../../../views/texts/trace.ts";
import { glyphs } from "../text/glyphs.ts";
import { clean, cut, hang, wrap } from "../text/lines.ts";
import { cyan, dim, plain, red, yellow } from "../text/style.ts";
import { texts } from "../texts.ts";
import { fold, foldNote, type Look } from "./look.ts";

export type CommandResult = Pick<Result, "status" | "text" | "exitCode" | "job">;

const SCRIPT_LINES = 5;
/** Patterns for lines that report a failure, the most informative first. */
const FAILURES = [
  /\b(\w*Error|\w*Exception|error(\[\w+\]| TS\d+)?|fatal|panic)(:| at )|^E {2,}|panicked at|错误[:：]/,
  /\b(FAIL(ED)?|ERROR|not ok)\b|[✗✖×]/,
  /(?<!\b(0|no) )\b(errors?|fail(ed|ing|ures?))\b|失败/i,
];
const TEST_FOOTER_LINES = 20;
const TEST_RESULT = /\b\d+ (passed|failed|passing|failing|pass|fail)\b|^[#ℹ] (pass|fail) \d+|^Ran \d+ tests? /;
const TEST_NOISE =
  /^\s*($|---$|\.\.\.$|duration_ms: |Start at |Duration |Time: |Ran all test suites|Snapshots: +0 |1\.\.\d+$|[#ℹ] (duration_ms |suites |(cancelled|skipped|todo) 0))/;
/** Matches the text that Reins added for the model around the command's output. */
const FRAMING =
  /^(failed: )?exit code \d+\n?|^cancelled: .*\n?|^failed: |^(The user moved the command|Started job \d+\.) .*\n?|^Job \d+ waits for input\.\n?/;
/**
 * Matches the undo warning that is meant for the model. It is hidden, because the user has already had the same notice.
 */
const UNDO_WARNING = /(\n\[Undo (has no copy of|does not cover) .*\])+$/;

/** Draws a command and up to about `most` lines of its output. While the command runs, `tail` is shown instead. */
export function drawCommand(
  line: string,
  result: CommandResult | undefined,
  tail: string,
  look: Look,
  most: number,
  sign = cyan("$ "),
): string[] {
  const { columns } = look;
  const [script, unseen] = fold(wrap(clean(line).trimEnd(), columns - 2), SCRIPT_LINES, look);
  const heading = `${script.join("\n")}${unseen.length > 0 ? dim(" …") : ""}${outcomeOf(result, look)}`;
  const said =
    result?.text
      .replace(UNDO_WARNING, "")
      .replace(FRAMING, "")
      .replace(/\n?\[(The|A) sandbox.*\]$/, "") ?? tail;
  const lines = said.trim() && result?.status !== "denied" ? said.trimEnd().split("\n") : [];
  return ["", ...hang(sign, heading, columns), ...drawOutput(lines, result, look, most)];
}

function outcomeOf(result: CommandResult | undefined, { language }: Look): string {
  if (result?.job && result.status === "ok") return `  ${cyan(texts.job(result.job)[language])}`;
  if (!result || result.status === "ok") return "";
  const words = (result.exitCode ? traceTexts.exit(result.exitCode) : STATUSES[result.status])[language];
  return `  ${(result.status === "failed" ? red : yellow)(words)}`;
}

/** When the output is collapsed, shows the end of the output, and the first failure if there is one. */
function drawOutput(all: string[], result: CommandResult | undefined, look: Look, most: number): string[] {
  const { columns, unfolded } = look;
  const lines = unfolded || !result ? all : dropTestFooter(all);
  const dropped = all.length - lines.length;
  const failed = result?.status === "failed";
  const failure = failed ? failureIn(lines) : -1;
  const gutter = (failed ? red : dim)(`${glyphs().bar} `);
  const draw = (from: number, to = lines.length): string[] =>
    lines.slice(from, to).flatMap((line, i) => {
      const paint = from + i === failure || TEST_RESULT.test(clean(line.slice(0, 200))) ? plain : dim;
      if (unfolded) return wrap(paint(clean(line)), columns - 2).map((each) => gutter + each);
      return cut(gutter + paint(clean(line.slice(0, columns * 2))), columns);
    });
  if (unfolded || lines.length <= most + 1) return draw(0);
  const note = (count: number): string[] => (result && count > 0 ? [foldNote(count, look)] : []);
  const endFrom = lines.length - most;
  if (failure < 0 || failure >= endFrom) return [...note(endFrom + dropped), ...draw(endFrom)];
  const from = Math.max(0, failure - 1);
  const to = from + most;
  const rest = Math.max(to, lines.length - Math.ceil(most / 2));
  return [...note(from), ...draw(from, to), ...note(rest - to + dropped), ...draw(rest)];
}

/** Drops the timings, zero counts and blank lines that a test runner prints around its result. */
function dropTestFooter(lines: string[]): string[] {
  const footer = lines.slice(-TEST_FOOTER_LINES);
  if (!footer.some((line) => TEST_RESULT.test(clean(line.slice(0, 200))))) return lines;
  return [...lines.slice(0, -TEST_FOOTER_LINES), ...footer.filter((line) => !TEST_NOISE.test(clean(line)))];
}

function failureIn(lines: string[]): number {
  for (const pattern of FAILURES) {
    const index = lines.findIndex((line) => pattern.test(line.slice(0, 300)));
    if (index >= 0) return index;
  }
  return -1;
}
