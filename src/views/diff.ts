export type DiffLine =
  | { kind: "file"; text: string }
  | { kind: "gap" }
  | { kind: "+" | "-" | " "; text: string; number: number; path: string };

/** Parses a unified diff for display. It also accepts a diff whose middle was cut out. */
export function readDiff(diff: string): DiffLine[] {
  const lines: DiffLine[] = [];
  const source = diff.split("\n");
  let oldNumber = 0;
  let newNumber = 0;
  let left = 0;
  let path = "";
  for (const [i, line] of source.entries()) {
    const hunk = /^@@ -(\d+),(\d+) \+(\d+),(\d+) @@/.exec(line);
    const kind = line[0];
    const text = line.slice(1).replace(/\r$/, "");
    if (hunk) {
      if (lines.at(-1)?.kind !== "file") lines.push({ kind: "gap" });
      oldNumber = Number(hunk[1]);
      newNumber = Number(hunk[3]);
      left = Number(hunk[2]) + Number(hunk[4]);
    } else if (kind === "[") {
      lines.push({ kind: "gap" });
    } else if (left <= 0) {
      if (!line.startsWith("+++ ") || !source[i - 1]?.startsWith("--- ")) continue;
      path = line.slice(4);
      lines.push({ kind: "file", text: path });
    } else if (kind === "+" || kind === "-" || kind === " ") {
      lines.push({ kind, text, number: kind === "-" ? oldNumber : newNumber, path });
      if (kind !== "+") oldNumber++;
      if (kind !== "-") newNumber++;
      left -= kind === " " ? 2 : 1;
    }
  }
  return lines;
}

export function diffSize(diff: string): string {
  const lines = readDiff(diff);
  const count = (sign: string): number => lines.filter(({ kind }) => kind === sign).length;
  return `+${count("+")} −${count("-")}`;
}

/** Like `readDiff`, but drops the file heading, which the caller shows. Headings stay if there are several files. */
export function readChanges(diff: string, fileCount = 1): DiffLine[] {
  const lines = readDiff(diff);
  const isOneFile = fileCount === 1 && lines.findLastIndex(({ kind }) => kind === "file") <= 0;
  return isOneFile ? lines.slice(1) : lines;
}
