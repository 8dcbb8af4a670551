import { extname } from "node:path";
import { compareText } from "../util/text.ts";

interface Folder {
  /** The folder's path. It ends in a slash, or is empty for the workspace itself. */
  path: string;
  names: string[];
  folders: Map<string, Folder>;
  /** The number of files in the folder and all its subfolders. */
  total: number;
}

const BUDGET = 3000;
/**
 * How many file names are listed for the top folder and for a subfolder, and how many examples are shown if there are
 * more.
 */
const NAMED = { top: 150, below: 25, samples: 3 };
const MAX_SUBFOLDERS = 100;

const newFolder = (path: string): Folder => ({ path, names: [], folders: new Map(), total: 0 });

/**
 * Summarizes a tree that is too large to list, with one line for each folder. Folders are expanded from the top until
 * the budget is used.
 */
export function describeFolder(files: string[], target: string): string[] {
  const top = treeOf(files, target === "." ? "" : `${target}/`);
  const lines = new Map<Folder, string[]>();
  let size = 0;
  const queue = [top];
  for (const folder of queue) {
    const below = [...folder.folders.values()].map(pastSingleFolders);
    const shown = below.sort((a, b) => b.total - a.total).slice(0, MAX_SUBFOLDERS);
    const own = ownLines(folder, folder === top, below.length - shown.length);
    const cost = [...own, ...shown.map(closedLine)].join("\n").length;
    if (folder !== top && size + cost > BUDGET) continue;
    size += cost;
    lines.set(folder, own);
    for (const each of shown) lines.set(each, [closedLine(each)]);
    queue.push(...shown);
  }
  return [...lines].sort(([a], [b]) => compareText(a.path, b.path)).flatMap(([, own]) => own);
}

function treeOf(files: string[], prefix: string): Folder {
  const top = newFolder(prefix);
  for (const file of files) {
    const steps = file.slice(prefix.length).split("/");
    const name = steps.pop() ?? "";
    let folder = top;
    for (const step of steps) {
      const next = folder.folders.get(step) ?? newFolder(`${folder.path}${step}/`);
      folder.folders.set(step, next);
      next.total++;
      folder = next;
    }
    folder.names.push(name);
  }
  return top;
}

function pastSingleFolders(folder: Folder): Folder {
  const [only] = folder.folders.values();
  return only && folder.folders.size === 1 && folder.names.length === 0 ? pastSingleFolders(only) : folder;
}

const closedLine = ({ path, total }: Folder): string => `${path} (${total} files)`;

function ownLines({ path, names }: Folder, isTop: boolean, hiddenFolders: number): string[] {
  const place = path || "./";
  const more = hiddenFolders > 0 ? [`${place}: ${hiddenFolders} more folders`] : [];
  if (names.length === 0) return more;
  if (names.length <= (isTop ? NAMED.top : NAMED.below)) return [`${place}: ${names.join(", ")}`, ...more];
  const kinds = [...new Set(names.map((name) => extname(name)).filter(Boolean))].slice(0, 4).join(" ");
  const samples = names.slice(0, isTop ? NAMED.below : NAMED.samples).join(", ");
  return [`${place}: ${names.length} files ${kinds && `(${kinds}) `}such as ${samples}`, ...more];
}
