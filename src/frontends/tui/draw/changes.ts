import {
  type ChangedFile,
  type Changes,
  isUsersFile,
  joinRenames,
  showChange,
  showPath,
} from "../../../core/events/changes.ts";
import { oneLine } from "../../../util/format.ts";
import { plural, t } from "../../../util/phrase.ts";
import { type DiffLine, readChanges, readDiff } from "../../../views/diff.ts";
import { clean, cut } from "../text/lines.ts";
import { cutPath } from "../text/paths.ts";
import { bold, cyan, dim, green, red, yellow } from "../text/style.ts";
import width from "../text/width.ts";
import { drawDiffLine } from "./diff.ts";
import { fold, type Look } from "./look.ts";

const FOLDED = { lines: 14, files: 6 };

const PAINTS = { added: green, removed: red, renamed: cyan };

const texts = {
  removed: t("deleted", "已删除"),
  added: t("new", "新建"),
  renamed: t("renamed", "已重命名"),
  moreFiles: (n: number) => t(`… and ${plural(n, "more file")} (/diff)`, `… 另有 ${n} 个文件（/diff）`),
};

export function drawEdit(target: string, diff: string, look: Look): string[] {
  const lines = readChanges(diff);
  return ["", drawHeading({ path: target, change: "changed" }, lines, look), ...drawLines(lines, FOLDED.lines, look)];
}

/** Each file that a command changed, drawn like an edit. Generated files and git's own are left out. */
export function drawCommandChanges({ files, total, unlisted, diff = "" }: Changes, look: Look): string[] {
  const own = joinRenames(files).filter(isUsersFile);
  const shown = look.unfolded ? own : own.slice(0, FOLDED.files);
  const byPath = splitByFile(diff);
  const share = Math.floor(FOLDED.lines / shown.length);
  const drawn = shown.flatMap((file) => {
    const lines = byPath.get(file.path) ?? [];
    const hasBody = look.unfolded || (file.change !== "removed" && shown.length <= FOLDED.files / 2);
    return [drawHeading(file, lines, look), ...(hasBody ? drawLines(lines, share, look) : [])];
  });
  const more = own.length - shown.length + (unlisted ?? total - files.length);
  return more > 0 ? [...drawn, dim(`  ${texts.moreFiles(more)[look.language]}`)] : drawn;
}

function splitByFile(diff: string): Map<string, DiffLine[]> {
  const byPath = new Map<string, DiffLine[]>();
  let lines: DiffLine[] = [];
  for (const line of readDiff(diff)) {
    if (line.kind === "file") {
      lines = [];
      byPath.set(line.text, lines);
    } else {
      lines.push(line);
    }
  }
  return byPath;
}

function drawHeading(file: ChangedFile, lines: DiffLine[], { columns, language }: Look): string {
  const change = showChange(file);
  const count = (sign: string): number => lines.filter(({ kind }) => kind === sign).length;
  const label = change === "changed" ? "" : `  ${PAINTS[change](texts[change][language])}`;
  const size = lines.length > 0 ? `  ${green(`+${count("+")}`)} ${red(`−${count("-")}`)}` : "";
  const name = cutPath(clean(oneLine(showPath(file), 600)), columns - width(label + size) - 2);
  return cut(`${yellow("✎")} ${bold(name)}${label}${size}`, columns);
}

function drawLines(all: DiffLine[], most: number, look: Look): string[] {
  const [lines, note] = fold(all, most, look);
  return [...lines.flatMap((_, i) => drawDiffLine(all, i, look.columns)), ...note];
}
