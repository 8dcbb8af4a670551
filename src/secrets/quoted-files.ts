/** A part of a file that appears in a command's output. */
export interface QuotedFile {
  path: string;
  text: string;
}

/** Matches one file's part of a diff, up to where the next file or commit begins. */
const DIFF_OF_FILE = /^--- (.+)\n\+\+\+ (.+)\n((?:[-+ @\\](?!-- .*\n\+\+\+ ).*(?:\n|$)|\n(?=[-+ ]))*)/gm;
/** Matches a `git grep` result from a commit: `REVISION:path:line:text`. */
const HIT_IN_COMMIT = /^[\w~^./@{}-]+:([^\s:]+):(?:\d+:)?(.*)/gm;

/** Finds the files that git's output quotes. They may since have been deleted, or have other values on the disk. */
export function findQuotedFiles(output: string, isWanted: (path: string) => boolean): QuotedFile[] {
  const files: QuotedFile[] = [];
  for (const [, before = "", after = "", lines = ""] of output.matchAll(DIFF_OF_FILE)) {
    const path = [after, before].map(readPath).find(isWanted);
    if (path) files.push({ path, text: lines.replace(/^@@.*?@@ ?|^[-+ ]/gm, "") });
  }
  for (const [, path = "", text = ""] of output.matchAll(HIT_IN_COMMIT)) if (isWanted(path)) files.push({ path, text });
  return files;
}

const readPath = (header: string): string => header.replace(/\t.*/, "").replace(/^"?([ab]\/)?|"$/g, "");
