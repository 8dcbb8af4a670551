import fc from "fast-check";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { notebookOf, pdfOf } from "../../scripts/support/documents.mjs";
import { formatCells } from "../../src/tools/documents/notebook.ts";
import { applyCells } from "../../src/tools/documents/notebook-edit.ts";
import { bench } from "./bench.ts";

const PLOT = { output_type: "display_data", data: { "image/png": "QUJD".repeat(5000), "text/plain": ["<Figure>"] } };
const SALES = notebookOf([
  { cell_type: "markdown", source: "# 销量" },
  { source: ['x = "a"\n', "print(x)"], outputs: [{ output_type: "stream", text: ["10%\r", "done\n"] }, PLOT] },
  { source: ["1 / 0"], outputs: [{ output_type: "error", traceback: ["\x1b[31mZeroDivisionError\x1b[0m"] }] },
]).replace('"metadata": {}', '"metadata": {"scale": 1.0}');

describe("a notebook", () => {
  const path = "a.ipynb";
  const sourcesOf = (json) => JSON.parse(json).cells.map(({ source }) => [source].flat().join(""));

  test("is read as cells with their outputs, and without images", async () => {
    const { text } = await bench({ [path]: SALES }).use("read_file", { path });
    expect(text.split("\n").slice(0, -1)).toEqual([
      ...["1\t[cell 1: markdown]", "# 销量", "[cell 2: code]", 'x = "a"', "print(x)"],
      ...["[out] done", "[out] <Figure> (image/png not shown)", "[cell 3: code]", "1 / 0"],
      "[out] ZeroDivisionError",
    ]);
  });

  test.each([
    ["as Jupyter saves it", (json) => json],
    ["with a byte order mark and CRLF", (json) => `\ufeff${json.replaceAll("\n", "\r\n")}`],
  ])("%s keeps every other byte through an edit", async (_, save) => {
    const { use, text } = bench({ [path]: save(SALES) });
    const { diff } = await use("edit_file", { path, old_text: 'x = "a"', new_text: 'x = "b\\n"\ny = 2' });
    expect(text(path)).toBe(save(SALES.replace('"x = \\"a\\"\\n",', '"x = \\"b\\\\n\\"\\n",\n    "y = 2\\n",')));
    expect(diff).toContain("+y = 2");
  });

  test("gains and loses cells, and the others keep their outputs", async () => {
    const { use, text } = bench({ [path]: SALES });
    await use("edit_file", { path, old_text: "[cell 1: markdown]\n# 销量", new_text: "[new cell: code]\nimport os" });
    await use("write_file", { path, content: "[new cell: markdown]\nThe end", append: true });
    const { cells } = JSON.parse(text(path));
    expect(sourcesOf(text(path))).toEqual(["import os", 'x = "a"\nprint(x)', "1 / 0", "The end"]);
    expect(cells.map(({ outputs }) => outputs?.length)).toEqual([0, 2, 1, undefined]);
    expect(new Set(cells.map(({ id }) => id)).size).toBe(4);
  });

  test("is written whole as cells or as JSON, and as nothing else", async () => {
    const { use, text } = bench({ [path]: SALES });
    await use("read_file", { path });
    for (const content of ["print(1)", '{"cells": [', ""])
      expect((await use("write_file", { path, content })).status).toBe("failed");
    await use("write_file", { path, content: '[cell 1: code]\nx = "a"\nprint(x)\n[out] copied\n' });
    expect(JSON.parse(text(path)).cells).toEqual([JSON.parse(SALES).cells[1]]);
    await use("write_file", { path: "b.ipynb", content: "[new cell: code]\n1 + 1\n" });
    await use("write_file", { path: "c.ipynb", content: SALES });
    expect({ b: sourcesOf(text("b.ipynb")), c: text("c.ipynb") }).toEqual({ b: ["1 + 1"], c: SALES });
  });

  test("shows a cell's images when the cell is named", async () => {
    const png = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex").toString("base64");
    const plot = { output_type: "display_data", data: { "image/png": `${png}\n` } };
    const { use } = bench({ [path]: notebookOf([{ source: "a\nb" }, { source: "plot()", outputs: [plot] }]) });
    expect(await use("read_file", { path, symbol: "cell 2" })).toMatchObject({
      text: expect.stringMatching(/^4\t\[cell 2: code\]\nplot\(\)\n/),
      images: [`data:image/png;base64,${png}`],
    });
    expect((await use("read_file", { path, symbol: "plot" })).text).toContain('from "cell 1" to "cell 2"');
  });

  test("gets a warning for broken Python, and none for IPython's own syntax or another language", async () => {
    const inR = JSON.stringify({ ...JSON.parse(SALES), metadata: { kernelspec: { language: "R" } } });
    const edit = async (json, new_text) =>
      (await bench({ [path]: json }).use("edit_file", { path, old_text: "1 / 0", new_text })).text;
    expect(await edit(SALES, "y = (1 +")).toMatch(/syntax error at line 7.*y = \(1 \+/);
    expect(await edit(SALES, "%time f()\nif x:\n  !ls -l\nfiles = !ls\nlen?")).not.toContain("syntax");
    expect(await edit(inR, "y <- function(x) { x }")).not.toContain("syntax");
  });

  test("is searched without its base64", async () => {
    const { use } = bench({ [path]: SALES });
    expect((await use("search", { pattern: "Figure", context: 5 })).text).not.toContain("QUJD");
    expect((await use("search", { pattern: "QUJD" })).text).toMatch(/^No matches/);
  });

  test("with conflict markers is read and repaired as text", async () => {
    const { use, text } = bench({ [path]: `<<<<<<< ours\n${SALES}` });
    expect((await use("read_file", { path, limit: 1 })).text).toContain("1\t<<<<<<< ours");
    await use("edit_file", { path, old_text: "<<<<<<< ours\n", new_text: "" });
    expect(text(path)).toBe(SALES);
  });

  test("comes back from its cells unchanged, whatever they hold", () => {
    const piece = fc.constantFrom("\n", "\r\n", "\\", "[cell 1: code]", "[new cell: raw]", "[out] ", "a", '"', "中");
    const source = fc.array(piece).map((pieces) => pieces.join(""));
    const property = fc.property(fc.array(source), (sources) => {
      const json = notebookOf(sources.map((each) => ({ source: each })));
      expect(applyCells(formatCells(JSON.parse(json)).text, json)).toBe(json);
    });
    fc.assert(property, { numRuns: 200 });
  });
});

describe("a PDF", () => {
  test("is read by page", async () => {
    const { use } = bench({ "a.pdf": pdfOf(["(One)", "()", "(Three)"]) });
    expect((await use("read_file", { path: "a.pdf", limit: 2 })).text).toMatch(
      /^\[Page 1 of 3\]\nOne\n\[Page 2 of 3\]\n\(This page has no text.*\n\[Continue with read_file at offset 3/,
    );
    expect((await use("read_file", { path: "a.pdf", offset: -1 })).text).toBe("[Page 3 of 3]\nThree");
    expect((await use("read_file", { path: "a.pdf", offset: 4 })).text).toContain("only 3 pages");
  });

  test("is searched by page", async () => {
    const { use } = bench({ "a.pdf": pdfOf(["(One)", "()", "(Three)"]) });
    expect((await use("search", { pattern: "Thr+", path: "a.pdf" })).text).toBe("==> a.pdf\npage 3:Three");
    expect((await use("search", { pattern: "Two", path: "a.pdf" })).text).toMatch(/3 pages.*1 of them have no/);
  });

  test("in Chinese is read although it includes no font", async () => {
    const { use } = bench({ "a.pdf": pdfOf(["<6E295EA6>"], true) });
    expect((await use("read_file", { path: "a.pdf" })).text).toBe("[Page 1 of 1]\n温度");
  });

  test("that is damaged says so", async () => {
    const result = await bench({ "a.pdf": "%PDF-1.4\nnothing" }).use("read_file", { path: "a.pdf" });
    expect(result).toMatchObject({ status: "failed", text: expect.stringContaining("damaged PDF") });
  });
});

describe("a search", () => {
  const FILES = {
    "a.txt": iconv.encode("// 温度 sensor\n", "gbk"),
    "b.txt": "温度 sensor\n",
    "c.txt": Buffer.from("résumés sensor\n", "latin1"),
    ".env": iconv.encode("温度=sensor\n", "gbk"),
  };
  const GBK_HIT = '==> a.txt (encoding "gbk")\n1:// 温度 sensor\n==> b.txt\n1:温度 sensor';

  test("finds Chinese in a GBK file", async () => {
    expect(await bench(FILES).use("search", { pattern: "温度" })).toMatchObject({ text: GBK_HIT, count: { n: 2 } });
  });

  test("shows a GBK file's hit readably, and does not take Latin-1 for GBK", async () => {
    const expected = { text: `${GBK_HIT}\n==> c.txt\n1:r\ufffdsum\ufffds sensor`, count: { n: 3 } };
    expect(await bench(FILES).use("search", { pattern: "sensor" })).toMatchObject(expected);
  });

  test.each([
    ["a repository", { ".git/HEAD": "" }],
    ["a plain folder", {}],
  ])("in %s keeps its .gitignore out of a nested repository", async (_, outer) => {
    const inner = { "a/b/.git/HEAD": "", "a/b/.gitignore": "*.tmp\n", "a/b/c/in.log": "x", "a/b/c/own.tmp": "x" };
    const { use } = bench({ ...outer, ...inner, ".gitignore": "*.log\n", "a/out.log": "x" });
    for (const path of [".", "a", "a/b", "a/b/c"])
      expect((await use("search", { pattern: "x", path })).text, path).toBe("==> a/b/c/in.log\n1:x");
  });
});
