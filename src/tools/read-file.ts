import { open } from "node:fs/promises";
import { shortPath } from "../core/paths.ts";
import { estimateTokens } from "../core/text.ts";
import type { ResultLimit } from "../core/tool.ts";
import { type BuiltInTool, integer, parameters, placeOf, text } from "./context.ts";
import { codecFor } from "./encodings.ts";
import { missing, stampOf, statFile } from "./text-file.ts";

const MOST_LINES = 2000;
const LONGEST_LINE = 2000;
const CHUNK_BYTES = 256 * 1024;
const FOOTER_CHARACTERS = 200;
/** A byte order mark and a carriage return are not shown, so they do not make a line too long. */
const MARK_AND_RETURN = 2;

export const readFile: BuiltInTool<{ path: string; offset?: number; limit?: number; encoding?: string }> = {
  name: "read_file",
  description: "Read a text file, with line numbers. A long file comes in pages.",
  parameters: parameters({
    path: text(),
    "offset?": integer("First line, from 1"),
    "limit?": integer("Most lines"),
    "encoding?": text("Only if not UTF-8, e.g. gbk"),
  }),
  readOnly: true,
  prepare({ path, offset = 1, limit = MOST_LINES, encoding }, context) {
    const place = placeOf(context, path);
    const name = shortPath(place.path, context.workspace);
    return {
      effect: { kind: "read", ...place },
      async run({ signal }) {
        if (offset < 0 || limit < 0)
          throw new Error("offset and limit cannot be negative. For the end of a file, run tail.");
        const stats = statFile(place.path, name);
        if (!stats) throw missing(place, context);
        const page = new Page(offset || 1, limit || MOST_LINES, context.resultLimit());
        await fill(page, place.path, name, encoding, signal);
        const seen = { path: place.path, stamp: stampOf(stats) };
        const { lines, next, full } = page;
        if (next === 1 && !full) return { text: `${name} is empty.`, seen };
        if (lines.length === 0) throw new Error(`${name} has only ${next - 1} lines. Use a smaller offset.`);
        const footer = full ? `\n[More follows (the file has ${stats.size} bytes). Continue with offset ${next}.]` : "";
        return { text: lines.join("\n") + footer, seen, count: { unit: "lines", n: lines.length } };
      },
    };
  },
};

async function fill(
  page: Page,
  path: string,
  name: string,
  encoding: string | undefined,
  signal: AbortSignal,
): Promise<void> {
  const file = await open(path);
  try {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    const read = async (): Promise<Buffer> => buffer.subarray(0, (await file.read(buffer)).bytesRead);
    let chunk = await read();
    const decode = (await codecFor(chunk, name, encoding)).decoder();
    for (; chunk.length > 0; chunk = await read()) {
      signal.throwIfAborted();
      page.add(decode(chunk));
      if (page.full) return;
    }
    page.end(decode());
  } finally {
    await file.close();
  }
}

/** Collects numbered lines from a stream, holding no more than it will show. */
class Page {
  readonly lines: string[] = [];
  /** The number of the line being read. */
  next = 1;
  /** There is more than fits. */
  full = false;
  #line = "";
  #length = 0;
  readonly #left: ResultLimit;
  readonly #longest: number;

  constructor(
    private readonly first: number,
    private readonly limit: number,
    { characters, tokens }: ResultLimit,
  ) {
    this.#left = { characters: characters - FOOTER_CHARACTERS, tokens: tokens - FOOTER_CHARACTERS / 4 };
    this.#longest = Math.min(LONGEST_LINE, Math.floor(Math.min(this.#left.characters, this.#left.tokens) * 0.7));
  }

  add(text: string): void {
    for (let start = 0; start < text.length && !this.full; ) {
      this.full = this.lines.length >= this.limit;
      const newline = text.indexOf("\n", start);
      const end = newline < 0 ? text.length : newline;
      if (this.next >= this.first && this.#length <= this.#longest + MARK_AND_RETURN)
        this.#line += text.slice(start, end);
      this.#length += end - start;
      if (newline >= 0 && !this.full) this.#endLine();
      start = end + 1;
    }
  }

  end(text: string): void {
    this.add(text);
    if (this.#length > 0 && !this.full) this.#endLine();
  }

  #endLine(): void {
    if (this.next >= this.first) {
      const whole = this.#line.replace(this.next === 1 ? /^\ufeff|\r$/g : /\r$/, "");
      const cut = whole.length > this.#longest ? ` [line cut: it has ${this.#length} characters]` : "";
      const line = `${this.next}\t${whole.slice(0, this.#longest)}${cut}`;
      this.#left.characters -= line.length + 1;
      this.#left.tokens -= estimateTokens(`${line}\n`);
      this.full = Math.min(this.#left.characters, this.#left.tokens) < 0 && this.lines.length > 0;
      if (this.full) return;
      this.lines.push(line);
    }
    this.next++;
    this.#line = "";
    this.#length = 0;
  }
}
