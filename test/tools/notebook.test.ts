import fc from "fast-check";
import { expect, test } from "vitest";
import { formatCells, formatWithOutputs, listCells, parseNotebook } from "../../src/tools/documents/notebook.ts";
import { applyCells } from "../../src/tools/documents/notebook-edit.ts";

const RUNS = { numRuns: 200 };
const json = fc.jsonValue({ maxDepth: 2 });
const cellType = fc.constantFrom("code", "markdown", "raw");
const piece = fc.constantFrom(
  "a",
  "温😀",
  "\n",
  "\r\n",
  "\\",
  '"',
  "[cell 1: code]",
  "[new cell: raw]",
  "[out] ",
  "\u2028",
  " ",
);
const source = fc.array(piece, { maxLength: 6 }).map((pieces) => pieces.join(""));

test("a notebook with fields of any type is shown as cells, or left to be read as text", () => {
  const outputType = fc.constantFrom("stream", "error", "display_data");
  const data = fc.oneof(json, fc.record({ "text/plain": json }));
  const output = fc.record({ output_type: outputType, text: json, data, ename: json, traceback: json });
  const cell = fc.record({
    cell_type: fc.oneof(cellType, json),
    source: json,
    outputs: fc.oneof(json, fc.array(output)),
  });
  const property = fc.property(fc.array(cell, { maxLength: 2 }), (cells) => {
    const notebook = parseNotebook(JSON.stringify({ cells }));
    expect(notebook ? formatWithOutputs(notebook) : "").toMatch(/^(\[cell 1: |$)/);
  });
  fc.assert(property, RUNS);
});

test("an edit of one cell changes only that cell's source, however the file is laid out", () => {
  const cell = fc.record({
    cell_type: cellType,
    metadata: json,
    outputs: json,
    source: fc.oneof(source, fc.array(source)),
  });
  const layout = fc.tuple(fc.constantFrom("", " ", "\t"), fc.constantFrom("\n", "\r\n"), fc.constantFrom("", "\ufeff"));
  const cells = fc.array(cell, { minLength: 1, maxLength: 4 });
  const property = fc.property(cells, layout, fc.nat(), source, (all, [indent, lineEnd, mark], position, next) => {
    const before = mark + JSON.stringify({ cells: all, nbformat: 4 }, null, indent).replaceAll("\n", lineEnd);
    const wanted = parseNotebook(before);
    wanted.cells[position % all.length].source = next;
    const after = parseNotebook(applyCells(formatCells(wanted).text, before));
    const withoutSources = (notebook) => notebook.cells.map((each) => ({ ...each, source: undefined }));
    expect(listCells(after)).toEqual(listCells(wanted));
    expect(withoutSources(after)).toEqual(withoutSources(wanted));
  });
  fc.assert(property, RUNS);
});
