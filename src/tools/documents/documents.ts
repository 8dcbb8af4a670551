import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { readStart } from "../../system/files/files.ts";
import { isNotebookPath, type Notebook, parseNotebook } from "./notebook.ts";

const MAX_NOTEBOOK_BYTES = 200 * 2 ** 20;
/** How many bytes are searched for a PDF's header. PDF readers accept other bytes before it. */
const PDF_HEADER_BYTES = 1024;

export function isPdf(path: string): boolean {
  const at = readStart(path, PDF_HEADER_BYTES).indexOf("%PDF-");
  return at === 0 || (at > 0 && /\.pdf$/i.test(path));
}

/**
 * Reads a Jupyter notebook. Returns undefined for any other file, and for a notebook that is damaged or not in UTF-8.
 */
export function readNotebook(path: string): Notebook | undefined {
  if (!isNotebookPath(path) || statSync(path).size > MAX_NOTEBOOK_BYTES) return undefined;
  const bytes = readFileSync(path);
  return isUtf8(bytes) ? parseNotebook(bytes.toString()) : undefined;
}
