import { cut, graphemes } from "./lines.ts";
import width from "./width.ts";

/** Shortens a path from its start, so that the file name stays. A name that is still too long loses its middle. */
export function cutPath(path: string, columns: number): string {
  if (width(path) <= columns) return path;
  const parts = path.split(/(?<=[/\\])(?=.)/);
  for (let first = 1; first < parts.length; first++) {
    const shorter = `…/${parts.slice(first).join("")}`;
    if (width(shorter) <= columns) return shorter;
  }
  const name = parts.at(-1) ?? path;
  if (width(name) <= columns) return name;
  const ending = graphemes(name)
    .slice(-Math.ceil(columns / 3))
    .join("");
  return cut(cut(name, columns - width(ending)) + ending, columns);
}
