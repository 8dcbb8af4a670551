import type { EventOf } from "../../../core/events.ts";
import { layOutReceipt, type ReceiptLine } from "../../../views/receipt.ts";
import { receiptTexts } from "../../../views/texts/receipt.ts";
import { hang } from "../text/lines.ts";
import { bold, dim, green, type Paint, plain, red, yellow } from "../text/style.ts";
import type { Look } from "./look.ts";

const RECEIPT_PAINTS: Record<ReceiptLine["tone"], Paint> = {
  ok: green,
  failed: red,
  warning: yellow,
  plain,
  quiet: dim,
};

export function drawReceipt(receipt: EventOf<"receipt">, { columns, language, unfolded }: Look): string[] {
  const title = `${bold(receiptTexts.title[language])}  `;
  const lines = layOutReceipt(receipt, language, unfolded ? Infinity : undefined);
  const needsReview = receipt.files.length > 0 && (receipt.flags.length > 0 || receipt.verdict !== "passed");
  return [
    "",
    ...lines.flatMap(({ text, tone }, i) => hang(i === 0 ? title : "  ", RECEIPT_PAINTS[tone](text), columns)),
    ...(needsReview ? [dim(`  ${receipt.verdict === "passed" ? "" : "/verify   "}/diff   /undo`)] : []),
  ];
}
