import type { MarkedToken, Token, Tokens } from "marked";
import { lookUp } from "../../../util/text.ts";
import { drawCode, GrowingCode } from "./code-block.ts";
import { glyphs } from "./glyphs.ts";
import { clean, fit, wrap } from "./lines.ts";
import { blocksIn } from "./markdown-lexer.ts";
import { bold, cyan, dim, italic, strikethrough, underline } from "./style.ts";
import width from "./width.ts";

/** Parsing is not linear on every input, so a block past this size is shown as it was written. */
const MAX_BLOCK_LENGTH = 30_000;
const SLICE = 8000;
const NARROWEST_COLUMN = 6;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', nbsp: " ", "#39": "'" };

type DrawCode = typeof drawCode;

/** Draws streaming Markdown. Finished blocks are drawn only once, so they do not move and need no more work. */
export class Markdown {
  #finished: string[] = [];
  #consumed = 0;
  /** True if the remaining text is too large or too deeply nested to parse, so it is shown as plain text. */
  #asWritten = false;
  #code?: GrowingCode;

  constructor(readonly columns: number) {}

  /** `text` must start with the text of the previous call. */
  draw(text: string): string[] {
    for (let size = SLICE; !this.#asWritten; size += SLICE) {
      const source = text.slice(this.#consumed, this.#consumed + size);
      const blocks = source.length > MAX_BLOCK_LENGTH ? undefined : tryOrUndefined(() => blocksIn(source));
      if (!blocks) break;
      // The last two blocks are not final, because later text can still change their meaning.
      const settled = blocks.slice(0, -2);
      const end = settled.reduce(
        (at, { raw }) => (at < 0 || !source.includes(raw, at) ? -1 : source.indexOf(raw, at) + raw.length),
        0,
      );
      const atEnd = this.#consumed + size >= text.length;
      if (end > 0) {
        for (const line of this.#drawBlocks(settled, drawCode)) this.#finished.push(line);
        this.#consumed += end;
        size = 0;
      }
      if (atEnd)
        return trimmed(
          this.#finished.concat(this.#drawBlocks(end > 0 ? blocks.slice(-2) : blocks, this.#drawGrowingCode)),
        );
    }
    return this.#drawAsWritten(text);
  }

  readonly #drawGrowingCode: DrawCode = (code, language, columns) => {
    if (!this.#code || this.#code.language !== language) this.#code = new GrowingCode(language, columns);
    return this.#code.draw(code);
  };

  #drawBlocks(tokens: Token[], codeDrawer: DrawCode): string[] {
    const { columns } = this;
    return tokens.flatMap(
      (token) => tryOrUndefined(() => drawBlocks([token], columns, codeDrawer)) ?? wrap(token.raw, columns),
    );
  }

  #drawAsWritten(text: string): string[] {
    this.#asWritten = true;
    const end = text.lastIndexOf("\n");
    if (end >= this.#consumed) {
      for (const line of wrap(text.slice(this.#consumed, end), this.columns)) this.#finished.push(line);
      this.#consumed = end + 1;
    }
    return this.#finished.concat(wrap(text.slice(this.#consumed), this.columns));
  }
}

/** Returns undefined if `work` throws, for example on very deep nesting. The caller then shows the text unformatted. */
function tryOrUndefined<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export const drawMarkdown = (text: string, columns: number): string[] => new Markdown(columns).draw(clean(text));

const trimmed = (lines: string[]): string[] =>
  lines.slice(Math.max(0, lines.findIndex(Boolean)), lines.findLastIndex(Boolean) + 1);

function drawBlocks(tokens: Token[], columns: number, codeDrawer = drawCode): string[] {
  if (columns < NARROWEST_COLUMN) throw new RangeError("no room");
  return tokens.flatMap((token) => {
    const spaced = token.type !== "space" && /\n *\n\s*$/.test(token.raw);
    const lines = drawBlock(token as MarkedToken, columns, codeDrawer);
    return spaced && lines.at(-1) !== "" ? [...lines, ""] : lines;
  });
}

function drawBlock(token: MarkedToken, columns: number, codeDrawer: DrawCode): string[] {
  switch (token.type) {
    case "space":
      return token.raw.split("\n").length > 2 ? [""] : [];
    case "heading":
      return wrap((token.depth <= 2 ? (text: string) => bold(cyan(text)) : bold)(inline(token.tokens)), columns);
    case "code":
      // The last line of a block that is still streaming may be half of its closing fence.
      return codeDrawer(token.text.replace(/\n`{1,2}$/, ""), token.lang, columns);
    case "blockquote":
      return trimmed(drawBlocks(token.tokens, columns - 2)).map((line) => dim(`${glyphs().bar} `) + line);
    case "list":
      return drawBlocks(token.items, columns);
    case "list_item": {
      const number = /^\s*(\d+[.)])/.exec(token.raw)?.[1];
      const checkbox = token.checked ? "✓ " : "○ ";
      const marker = `${number ?? "•"} ${token.task ? checkbox : ""}`;
      const [first = "", ...rest] = trimmed(drawBlocks(token.tokens, columns - width(marker)));
      return [dim(marker) + first, ...rest.map((line) => line && " ".repeat(width(marker)) + line)];
    }
    case "table":
      return drawTable(token, columns);
    case "hr":
      return [dim(glyphs().rule.repeat(Math.min(columns, 40)))];
    case "checkbox":
      return [];
    default:
      return wrap("tokens" in token && token.tokens ? inline(token.tokens) : token.raw.trimEnd(), columns);
  }
}

const inline = (tokens: Token[]): string =>
  tokens
    .map((token, i) => (isCode(token, tokens[i - 1], tokens[i + 1]) ? token.raw : drawInline(token as MarkedToken)))
    .join("");

/** Detects code that Markdown mistakes for emphasis, such as `__init__.py`, `pkg/_util_`, `2*3*4` and globs. */
function isCode({ type, raw }: Token, before?: Token, after?: Token): boolean {
  if (type !== "strong" && type !== "em") return false;
  const previous = before?.raw.at(-1) ?? "";
  const next = after?.raw.slice(0, 2) ?? "";
  if (raw.startsWith("_")) return /^__\w+__$/.test(raw) || /[/\\.]/.test(previous) || /^(\.\w|[/(])/.test(next);
  return (
    (/^\*+[/.]/.test(raw) && /[/\w]/.test(previous)) ||
    /^\*+\.\w/.test(raw) ||
    (type === "em" && /\w/.test(previous) && /^\w/.test(next))
  );
}

function drawInline(token: MarkedToken): string {
  switch (token.type) {
    case "strong":
      return bold(inline(token.tokens));
    case "em":
      return italic(inline(token.tokens));
    case "del":
      return token.raw.startsWith("~~") ? strikethrough(inline(token.tokens)) : token.raw;
    case "codespan":
      return cyan(token.text);
    case "link":
    case "image":
      // The URL is always shown, so that a link's text cannot disguise its target.
      return token.raw === token.text || token.text === token.href
        ? underline(token.text)
        : `${underline(inline(token.tokens))} ${dim(`(${clean(token.href)})`)}`;
    case "br":
      return "\n";
    case "checkbox":
      return "";
    case "escape":
      return token.text;
    default:
      // Markdown's rules miss bold that ends in Chinese punctuation, which models write all the time.
      return token.raw
        .replace(/\*\*([^*\n]+)\*\*/g, (all, text) => (/[^\0-\xff]/.test(text) ? bold(text) : all))
        .replace(/&(#39|\w+);/g, (all, name) => lookUp(ENTITIES, name) ?? all);
  }
}

/** Draws a table, shrinking the widest columns first. If it still does not fit, each row becomes a short list. */
function drawTable({ header, rows, align }: Tokens.Table, columns: number): string[] {
  const cells = [header, ...rows].map((row, y) =>
    row.map(({ tokens }) => (y === 0 ? bold(inline(tokens)) : inline(tokens))),
  );
  const { bar, rule, cross } = glyphs();
  const room = columns - 3 * (header.length - 1);
  if (room < header.length * NARROWEST_COLUMN) {
    return trimmed(
      cells.slice(1).flatMap((row) => [...row.flatMap((cell, x) => wrap(`${cells[0]?.[x]}: ${cell}`, columns)), ""]),
    );
  }
  const sizes = header.map((_, x) =>
    Math.min(
      room,
      cells.reduce((most, row) => Math.max(most, width(row[x] ?? "")), 2),
    ),
  );
  while (sizes.reduce((sum, size) => sum + size) > room)
    sizes[sizes.indexOf(Math.max(...sizes))] = Math.max(...sizes) - 1;
  const [head = [], ...body] = cells.map((row) => {
    const wrapped = sizes.map((size, x) => wrap(row[x] ?? "", size));
    const place = (text: string, size: number, x: number): string =>
      align[x] === "right" ? " ".repeat(Math.max(0, size - width(text))) + text : fit(text, size);
    return Array.from({ length: Math.max(...wrapped.map(({ length }) => length)) }, (_, y) =>
      sizes.map((size, x) => place(wrapped[x]?.[y] ?? "", size, x)).join(dim(` ${bar} `)),
    );
  });
  return [...head, dim(sizes.map((size) => rule.repeat(size)).join(rule + cross + rule)), ...body.flat()];
}
