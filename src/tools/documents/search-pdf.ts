import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type FileHits, isHit } from "../hits.ts";
import { type PdfFile, readPdfPages } from "./pdf.ts";

/** Searches a PDF's text, which `searchFile` gets as a temporary file, and returns the result lines under their pages. */
export async function searchPdf(
  file: PdfFile,
  searchFile: (path: string) => Promise<FileHits | undefined>,
): Promise<{ text: string; count: number }> {
  const pages = await readPdfPages(file);
  const pageOfLine = pages.flatMap((page, index) => page.split("\n").map(() => index + 1));
  const folder = mkdtempSync(join(tmpdir(), "reins-pdf-"));
  try {
    writeFileSync(join(folder, "text"), pages.join("\n").replaceAll("\0", ""));
    const hits = await searchFile(join(folder, "text"));
    if (!hits) {
      const scanned = pages.filter((page) => page.startsWith("(This page ")).length;
      const unread = scanned > 0 ? ` ${scanned} of them have no readable text, and may be scans.` : "";
      return { text: `No matches in the ${pages.length} pages of ${file.name}.${unread}`, count: 0 };
    }
    const lines = hits.lines.map((line) => line.replace(/^\d+/, (number) => `page ${pageOfLine[Number(number) - 1]}`));
    const unshown = hits.count - hits.lines.filter(isHit).length;
    const footer = unshown > 0 ? [`[${unshown} more matches. Narrow pattern.]`] : [];
    return { text: [`==> ${file.name}`, ...lines, ...footer].join("\n"), count: hits.count };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
