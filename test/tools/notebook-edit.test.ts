import { expect, test } from "vitest";
import { applyCells } from "../../src/tools/documents/notebook-edit.ts";

test.each([
  ["[cell 1: code]\nimport os\n[new cell: code]\nx = [1, 2]\nplot(x)\n", [0, 1]],
  ["[cell 1: code]\nx = [1, 2]\nplot(x)\n[new cell: code]\nimport os\n", [1, 0]],
])("the outputs stay with the code that made them in %j", (text, outputCounts) => {
  const outputs = [{ output_type: "stream", name: "stdout", text: "drawn" }];
  const cell = { cell_type: "code", execution_count: 1, metadata: {}, outputs, source: "x = [1]\nplot(x)" };
  const { cells } = JSON.parse(applyCells(text, JSON.stringify({ cells: [cell], nbformat: 4 })));
  expect(cells.map(({ outputs }) => outputs.length)).toEqual(outputCounts);
});
