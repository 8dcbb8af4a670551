import { expect, test } from "vitest";
import { notebookOf, pdfOf } from "../../scripts/support/documents.mjs";
import { bench } from "../support/bench.ts";

test("@ attaches one definition, a notebook's cells and a PDF's text", async () => {
  const files = {
    "a.py": "x = 1\nclass Cart:\n  def total():\n    pass\n",
    "b.ipynb": notebookOf([{ source: "1 + 1", outputs: [{ output_type: "stream", text: "2" }] }]),
    "c.pdf": pdfOf(["(Terms)"]),
  };
  const { workspace, warnings } = await bench([], { files });
  expect(await workspace.attach("看@a.py#Cart.total的实现, @a.py#absent, @b.ipynb and @c.pdf.")).toEqual([
    { name: "a.py#Cart.total", text: "[Lines 3-4]\n  def total():\n    pass" },
    { name: "b.ipynb", text: "[cell 1: code]\n1 + 1\n[out] 2\n" },
    { name: "c.pdf", text: "[Page 1 of 1]\nTerms" },
  ]);
  expect(warnings).toEqual([expect.stringContaining("no definition named absent")]);
});
