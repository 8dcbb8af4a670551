import { clip } from "../../util/text.ts";

export interface HunkLine {
  sign: " " | "+" | "-";
  text: string;
}

export interface Hunk {
  /** The texts after `@@`, outermost first. Each names a line above the change. */
  anchors: string[];
  lines: HunkLine[];
  atEnd?: true;
}

export type FilePatch =
  | { action: "add"; path: string; content: string }
  | { action: "delete"; path: string }
  | { action: "update"; path: string; moveTo?: string; hunks: Hunk[] };

export class PatchError extends Error {}

const BEGIN = /^\s*\*{3} *Begin Patch[ *]*$/i;
const END = /^\s*\*{3} *End Patch[ *]*$/i;
const END_OF_FILE = /^\*{3} *End of File[ *]*$/i;
const FILE_HEADER = /^\*{3} *(Add|Delete|Update) File *:(.*)$/is;
const MOVE = /^\*{3} *Move to *:(.*)$/is;
/** The line numbers of a unified diff, which models sometimes add. */
const LINE_NUMBERS = /^-\d+(,\d+)? \+\d+(,\d+)? @@.*/s;
/** Text that is allowed around a patch: a code fence, or the delimiters of a here-document. */
const WRAPPER = /^(|`{3,}\w*|<<-? *['"]?\w+['"]?|[A-Z_]+)$/;

/** Parses OpenAI's `apply_patch` format. Every line is either used or named in an error. */
export function parsePatch(text: string): FilePatch[] {
  const lines = text.split(text.includes("\n") ? /\r?\n/ : "\r");
  const begin = lines.findIndex((line) => BEGIN.test(line.trimEnd()));
  const end = lines.findLastIndex((line) => END.test(line.trimEnd()));
  if (begin < 0) throw new PatchError('the patch must start with the line "*** Begin Patch".');
  if (end < begin) throw new PatchError('the patch lacks its last line, "*** End Patch". It may have been cut off.');
  const stray = [...lines.slice(0, begin), ...lines.slice(end + 1)].find((line) => !WRAPPER.test(line.trim()));
  if (stray !== undefined)
    throw new PatchError(
      `"${clip(stray, 80)}" stands outside the patch, so nothing ran. Send the patch in a call of its own.`,
    );

  const files: FilePatch[] = [];
  let blankLines = 0;
  for (let index = begin + 1; index < end; index++) {
    const line = lines[index] as string;
    // A blank line inside a hunk is a context line that lost its leading space. At the start or end of a hunk, it is
    // ignored.
    if (line === "") {
      blankLines++;
      continue;
    }
    const problem = readLine(line, blankLines, files);
    if (problem) throw new PatchError(`line ${index + 1} of the patch, "${clip(line, 80)}", ${problem}`);
    blankLines = 0;
  }
  if (files.length === 0) throw new PatchError("the patch names no file.");
  for (const file of files) checkUpdate(file);
  return files;
}

/** Adds the line to `files`, or returns what is wrong with it. */
function readLine(line: string, blankLines: number, files: FilePatch[]): string | undefined {
  const [, action, path = ""] = FILE_HEADER.exec(line) ?? [];
  if (action) {
    files.push(startFile(action.toLowerCase(), path.trim()));
    return path.trim() ? undefined : "names no file.";
  }
  // Several patches in a row count as one.
  const marker = line.trimEnd();
  if (line.startsWith("*") && (BEGIN.test(marker) || END.test(marker))) return undefined;
  const file = files.at(-1);
  if (file?.action === "update") return readUpdateLine(line, blankLines, file);
  if (file?.action === "add" && line.startsWith("+")) {
    file.content += `${"\n".repeat(blankLines)}${line.slice(1)}\n`;
    return undefined;
  }
  if (marker === "" || END_OF_FILE.test(marker)) return undefined;
  if (file?.action === "add") return 'must start with "+", like every line of a new file.';
  return 'should be "*** Add File: PATH", "*** Update File: PATH" or "*** Delete File: PATH".';
}

function startFile(action: string, path: string): FilePatch {
  if (action === "add") return { action, path, content: "" };
  return action === "delete" ? { action, path } : { action: "update", path, hunks: [] };
}

function readUpdateLine(line: string, blankLines: number, file: FilePatch & { action: "update" }): string | undefined {
  const moveTo = MOVE.exec(line)?.[1]?.trim();
  if (moveTo) {
    if (file.moveTo) return "moves the file a second time.";
    file.moveTo = moveTo;
    return undefined;
  }
  const isHeader = line.startsWith("@@");
  let hunk = file.hunks.at(-1);
  if (END_OF_FILE.test(line.trimEnd())) {
    if (hunk) hunk.atEnd = true;
    return undefined;
  }
  if (!hunk || hunk.atEnd || (isHeader && hunk.lines.length > 0)) {
    hunk = { anchors: [], lines: [] };
    file.hunks.push(hunk);
  }
  if (isHeader) {
    const anchor = line.slice(2).trim().replace(LINE_NUMBERS, "").replace(/@@$/, "").trim();
    if (anchor) hunk.anchors.push(anchor);
    return undefined;
  }
  const sign = line[0];
  if (sign !== " " && sign !== "+" && sign !== "-") return 'must start with a space, "+" or "-".';
  if (hunk.lines.length > 0) for (let i = 0; i < blankLines; i++) hunk.lines.push({ sign: " ", text: "" });
  hunk.lines.push({ sign, text: line.slice(1) });
  return undefined;
}

function checkUpdate(file: FilePatch): void {
  if (file.action !== "update" || file.moveTo) return;
  const hasChange = file.hunks.some(({ lines }) => lines.some(({ sign }) => sign !== " "));
  if (!hasChange) throw new PatchError(`the patch has no "+" or "-" line for ${file.path}.`);
}
