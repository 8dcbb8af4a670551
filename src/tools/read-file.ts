import { setImmediate } from "node:timers/promises";
import type { Outcome, ResultLimit } from "../core/tool.ts";
import { chunksOf, readStart } from "../system/files/files.ts";
import { readImage } from "../system/files/images.ts";
import { shortPath } from "../util/paths.ts";
import { countOf } from "../util/text.ts";
import { type BuiltInTool, integer, parameters, resolveToolPath, text } from "./context.ts";
import { codecFor } from "./encodings.ts";
import { Page } from "./page.ts";
import { missing, stampOf, statFile } from "./text-file.ts";

interface Args {
  path: string;
  offset?: number;
  limit?: number;
  encoding?: string;
}

interface TextFile {
  path: string;
  name: string;
  size: number;
  encoding?: string;
  signal: AbortSignal;
}

const MAX_LINES = 2000;
const SNIFFED_BYTES = 8000;
/** The lines of a larger file are not counted, so that its first page is returned quickly. */
const MAX_COUNTED_BYTES = 256 * 2 ** 20;

export const readFile: BuiltInTool<Args> = {
  name: "read_file",
  description: "Read a text file, with line numbers, or look at an image.",
  parameters: parameters({
    path: text(),
    "offset?": integer("First line; negative counts from the end"),
    "limit?": integer("Most lines"),
    "encoding?": text("If not UTF-8"),
  }),
  readOnly: true,
  prepare({ path, offset, limit, encoding }, context) {
    if (limit && limit < 0) throw new Error("limit cannot be negative. For the end of a file, use a negative offset.");
    const place = resolveToolPath(context, path);
    const name = shortPath(place.path, context.workspace);
    return {
      effect: { kind: "read", ...place },
      async run({ signal }) {
        const stats = statFile(place.path, name);
        if (!stats) throw missing(place, context);
        const image = readImage(place.path);
        if (image) return { text: `${name} is an image of ${stats.size} bytes. It follows.`, images: [image] };
        const file = { path: place.path, name, size: stats.size, encoding, signal };
        const { parts, ...outcome } = await readPage(file, offset || 1, limit || MAX_LINES, context.resultLimit());
        return { ...outcome, seen: { path: place.path, stamp: stampOf(stats), parts } };
      },
    };
  },
};

async function readPage(
  file: TextFile,
  offset: number,
  limit: number,
  room: ResultLimit,
): Promise<Outcome & { parts?: [number, number][] }> {
  const counted = offset < 0 ? await countLines(file) : undefined;
  const first = counted === undefined ? offset : Math.max(1, counted + offset + 1);
  const page = new Page(first, limit, room);
  for await (const piece of piecesOf(file)) {
    page.add(piece);
    if (page.full) break;
  }
  page.end();
  const { lines, next, full } = page;
  if (next === 1 && !full) return { text: `${file.name} is empty.` };
  if (lines.length === 0) throw new Error(`${file.name} has only ${next - 1} lines. Use a smaller offset.`);
  const shown = { text: lines.join("\n"), count: { unit: "lines", n: lines.length } } as const;
  if (first === 1 && !full) return shown;
  const range = `${first}-${next - 1}`;
  const parts: [number, number][] = [[first, next - 1]];
  if (!full) return { ...shown, parts, text: `${shown.text}\n[Lines ${range} of ${next - 1}.]` };
  const isHuge = counted === undefined && file.size > MAX_COUNTED_BYTES;
  const total = isHuge ? `a file of ${file.size} bytes` : (counted ?? (await countLines(file)));
  return { ...shown, parts, text: `${shown.text}\n[Lines ${range} of ${total}. Continue with offset ${next}.]` };
}

/** Yields to the event loop after each chunk, so that key presses and interrupts are handled. */
async function* piecesOf(file: TextFile, lenient = false): AsyncGenerator<string> {
  const { path, name, encoding, signal } = file;
  const decode = (await codecFor(readStart(path, SNIFFED_BYTES), name, encoding)).decoder();
  for (const chunk of chunksOf(path)) {
    yield lenient ? chunk.toString("latin1") : decode(chunk);
    await setImmediate();
    signal.throwIfAborted();
  }
  yield decode();
}

async function countLines(file: TextFile): Promise<number> {
  let count = 0;
  let last = "\n";
  // Except in UTF-16 and UTF-32, a newline is one byte, so lines can be counted even if other bytes are invalid.
  for await (const piece of piecesOf(file, !/16|32|ucs/i.test(file.encoding ?? ""))) {
    count += countOf("\n", piece);
    last = piece.at(-1) ?? last;
  }
  return last === "\n" ? count : count + 1;
}
