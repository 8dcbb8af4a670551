import { joinRenames, showChange, showPath } from "../core/events/changes.ts";
import {
  type Flag,
  isProven,
  missesTests,
  type Receipt,
  type ReceiptCheck,
  type ReceiptFile,
  type ReceiptVerdict,
} from "../core/events/receipt.ts";
import type { EventOf } from "../core/events.ts";
import { formatDuration, formatNames, joined, oneLine } from "../util/format.ts";
import type { Language } from "../util/phrase.ts";
import { printable } from "../util/text.ts";
import { FLAG_DETAILS, FLAGS, PROOF_VERDICTS, receiptTexts, UNKNOWN_RESULTS, VERDICTS } from "./texts/receipt.ts";

export type ShownReceipt = Receipt & Pick<EventOf<"receipt">, "ms" | "cost">;

export interface ReceiptLine {
  text: string;
  tone: "ok" | "failed" | "warning" | "plain" | "quiet";
}

export const VERDICT_MARKS: Record<ReceiptVerdict, string> = { passed: "✓", failed: "✗", stale: "✗", unchecked: "?" };
const VERDICT_TONES = { passed: "ok", failed: "failed", stale: "warning", unchecked: "warning" } as const;

const MAX_NAMES = 3;
const MAX_FLAGS_SHOWN = 8;

/** The verdict in a few words, for a title, a notification or a row of the trace. */
export function formatVerdict({ verdict, flags }: Receipt, language: Language): string {
  const count = flags.length > 0 && receiptTexts.flags(flags.length)[language];
  return joined([`${VERDICT_MARKS[verdict]} ${VERDICTS[verdict][language]}`, count]);
}

/**
 * Formats a receipt as lines. The first line is the verdict, and goes after the title. When all is well, there are only
 * one or two lines.
 */
export function layOutReceipt(receipt: ShownReceipt, language: Language, maxFlags = MAX_FLAGS_SHOWN): ReceiptLine[] {
  const { verdict, files, flags, incomplete, ms, cost } = receipt;
  const checks = listCounting(receipt);
  const isPlain = verdict === "passed" && checks.length <= 2 && checks.every(({ state }) => state === "passed");
  const brief = isPlain && checks.map((check) => describeBriefly(check, language)).join(" · ");
  const reason = brief || explainVerdict(receipt, language);
  const heading = `${VERDICT_MARKS[verdict]} ${VERDICTS[verdict][language]}${reason && receiptTexts.colon[language] + reason}`;
  // Leave out git's own folders and generated folders, because they change all the time.
  const ignored = receipt.ignored?.filter((path) => !path.endsWith("/")) ?? [];
  const effort = joined([ms !== undefined && formatDuration(ms), cost]);
  const lines: (ReceiptLine | false | undefined)[] = [
    { text: heading, tone: VERDICT_TONES[verdict] },
    {
      text: joined([describeFiles(receipt, language), effort]),
      tone: files.length > 0 || !receipt.nothingChanged ? "quiet" : "warning",
    },
    ...(isPlain ? [] : checks).map(
      (check): ReceiptLine => ({
        text: `${nameOf(check, language)}   ${describeResult(check, language)}`,
        tone: check.state === "failed" ? "failed" : "plain",
      }),
    ),
    receipt.proof && {
      text: describeProof(receipt.proof, oneLine(receipt.proof.command, 100), language),
      tone: isProven(receipt.proof) ? "plain" : "warning",
    },
    ...flags
      .slice(0, maxFlags)
      .map((flag): ReceiptLine => ({ text: `! ${describeFlag(flag, language)}`, tone: "warning" })),
    flags.length > maxFlags && { text: `! ${receiptTexts.more(flags.length - maxFlags)[language]}`, tone: "warning" },
    ignored.length > 0 && { text: receiptTexts.ignored(listNames(ignored))[language], tone: "quiet" },
    incomplete && { text: receiptTexts.incomplete[language], tone: "warning" },
  ];
  return lines.flatMap((line) => (line ? { ...line, text: printable(line.text).replaceAll("\n", " ") } : []));
}

export function formatReceipt(receipt: ShownReceipt, language: Language, maxFlags?: number): string {
  return `${receiptTexts.title[language]}  ${layOutReceipt(receipt, language, maxFlags)
    .map(({ text }) => text)
    .join("\n  ")}`;
}

/** Formats a receipt with every warning, and with every changed file if the summary cannot name them all. */
export function formatFullReceipt(receipt: Receipt, language: Language): string {
  const files = joinRenames(receipt.files);
  const rows = (files.length > MAX_NAMES ? files : []).map((file) => {
    const size = file.added !== undefined && formatDiffSize([file]);
    return `    ${joined([oneLine(printable(showPath(file)), 500), receiptTexts.changes[showChange(file)][language], size])}`;
  });
  return [formatReceipt(receipt, language, Infinity), ...rows].join("\n");
}

/** Lists the checks that affect the verdict. A check that ran on older files and had no known result is left out. */
export const listCounting = ({ checks }: Receipt): ReceiptCheck[] =>
  checks.filter((check) => !check.superseded && (!check.stale || check.state !== "unknown" || missesTests(check)));

/** Explains the verdict. Returns "" if the list of checks already makes it clear. */
export function explainVerdict(receipt: Receipt, language: Language): string {
  const { verdict, checks } = receipt;
  if (verdict !== "failed" && listCounting(receipt).some(missesTests)) return receiptTexts.testsMissing[language];
  if (verdict === "unchecked" && listCounting(receipt).some(({ why }) => why === "partlyRun"))
    return receiptTexts.partlyRun[language];
  if (verdict === "unchecked") return (checks.length > 0 ? receiptTexts.noResult : receiptTexts.noCheck)[language];
  if (verdict !== "stale") return "";
  const stale = listCounting(receipt).filter((check) => check.stale);
  if (stale.length === 0 || stale.some(({ state }) => state === "failed")) return receiptTexts.failedEarlier[language];
  const count = Math.max(...stale.map(({ changedCount = 0 }) => changedCount));
  return (count > 0 ? receiptTexts.changedAfter(count) : receiptTexts.notCompared)[language];
}

export function nameOf({ command, folder }: ReceiptCheck, language: Language): string {
  return folder ? receiptTexts.inFolder(oneLine(command, 100), folder)[language] : oneLine(command, 100);
}

function listCounts({ passed, failed, skipped }: ReceiptCheck, language: Language): string[] {
  const counts = [
    failed && receiptTexts.failed(failed),
    passed && receiptTexts.passed(passed),
    skipped && receiptTexts.skipped(skipped),
  ];
  return counts.flatMap((count) => (count ? count[language] : []));
}

function describeBriefly(check: ReceiptCheck, language: Language): string {
  const counts = listCounts(check, language).join(receiptTexts.comma[language]);
  return nameOf(check, language) + (counts && ` (${counts})`);
}

export function describeResult(check: ReceiptCheck, language: Language): string {
  const { state, why = "unfinished", stale, changedSince, changedCount, ran = 0, ranBefore } = check;
  const doubt = ranBefore ? receiptTexts.fewerTests(ran, ranBefore) : UNKNOWN_RESULTS[why];
  const word = (state === "unknown" ? doubt : VERDICTS[state])[language];
  const isInCounts = state !== "unknown" && Boolean(check[state]);
  const when = changedSince ? receiptTexts.before(listNames(changedSince, changedCount)) : receiptTexts.maybeBefore;
  return [!isInCounts && word, ...listCounts(check, language), stale && when[language]]
    .filter(Boolean)
    .join(receiptTexts.comma[language]);
}

export function describeProof(proof: NonNullable<Receipt["proof"]>, command: string, language: Language): string {
  return receiptTexts.proof(command, Boolean(proof.stale), PROOF_VERDICTS[proof.verdict])[language];
}

export const locateFlag = ({ path, line }: Flag): string => (line === undefined ? path : `${path}:${line}`);

export const labelFlag = ({ kind, detail }: Flag, language: Language): string =>
  (detail ? FLAG_DETAILS[detail] : FLAGS[kind])[language];

export const describeFlag = (flag: Flag, language: Language): string =>
  [labelFlag(flag, language), locateFlag(flag), flag.name && oneLine(flag.name, 80)].filter(Boolean).join("   ");

/** The lines that the files gained and lost, as in "+41 −7". */
export function formatDiffSize(files: ReceiptFile[]): string {
  const sum = (key: "added" | "removed"): number => files.reduce((total, file) => total + (file[key] ?? 0), 0);
  return `+${sum("added")} −${sum("removed")}`;
}

function describeFiles(receipt: Receipt, language: Language): string {
  const files = joinRenames(receipt.files);
  if (files.length === 0)
    return (receipt.nothingChanged ? receiptTexts.nothingChanged : receiptTexts.noFiles)[language];
  const names = listNames(files.map(showPath));
  return `${receiptTexts.files(files.length)[language]}  ${formatDiffSize(files)}   ${names}`;
}

function listNames(paths: string[], total = paths.length): string {
  return formatNames(paths.slice(0, MAX_NAMES), total);
}
