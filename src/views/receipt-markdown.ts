import { joinRenames, showChange, showPath } from "../core/events/changes.ts";
import type { Receipt } from "../core/events/receipt.ts";
import { fenceFor, oneLine } from "../util/format.ts";
import type { Language } from "../util/phrase.ts";
import { printable } from "../util/text.ts";
import {
  describeProof,
  describeResult,
  explainVerdict,
  formatDiffSize,
  labelFlag,
  listCounting,
  locateFlag,
  nameOf,
  VERDICT_MARKS,
} from "./receipt.ts";
import { receiptTexts, VERDICTS } from "./texts/receipt.ts";

/** The receipt's tables have at most this many rows, because the length of a pull request's description is limited. */
const MAX_ROWS = 100;

export function receiptToMarkdown(receipt: Receipt, language: Language): string {
  const { verdict, flags, ignored, incomplete } = receipt;
  const files = joinRenames(receipt.files);
  const reason = explainVerdict(receipt, language);
  const checkRows = listCounting(receipt).map((check) =>
    toRow([code(nameOf(check, language)), escaped(describeResult(check, language))]),
  );
  const flagRows = flags.map(
    (flag) => `- ${labelFlag(flag, language)}: ${code(locateFlag(flag))}${flag.name ? ` (${code(flag.name)})` : ""}`,
  );
  const fileRows = files.map((file) =>
    toRow([
      code(showPath(file)),
      receiptTexts.changes[showChange(file)][language],
      file.added === undefined ? "" : formatDiffSize([file]),
    ]),
  );
  const size = `**${receiptTexts.files(files.length)[language]}, ${formatDiffSize(files)}**`;
  const blocks = [
    `### ${receiptTexts.title[language]}: ${VERDICT_MARKS[verdict]} ${VERDICTS[verdict][language]}${reason && ` (${reason})`}`,
    checkRows.length > 0 && [receiptTexts.checkColumns[language], "|---|---|", ...limit(checkRows)].join("\n"),
    receipt.proof && describeProof(receipt.proof, code(receipt.proof.command), language),
    flagRows.length > 0 && [`**${receiptTexts.worthALook[language]}**`, "", ...limit(flagRows)].join("\n"),
    fileRows.length > 0
      ? [size, "", receiptTexts.fileColumns[language], "|---|---|---|", ...limit(fileRows)].join("\n")
      : `*${receiptTexts.noFiles[language]}*`,
    ignored && `*${receiptTexts.ignored(ignored.map(code).join(", "))[language]}*`,
    incomplete && `*${receiptTexts.incomplete[language]}*`,
  ];
  return printable(blocks.filter(Boolean).join("\n\n"));
}

const limit = (rows: string[]): string[] =>
  rows.length > MAX_ROWS ? [...rows.slice(0, MAX_ROWS), "", `… +${rows.length - MAX_ROWS}`] : rows;

const toRow = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;

const escaped = (text: string): string => oneLine(text, 1000).replace(/[\\`*[\]<>_@#]/g, "\\$&");

function code(text: string): string {
  const fence = fenceFor(text, 1);
  const space = fence.length > 1 ? " " : "";
  return fence + space + oneLine(text, 500) + space + fence;
}
