import { structuredPatch } from "diff";

const GIVE_UP_MS = 300;

/** A unified diff. Where finding the shortest would take long, it shows all old lines out and all new lines in. */
export function unifiedDiff(path: string, before: string, after: string, timeout = GIVE_UP_MS): string {
  if (before === after) return "";
  const patch = before && after ? structuredPatch("", "", before, after, "", "", { context: 3, timeout }) : undefined;
  const hunks = (patch?.hunks ?? [replaceAll(before, after)]).map(
    (hunk) => `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@\n${hunk.lines.join("\n")}\n`,
  );
  const name = path.replace(/[\r\n]/g, "?");
  return `--- ${name}\n+++ ${name}\n${hunks.join("")}`;
}

function replaceAll(
  before: string,
  after: string,
): { oldStart: number; oldLines: number; newStart: number; newLines: number; lines: string[] } {
  const marked = (text: string, sign: string): string[] =>
    text
      ? text
          .replace(/\n$/, "")
          .split("\n")
          .map((line) => sign + line)
      : [];
  const out = marked(before, "-");
  const added = marked(after, "+");
  return {
    oldStart: before ? 1 : 0,
    oldLines: out.length,
    newStart: after ? 1 : 0,
    newLines: added.length,
    lines: [...out, ...added],
  };
}
