import { type ChangedFile, isUsersFile, type Left } from "../../core/events.ts";
import { oneLine } from "../../util/format.ts";
import type { Language, Phrase } from "../../util/phrase.ts";
import { showHidden } from "../../views/card.ts";
import { common } from "../../views/texts/common.ts";
import { CHANGES } from "../../views/texts/trace.ts";
import { LEFT_BECAUSE, undoTexts } from "../../views/texts/undo.ts";
import { texts } from "./texts.ts";

export interface UndoOptions {
  /** The `seq` of the first event to undo. By default, that is the last turn's message. */
  from?: number;
  only?: "files" | "conversation";
  /** Paths, as a report names them, that stay as they are. */
  keep?: string[];
  /** Says what would happen, and changes nothing. */
  dryRun?: boolean;
}

interface RestoredFile extends ChangedFile {
  /** It changed while a command ran, so the user may have saved it. */
  byCommand?: boolean;
  merged?: boolean;
  /** For a git folder: the branches, tags and other parts that change. */
  parts?: string[];
}

/** What an undo or a redo does, or would do. */
export interface UndoReport {
  way: "undo" | "redo";
  only?: UndoOptions["only"];
  /** What the user said in the earliest turn concerned. */
  message: string;
  /** Only part of the turn is undone: its message and first steps are kept. */
  midTurn?: boolean;
  files: RestoredFile[];
  left: Left[];
  uncovered?: boolean;
  background?: boolean;
  /** Reins was killed during one of the commands, which may have outlived it. */
  killed?: boolean;
  /** A redo after later messages, which brings back only the files. */
  late?: boolean;
  /** This finishes an undo or redo that was interrupted when Reins was killed. */
  resumed?: boolean;
  /** Only in a dry run. */
  diff?: string;
}

export const isComplete = ({ left, uncovered, background }: UndoReport): boolean =>
  left.every(({ why }) => why === "chosen") && !uncovered && !background;

/** Whether the undo does more than restore old text, so that the user should see a preview first. */
export const needsPreview = (report: UndoReport): boolean =>
  !isComplete(report) ||
  report.files.some(({ change, merged, byCommand, parts }) => merged || byCommand || parts || change === "removed");

/** The files that changed during a command. Reins cannot tell whether the command or the user wrote them. */
export const filesOfCommands = ({ way, files }: UndoReport): RestoredFile[] =>
  way === "undo" ? files.filter((file) => file.byCommand && !file.tool) : [];

/** A headline, and then what `undoDetails` says. */
export function undoLines(report: UndoReport, language: Language, most = Infinity): string[] {
  const { way, only, message, files, resumed, diff } = report;
  const said = oneLine(message, 50);
  const count = files.filter(isUsersFile).length;
  const headline = (): Phrase => {
    if (only === "conversation") return diff === undefined ? texts.forgot(said) : texts.wouldForget(said);
    if (diff !== undefined) return undoTexts.would[way](said, count);
    return (isComplete(report) ? undoTexts.did : undoTexts.didPartly)[way](said, count);
  };
  const notes = [
    resumed && texts.resumed,
    report.midTurn && texts.midTurn,
    only === "files" && texts.conversationStays,
    report.late && texts.lateRedo,
    diff === undefined && filesOfCommands(report).length > 0 && texts.redoBringsBack,
  ];
  return [
    headline()[language],
    ...undoDetails(report, language, most),
    ...notes.flatMap((note) => (note ? note[language] : [])),
  ];
}

/** Lists the restored files, and then the others grouped by reason, with at most `most` in each list. */
export function undoDetails(
  { way, files, left, uncovered, background, killed }: UndoReport,
  language: Language,
  most = Infinity,
): string[] {
  const list = (lines: string[]): string[] => {
    const more = lines.length > most ? [common.more(lines.length - most)[language]] : [];
    return [...lines.slice(0, most), ...more].map((line) => `  ${showHidden(line).replaceAll("\n", "⟨U+000A⟩")}`);
  };
  const noteOn = ({ parts, merged, byCommand, tool }: RestoredFile): string | undefined => {
    if (parts) return oneLine(parts.join(", "), 120);
    if (merged) return texts.merged[language];
    if (way === "redo" || !byCommand) return undefined;
    return (tool ? texts.byCommand : texts.duringCommand)[language];
  };
  const changed = files.map((file) => {
    const note = noteOn(file);
    return `${CHANGES[file.change]} ${file.path}${note ? `  (${note})` : ""}`;
  });
  const reasons = [...new Set(left.map(({ why }) => why))].flatMap((reason) => {
    const paths = left
      .filter(({ why }) => why === reason)
      .map(({ path, savedAs, cause = savedAs && texts.savedAs(savedAs)[language] }) =>
        cause ? `${path}  (${cause})` : path,
      );
    return [LEFT_BECAUSE[reason][language], ...list(paths)];
  });
  const warnings = [uncovered && undoTexts.uncovered, background && texts.background, killed && texts.killed];
  return [...list(changed), ...reasons, ...warnings.flatMap((warning) => (warning ? warning[language] : []))];
}
