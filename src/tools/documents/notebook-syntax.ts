import { isObject } from "../../util/text.ts";
import { listCells, type Notebook, parseNotebook } from "./notebook.ts";

/** A cell as a Python file, before and after a change. Its lines have the numbers that `read_file` shows. */
export interface CellChange {
  before: string;
  after: string;
}

/** IPython's own syntax, which is not Python: `%magic`, `!command`, `files = !ls` and `name?`. */
const IPYTHON_LINE = /^([ \t]*)(?:(?:[\w, ]+=[ \t]*)?[%!](?:.*\\\n)*.*|\?.*|[\w.]+\?+[ \t]*)$/gm;

/** Lists the Python cells that a change wrote. */
export function listChangedCells(oldJson: string, newJson: string): CellChange[] {
  const notebook = parseNotebook(newJson);
  if (!notebook || !isPython(notebook)) return [];
  const oldCells = listCells(parseNotebook(oldJson) ?? { cells: [] });
  const cells = listCells(notebook);
  const oldSources = new Set(oldCells.map(({ source }) => source));
  const changes: CellChange[] = [];
  let linesAbove = 0;
  for (const [index, { type, source }] of cells.entries()) {
    const padding = "\n".repeat(linesAbove + 1);
    linesAbove += source.split("\n").length + 1;
    if (type !== "code" || oldSources.has(source) || source.trimStart().startsWith("%%")) continue;
    const old = cells.length === oldCells.length ? (oldCells[index]?.source ?? "") : "";
    changes.push({ before: padding + asPython(old), after: padding + asPython(source) });
  }
  return changes;
}

const asPython = (source: string): string =>
  source.replace(IPYTHON_LINE, (whole, indent) => `${indent}pass${whole.replace(/[^\n]/g, "")}`);

function isPython({ metadata }: Notebook): boolean {
  const { kernelspec, language_info: info } = isObject(metadata) ? metadata : {};
  const language = (isObject(info) && info.name) || (isObject(kernelspec) && (kernelspec.language ?? kernelspec.name));
  return /python/i.test(String(language || "python"));
}
