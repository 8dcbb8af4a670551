import { setImmediate } from "node:timers/promises";
import type { Outcome, ResultLimit } from "../core/tool.ts";
import { chunksOf, readStart } from "../system/files/files.ts";
import { readImage } from "../system/files/images.ts";
import { shortPath } from "../util/paths.ts";
import { countOf } from "../util/text.ts";
import { type BuiltInTool, flag, integer, parameters, resolveToolPath, text } from "./context.ts";
import { isPdf, readNotebook } from "./documents/documents.ts";
import { formatCells, NOTEBOOK_HELP } from "./documents/notebook.ts";
import { findCell } from "./documents/notebook-cell.ts";
import { codecFor, NotUtf8 } from "./encodings.ts";
import { isSurelyGbk } from "./gbk.ts";
import { type LineFormat, Page, thinNumbers } from "./page.ts";
import { missing, rejectFolder, rejectInventedRoot } from "./path-errors.ts";
import { readOutline, readSymbol, type Source } from "./read-structure.ts";
import { isShort, withWholeFile } from "./short-file.ts";
import { listDefinitions } from "./syntax/definitions.ts";
import { findLanguage, MAX_PARSED_BYTES } from "./syntax/languages.ts";
import { stampOf, statFile } from "./text-file.ts";

interface Args {
  path: string;
  offset?: number;
  limit?: number;
  symbol?: string;
  outline?: boolean;
  encoding?: string;
}

interface TextFile {
  path: string;
  name: string;
  size: number;
  stamp: string;
  encoding?: string;
  signal: AbortSignal;
  format: LineFormat;
  /** For a notebook: what is shown in place of its JSON. */
  cells?: ReturnType<typeof formatCells>;
}

const MAX_LINES = 2000;
/**
 * If an outline or a definition is requested from a file that has none, only this much of the file's start is shown.
 */
const MAX_BYTES_WITHOUT_OUTLINE = 8000;
const LINES_WITHOUT_OUTLINE = 100;
const SNIFFED_BYTES = 8000;
/** The lines of a file larger than this are not counted, so that its first page is returned quickly. */
const MAX_COUNTED_BYTES = 256 * 2 ** 20;

export const readFile: BuiltInTool<Args> = {
  name: "read_file",
  description: "Read a file, PDF or image. Every tenth line is numbered. A negative offset counts from the end.",
  parameters: parameters({
    path: text(),
    "offset?": integer(),
    "limit?": integer(),
    "symbol?": text("Only these definitions: f, Class.method"),
    "outline?": flag(),
    "encoding?": text(),
  }),
  rare: ["encoding"],
  readOnly: true,
  prepare(args, context) {
    const { path, limit = 0, encoding } = args;
    // A limit of -1 is a common way to say "no limit".
    if (limit < -1) throw new Error("limit cannot be negative. For the end of a file, use a negative offset.");
    const place = resolveToolPath(context, path);
    rejectInventedRoot(place, context);
    const name = shortPath(place.path, context.workspace);
    return {
      effect: { kind: "read", ...place },
      async run({ signal }) {
        rejectFolder(place, context);
        const stats = statFile(place.path, name);
        if (!stats) throw missing(place, context);
        const image = readImage(place.path);
        if (image) return { text: `${name} is an image of ${stats.size} bytes. It follows.`, images: [image] };
        const format: LineFormat = context.isSmallModel() ? (lines) => lines : thinNumbers;
        const file = { path: place.path, name, size: stats.size, stamp: stampOf(stats), encoding, signal, format };
        return readContent(file, args, context.resultLimit()).catch(async (error) => {
          if (encoding || !(error instanceof NotUtf8) || !isSurelyGbk(readStart(file.path, MAX_PARSED_BYTES)))
            throw error;
          const outcome = await readContent({ ...file, encoding: "gbk" }, args, context.resultLimit());
          return { ...outcome, text: `${outcome.text}\n[This file is in GBK, which edit_file keeps.]` };
        });
      },
    };
  },
};

async function readContent(file: TextFile, args: Args, room: ResultLimit): Promise<Outcome> {
  const { symbol, outline } = args;
  const offset = args.offset || 1;
  const limit = Math.max(args.limit ?? 0, 0) || MAX_LINES;
  if (isPdf(file.path)) return (await import("./documents/pdf.ts")).readPdf(file, { offset, limit }, room);
  const notebook = readNotebook(file.path);
  if (notebook) {
    const cells = { ...file, cells: formatCells(notebook) };
    if (symbol) {
      const { first, count, note, ...images } = findCell(notebook, symbol);
      const page = await readPage(cells, first, count, room);
      return { ...page, ...images, text: page.text + note };
    }
    const page = await readPage(cells, offset, limit, room);
    return { ...page, text: offset === 1 ? `${page.text}\n${NOTEBOOK_HELP}` : page.text };
  }
  if (!symbol && !outline) return readPage(file, offset, limit, room);

  const source = await parseSource(file);
  if (source) return symbol ? readSymbol(source, symbol, room, file.format) : readOutline(source);
  const isWhole = file.size <= MAX_BYTES_WITHOUT_OUTLINE || Boolean(args.limit);
  const page = await readPage(file, offset, isWhole ? limit : LINES_WITHOUT_OUTLINE, room);
  const advice = symbol && page.seen?.parts ? " Use search to find the name." : "";
  return { ...page, text: `${page.text}\n[No definitions are known for this file, so it is shown by lines.${advice}]` };
}

/**
 * Parses a source file. Returns undefined if the file is in an unsupported language, is too large, or defines nothing.
 */
async function parseSource(file: TextFile): Promise<Source | undefined> {
  const { path, name, size, stamp } = file;
  if (!findLanguage(path) || size > MAX_PARSED_BYTES) return undefined;
  const text = await readWhole(file);
  const definitions = await listDefinitions(path, text);
  return definitions?.length ? { name, text, definitions, version: { path, stamp } } : undefined;
}

async function readWhole(file: TextFile): Promise<string> {
  let text = "";
  for await (const piece of piecesOf(file)) text += piece;
  return text;
}

async function readPage(file: TextFile, offset: number, limit: number, room: ResultLimit): Promise<Outcome> {
  const seen = { path: file.path, stamp: file.stamp };
  const counted = offset < 0 ? await countLinesOfFile(file) : undefined;
  const first = counted === undefined ? offset : Math.max(1, counted + offset + 1);
  const page = new Page(first, limit, room, file.cells?.outputs);
  for await (const piece of piecesOf(file)) {
    page.add(piece);
    if (page.full) break;
  }
  page.end();
  const { lines, next, full } = page;
  if (next === 1 && !full) return { text: `${file.name} is empty.`, seen };
  if (lines.length === 0) {
    const problem = `${file.name} has only ${next - 1} lines.`;
    const whole = file.size <= SNIFFED_BYTES ? await readWhole(file) : "";
    throw isShort(whole) ? withWholeFile(problem, whole, seen) : new Error(`${problem} Use a smaller offset.`);
  }
  const shown = { text: file.format(lines).join("\n"), count: { unit: "lines", n: lines.length } } as const;
  if (first === 1 && !full) return { ...shown, seen };
  const range = `${first}-${next - 1}`;
  const part: Outcome = { ...shown, seen: { ...seen, parts: [[first, next - 1]] } };
  if (!full) return { ...part, text: `${shown.text}\n[Lines ${range} of ${next - 1}.]` };
  const isHuge = counted === undefined && file.size > MAX_COUNTED_BYTES;
  const total = isHuge ? `a file of ${file.size} bytes` : (counted ?? (await countLinesOfFile(file)));
  return { ...part, text: `${shown.text}\n[Lines ${range} of ${total}. Continue with offset ${next}.]` };
}

/**
 * Reads a file in chunks. It yields to the event loop after each chunk, so that key presses and interrupts are handled.
 */
async function* piecesOf(file: TextFile, lenient = false): AsyncGenerator<string> {
  const { path, name, encoding, signal, cells } = file;
  if (cells) return yield cells.text;
  const decode = (await codecFor(readStart(path, SNIFFED_BYTES), name, encoding)).decoder();
  for (const chunk of chunksOf(path)) {
    yield lenient ? chunk.toString("latin1") : decode(chunk);
    await setImmediate();
    signal.throwIfAborted();
  }
  yield decode();
}

async function countLinesOfFile(file: TextFile): Promise<number> {
  let count = 0;
  let last = "\n";
  // Except in UTF-16 and UTF-32, a newline is one byte, so lines can be counted even if other bytes are invalid.
  for await (const piece of piecesOf(file, !/16|32|ucs/i.test(file.encoding ?? ""))) {
    count += countOf("\n", piece);
    last = piece.at(-1) ?? last;
  }
  return last === "\n" ? count : count + 1;
}
