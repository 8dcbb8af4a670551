import { hash } from "node:crypto";
import { findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import { type Cell, listCells, type Notebook, parseCells, parseNotebook } from "./notebook.ts";

/** How the file's JSON is laid out, so that new parts look like the old ones. */
interface Layout {
  indent: string;
  lineEnd: string;
}

const EMPTY_NOTEBOOK = '{\n "cells": [],\n "metadata": {},\n "nbformat": 4,\n "nbformat_minor": 5\n}\n';
/** Cells have an id since format 4.5, and must not have one before. */
const FIRST_MINOR_WITH_IDS = 5;
const CELL_DEPTH = 2;

/**
 * Replaces a notebook's cells with those in `text`. Only the JSON of changed cells is replaced, so outputs, metadata
 * and the spelling of numbers stay byte for byte.
 */
export function applyCells(text: string, json = EMPTY_NOTEBOOK): string {
  const notebook = parseNotebook(json) as Notebook;
  // Replace a byte order mark with a space, so that all offsets stay the same.
  const list = findNodeAtLocation(parseTree(json.replace(/^\ufeff/, " ")) as Node, ["cells"]) as Node;
  const indent = /^\ufeff?\s*\{\r?\n([ \t]*)/.exec(json)?.[1] ?? "";
  const layout = { indent, lineEnd: json.includes("\r\n") ? "\r\n" : "\n" };
  const cells = parseCells(text);
  const origins = matchCells(listCells(notebook), cells);
  const pieces = cells.map((cell, index) => {
    const origin = origins[index];
    const node = origin?.number && list.children?.[origin.number - 1];
    if (node && origin.source === cell.source) return json.slice(node.offset, node.offset + node.length);
    const source = node && findNodeAtLocation(node, ["source"]);
    if (!node || !source) return formatJson(createCell(cell, notebook, `${index} ${json.length}`), CELL_DEPTH, layout);
    const value = source.type === "string" ? cell.source : splitLines(cell.source);
    const start = json.slice(node.offset, source.offset);
    const end = json.slice(source.offset + source.length, node.offset + node.length);
    return start + formatJson(value, CELL_DEPTH + 1, layout) + end;
  });
  const items = pieces.map((piece) => startLine(CELL_DEPTH, layout) + piece).join(",");
  const closing = items && startLine(CELL_DEPTH - 1, layout);
  return `${json.slice(0, list.offset)}[${items}${closing}]${json.slice(list.offset + list.length)}`;
}

/**
 * Matches each new cell with its old cell. Equal source text takes priority over the cell number, because a model may
 * renumber cells.
 */
function matchCells(oldCells: Cell[], cells: Cell[]): (Cell | undefined)[] {
  const free = new Set(oldCells);
  const origins: (Cell | undefined)[] = [];
  const match = (find: (cell: Cell) => Cell | undefined): void => {
    for (const [index, cell] of cells.entries()) {
      const old = origins[index] ? undefined : find(cell);
      if (old?.type === cell.type && free.delete(old)) origins[index] = old;
    }
  };
  const byNumber = ({ number = 0 }: Cell): Cell | undefined => oldCells[number - 1];
  match((cell) => (byNumber(cell)?.source === cell.source ? byNumber(cell) : undefined));
  match((cell) => [...free].find(({ source }) => source === cell.source));
  // If a cell was split in two, the part with most of its lines continues the old cell, even if that part has no
  // number.
  match((cell) => findSplitCell(cell, cells, oldCells));
  match(byNumber);
  return origins;
}

function findSplitCell(cell: Cell, cells: Cell[], oldCells: Cell[]): Cell | undefined {
  const previous = cells[cells.indexOf(cell) - 1];
  const old = cell.number === undefined ? oldCells[(previous?.number ?? 0) - 1] : undefined;
  if (!previous || !old) return undefined;
  const oldLines = new Set(old.source.split("\n").filter((line) => line.trim()));
  const countOldLines = ({ source }: Cell): number => source.split("\n").filter((line) => oldLines.has(line)).length;
  return countOldLines(cell) > countOldLines(previous) ? old : undefined;
}

/** Creates a cell. Its id comes from the content, so that the same edit always writes the same bytes. */
function createCell({ type, source }: Cell, notebook: Notebook, seed: string): object {
  const isCode = type === "code";
  const hasIds = Number(notebook.nbformat_minor) >= FIRST_MINOR_WITH_IDS;
  return {
    cell_type: type,
    ...(isCode && { execution_count: null }),
    ...(hasIds && { id: hash("sha256", `${seed} ${source}`).slice(0, 8) }),
    metadata: {},
    ...(isCode && { outputs: [] }),
    source: splitLines(source),
  };
}

const splitLines = (source: string): string[] => source.match(/[^\n]*\n|[^\n]+/g) ?? [];

const startLine = (depth: number, { indent, lineEnd }: Layout): string => indent && lineEnd + indent.repeat(depth);

const formatJson = (value: unknown, depth: number, layout: Layout): string =>
  JSON.stringify(value, null, layout.indent).replaceAll("\n", startLine(depth, layout));
