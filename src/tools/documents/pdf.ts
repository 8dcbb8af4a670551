import { readFileSync, statSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { getDocumentProxy } from "unpdf";
import type { Outcome, ResultLimit } from "../../core/tool.ts";
import { readAsset } from "../../system/assets.ts";
import { estimateTokens, messageOf } from "../../util/text.ts";

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

export interface PdfFile {
  path: string;
  name: string;
  signal?: AbortSignal;
}

interface PageRange {
  /** The first page, counted from 1, or from the end if it is negative. */
  offset: number;
  limit: number;
}

const MAX_BYTES = 200 * 2 ** 20;
const FOOTER = { characters: 200, tokens: 50 };

/** Chinese, Japanese and Korean PDFs often name a standard table of characters, and do not include it. */
class CharacterMaps {
  async fetch({ filename }: { filename: string }): Promise<Uint8Array> {
    if (!/^[\w-]+\.bcmap$/.test(filename)) throw new Error(`${filename} is not needed to read text.`);
    return new Uint8Array(readAsset(`pdfjs-dist/cmaps/${filename}`));
  }
}

/** The text of as many whole pages as fit in `room`, and at least one. */
export async function readPdf(
  { path, name, signal }: PdfFile,
  { offset, limit }: PageRange,
  room: ResultLimit,
): Promise<Outcome> {
  const pdf = await openPdf(path, name);
  try {
    const total = pdf.numPages;
    const first = offset < 0 ? Math.max(1, total + offset + 1) : offset;
    if (first > total) throw new Error(`${name} has only ${total} pages. In a PDF, offset and limit count pages.`);
    const pages: string[] = [];
    const left = { characters: room.characters - FOOTER.characters, tokens: room.tokens - FOOTER.tokens };
    for (let number = first; number <= total && pages.length < limit; number++) {
      const page = `[Page ${number} of ${total}]\n${await readPageText(pdf, number, signal)}`;
      left.characters -= page.length + 1;
      left.tokens -= estimateTokens(page);
      if (pages.length > 0 && Math.min(left.characters, left.tokens) < 0) break;
      pages.push(page);
    }
    const next = first + pages.length;
    if (next <= total)
      pages.push(`[Continue with read_file at offset ${next}. In a PDF, offset and limit count pages.]`);
    const text = pages.join("\n");
    return { text, count: { unit: "lines", n: text.split("\n").length } };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

export async function readPdfPages({ path, name, signal }: PdfFile): Promise<string[]> {
  const pdf = await openPdf(path, name);
  try {
    const pages: string[] = [];
    for (let number = 1; number <= pdf.numPages; number++) pages.push(await readPageText(pdf, number, signal));
    return pages;
  } finally {
    await pdf.loadingTask.destroy();
  }
}

async function openPdf(path: string, name: string): Promise<Pdf> {
  if (statSync(path).size > MAX_BYTES) throw new Error(`${name} is a PDF of over 200 MB, too large for this tool.`);
  // At any other verbosity, PDF.js prints its warnings over the screen.
  const options = { verbosity: 0, BinaryDataFactory: CharacterMaps, cMapPacked: true };
  return getDocumentProxy(new Uint8Array(readFileSync(path)), options).catch((error: Error) => {
    if (error.name === "PasswordException") throw new Error(`${name} is a PDF that needs a password. Tell the user.`);
    throw new Error(`${name} is a damaged PDF, and its text cannot be extracted: ${messageOf(error)}`);
  });
}

async function readPageText(pdf: Pdf, number: number, signal?: AbortSignal): Promise<string> {
  // Yield to the event loop, so that key presses and interrupts are handled.
  await setImmediate();
  signal?.throwIfAborted();
  try {
    const { items } = await (await pdf.getPage(number)).getTextContent();
    const text = items.map((item) => ("str" in item ? item.str + (item.hasEOL ? "\n" : "") : "")).join("");
    return text.trim() || "(This page has no text. It may be a scan, which needs OCR.)";
  } catch (error) {
    return `(This page is damaged: ${messageOf(error)})`;
  }
}
