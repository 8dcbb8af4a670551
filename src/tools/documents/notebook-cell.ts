import type { Outcome } from "../../core/tool.ts";
import { imageFromBase64 } from "../../system/files/images.ts";
import { isObject, type JsonObject } from "../../util/text.ts";
import { joinLines, listCells, type Notebook } from "./notebook.ts";

const MAX_IMAGES = 8;

/** Finds the lines and the images of the cell that `symbol` names, such as `cell 3`. */
export function findCell(
  notebook: Notebook,
  symbol: string,
): { first: number; count: number; note: string } & Pick<Outcome, "images"> {
  const index = Number(/^\W*(?:cell\W*)?(\d+)\b/i.exec(symbol)?.[1]) - 1;
  const sizes = listCells(notebook).map(({ source }) => source.split("\n").length + 1);
  const cell = notebook.cells[index];
  if (!cell) throw new Error(`in a notebook, symbol names a cell, from "cell 1" to "cell ${sizes.length}".`);
  const all = listImageData(cell);
  const images = all.slice(0, MAX_IMAGES).flatMap((data) => imageFromBase64(data) ?? []);
  return {
    first: sizes.slice(0, index).reduce((sum, size) => sum + size, 1),
    count: sizes[index] ?? 1,
    note: all.length > 0 ? `\n[${images.length} of the cell's ${all.length} images follow.]` : "",
    ...(images.length > 0 && { images }),
  };
}

/** The images of a code cell's outputs, or those pasted into a Markdown cell. */
function listImageData({ outputs, attachments }: JsonObject): string[] {
  const printed = Array.isArray(outputs) ? outputs.filter(isObject).map(({ data }) => data) : [];
  const bundles = [...printed, ...Object.values(isObject(attachments) ? attachments : {})].filter(isObject);
  return bundles.flatMap((bundle) => {
    const type = Object.keys(bundle).find((each) => /^image\/(?!svg)/.test(each));
    return type ? joinLines(bundle[type]) : [];
  });
}
