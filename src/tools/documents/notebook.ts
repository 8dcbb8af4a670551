import { clip, isObject, type JsonObject, printable, tryJson } from "../../util/text.ts";

/** A Jupyter notebook of format 4. */
export interface Notebook extends JsonObject {
  cells: JsonObject[];
}

export interface Cell {
  type: string;
  source: string;
  /** The cell's number in the notebook as it was read, counted from 1. Absent for a new cell. */
  number?: number;
}

const HEADER = /^\[(?:cell (\d+)|new cell): (code|markdown|raw)\]\r?$/;
const OUTPUT_PREFIX = "[out] ";
/** Matches a source line that looks like a cell header or an output marker. Such a line is escaped with a backslash. */
const LOOKS_MARKED = /^\\*\[(?:(?:cell \d+|new cell): \w+\]\r?$|out\] )/;
const OUTPUT_LINES = { first: 20, last: 10 };
const MAX_OUTPUT_LINE_LENGTH = 300;

export const NOTEBOOK_HELP =
  "[This notebook is shown as cells, and edit_file works on this text. A line such as [new cell: code] or [new cell: markdown] starts a new cell. [out] lines are from the notebook's last run, and old_text cannot include them. To see a cell's images, read it with a symbol such as \"cell 2\".]";

export const isNotebookPath = (path: string): boolean => /\.ipynb$/i.test(path);

/**
 * Parses a notebook. Returns undefined for any other text, such as a notebook with conflict markers, which is then read
 * and edited as plain text.
 */
export function parseNotebook(json: string): Notebook | undefined {
  const notebook = tryJson(json.replace(/^\ufeff/, ""));
  if (!isObject(notebook) || !Array.isArray(notebook.cells)) return undefined;
  const isCell = (cell: unknown): boolean => isObject(cell) && /^(code|markdown|raw)$/.test(String(cell.cell_type));
  return notebook.cells.every(isCell) ? (notebook as Notebook) : undefined;
}

/** Joins a notebook's text, which is stored either as one string or as a list of lines. */
export const joinLines = (text: unknown): string => [text ?? ""].flat().join("");

export const listCells = ({ cells }: Notebook): Cell[] =>
  cells.map((cell, index) => ({ type: String(cell.cell_type), source: joinLines(cell.source), number: index + 1 }));

/** The text that the model reads and edits. `outputs` holds what to show below a line, by the line's number. */
export function formatCells(notebook: Notebook): { text: string; outputs: Map<number, string> } {
  const lines: string[] = [];
  const outputs = new Map<number, string>();
  for (const [index, { type, source }] of listCells(notebook).entries()) {
    lines.push(`[cell ${index + 1}: ${type}]`);
    for (const line of source.split("\n")) lines.push(LOOKS_MARKED.test(line) ? `\\${line}` : line);
    const output = formatOutputs(notebook.cells[index]?.outputs);
    if (output) outputs.set(lines.length, output);
  }
  return { text: lines.map((line) => `${line}\n`).join(""), outputs };
}

/** The cells with their outputs in between, as one text. */
export function formatWithOutputs(notebook: Notebook): string {
  const { text, outputs } = formatCells(notebook);
  const lines = text.split("\n").flatMap((line, index) => [line, outputs.get(index + 1) ?? []].flat());
  return lines.join("\n");
}

/** The reverse of `formatCells`. */
export function parseCells(text: string): Cell[] {
  const cells: (Omit<Cell, "source"> & { lines: string[] })[] = [];
  for (const line of text.replace(/\n$/, "").split("\n")) {
    const [, number, type] = HEADER.exec(line) ?? [];
    const current = cells.at(-1);
    if (type) cells.push({ type, number: number ? Number(number) : undefined, lines: [] });
    else if (!current && line.trim())
      throw new Error("a notebook's text must start with a line such as [new cell: code], so nothing was written.");
    else if (!line.startsWith(OUTPUT_PREFIX)) current?.lines.push(LOOKS_MARKED.test(line) ? line.slice(1) : line);
  }
  return cells.map(({ lines, ...cell }) => ({ ...cell, source: lines.join("\n") }));
}

function formatOutputs(outputs: unknown): string {
  const texts = Array.isArray(outputs) ? outputs.filter(isObject).map(describeOutput) : [];
  // A progress bar redraws its line after each carriage return.
  const lastStates = texts.flatMap((text) => text.split(/\r?\n/)).map((line) => line.slice(line.lastIndexOf("\r") + 1));
  const lines = lastStates.filter((line) => line.trim());
  const leftOut = lines.length - OUTPUT_LINES.first - OUTPUT_LINES.last;
  if (leftOut > 1) lines.splice(OUTPUT_LINES.first, leftOut, `[${leftOut} lines left out]`);
  return lines.map((line) => OUTPUT_PREFIX + clip(printable(line), MAX_OUTPUT_LINE_LENGTH)).join("\n");
}

function describeOutput({ output_type: type, text, data, ename, evalue, traceback }: JsonObject): string {
  if (type === "stream") return joinLines(text);
  if (type === "error") return Array.isArray(traceback) && traceback[0] ? traceback.join("\n") : `${ename}: ${evalue}`;
  if (!isObject(data)) return "";
  const plain = joinLines(data["text/markdown"] ?? data["text/plain"]);
  const others = Object.keys(data).filter((mime) => !plain || mime.startsWith("image/"));
  return others.length > 0 ? `${plain} (${others.join(", ")} not shown)`.trim() : plain;
}
