import stringWidth from "string-width";
import { changedFiles } from "../../snapshots/describe.ts";
import { formatDuration, formatTokens, oneLine } from "../../util/format.ts";
import type { Language } from "../../util/phrase.ts";
import { describeFlag, formatDiffSize, VERDICT_MARKS } from "../../views/receipt.ts";
import { explainEnding } from "../../views/texts/failures.ts";
import { VERDICTS } from "../../views/texts/receipt.ts";
import type { Attempt } from "./attempt.ts";
import { attemptTexts as texts } from "./attempt-texts.ts";

const MAX_MODEL_LENGTH = 20;
const MAX_FLAGS_NAMED = 3;

export const countFiles = ({ changes }: Attempt): number => changedFiles(changes?.changes ?? []).length;

const countFlags = ({ receipt }: Attempt): number => receipt?.flags.length ?? 0;

const countLines = ({ receipt }: Attempt): number =>
  (receipt?.files ?? []).reduce((sum, { added = 0, removed = 0 }) => sum + added + removed, 0);

/** Whether an attempt passed. With `--until`, its turn ends as "done" only if that check passed on its final files. */
const hasPassed = ({ finished, receipt }: Attempt, hasUntil: boolean): boolean =>
  finished?.reason === "done" && (hasUntil || receipt?.verdict === "passed");

/**
 * Finds the best attempt that passed: the one with the fewest receipt warnings, then the smallest diff. The earlier one
 * wins a tie.
 */
export function findBest(attempts: Attempt[], hasUntil: boolean): Attempt | undefined {
  const passed = attempts.filter((attempt) => hasPassed(attempt, hasUntil));
  return passed.sort(
    (a, b) => countFlags(a) - countFlags(b) || countLines(a) - countLines(b) || countFiles(a) - countFiles(b),
  )[0];
}

export function describeVerdict({ finished, receipt }: Attempt, language: Language): string {
  if (finished?.reason === "interrupted" || finished?.reason === "limit") return `✗ ${texts.stopped[language]}`;
  if (finished?.reason === "error" && finished.failure.kind !== "checkFailed") return `✗ ${texts.error[language]}`;
  const verdict = finished?.reason === "error" ? "failed" : (receipt?.verdict ?? "unchecked");
  return `${VERDICT_MARKS[verdict]} ${VERDICTS[verdict][language]}`;
}

/** A table with a row for each attempt, followed by each attempt's errors and receipt warnings. */
export function compareAttempts(attempts: Attempt[], hasUntil: boolean, language: Language): string {
  const rows = attempts.map((attempt) => {
    const { number, model, receipt, spending, ms } = attempt;
    const tokens = spending.input + spending.output;
    return [
      String(number),
      oneLine(model, MAX_MODEL_LENGTH),
      describeVerdict(attempt, language),
      String(countFlags(attempt)),
      String(countFiles(attempt)),
      formatDiffSize(receipt?.files ?? []),
      spending.money || (tokens > 0 ? `${formatTokens(tokens)} tok` : "?"),
      formatDuration(ms),
    ];
  });
  const details = attempts.flatMap(({ number, finished, receipt }) => {
    const isMixed = hasUntil && finished?.reason === "done" && receipt && receipt.verdict !== "passed";
    const problem = (isMixed ? texts.onlyUntilPassed : finished && explainEnding(finished))?.[language];
    const flags = (receipt?.flags ?? []).slice(0, MAX_FLAGS_NAMED).map((flag) => `! ${describeFlag(flag, language)}`);
    return [...(problem ? [oneLine(problem)] : []), ...flags].map((line) => `${number}  ${line}`);
  });
  const table = alignTable([["#", ...texts.columns.map((column) => column[language])], ...rows]);
  return [...table, ...(details.length > 0 ? ["", ...details] : [])].join("\n");
}

function alignTable(rows: string[][]): string[] {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => stringWidth(row[column] ?? "")));
  const pad = (cell: string, column: number): string => cell + " ".repeat(widthOf(column) - stringWidth(cell));
  return rows.map((row) => row.map(pad).join("  ").trimEnd());
}
