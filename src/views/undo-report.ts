import type { ChangedFile, Left } from "../core/events.ts";
import { oneLine } from "../i18n/format.ts";
import type { Language, Phrase } from "../i18n/phrase.ts";
import { stored } from "../i18n/stored.ts";
import { CHANGES } from "../i18n/trace.ts";
import { LEFT_BECAUSE, undo } from "../i18n/undo.ts";
import { showHidden } from "./card.ts";

export interface UndoOptions {
  /** The `seq` of a turn's message: by default the last turn's. */
  from?: number;
  only?: "files" | "conversation";
  /** Says what would happen, and changes nothing. */
  dryRun?: boolean;
}

/** What an undo or a redo does, or would do. */
export interface UndoReport {
  way: "undo" | "redo";
  only?: UndoOptions["only"];
  /** What the user said in the earliest turn concerned. */
  message: string;
  files: (ChangedFile & { byCommand?: boolean; merged?: boolean })[];
  left: Left[];
  uncovered?: boolean;
  background?: boolean;
  /** A kill had cut it short. */
  resumed?: boolean;
  /** Only in a dry run. */
  diff?: string;
}

export const isComplete = ({ left, uncovered, background }: UndoReport): boolean =>
  left.length === 0 && !uncovered && !background;

/** Whether it does more than put old text back, so that the user should see it first. */
export const needsPreview = (report: UndoReport): boolean =>
  !isComplete(report) || report.files.some(({ change, merged }) => merged || change === "removed");

/** A headline, and then what `undoDetails` says. */
export function undoLines(report: UndoReport, language: Language, most = Infinity): string[] {
  const { way, only, message, files, resumed, diff } = report;
  const said = oneLine(message, 50);
  const headline = (): Phrase => {
    if (diff !== undefined) return undo.would[way](said, files.length);
    if (only === "conversation") return undo.forgot(said);
    return (isComplete(report) ? undo.did : undo.didPartly)[way](said, files.length);
  };
  const notes = [resumed && undo.resumed, only === "files" && undo.conversationStays];
  return [
    headline()[language],
    ...undoDetails(report, language, most),
    ...notes.flatMap((note) => (note ? note[language] : [])),
  ];
}

/** The files, and then what does not come back, by its reason: at most `most` of each. */
export function undoDetails(
  { way, files, left, uncovered, background }: UndoReport,
  language: Language,
  most = Infinity,
): string[] {
  const list = (lines: string[]): string[] => {
    const more = lines.length > most ? [stored.more(lines.length - most)[language]] : [];
    return [...lines.slice(0, most), ...more].map((line) => `  ${showHidden(line).replaceAll("\n", "⟨U+000A⟩")}`);
  };
  const changed = files.map(({ change, path, byCommand, merged }) => {
    const note = merged ? undo.merged : way === "undo" && byCommand && undo.byCommand;
    return `${CHANGES[change]} ${path}${note ? `  (${note[language]})` : ""}`;
  });
  const reasons = [...new Set(left.map(({ why }) => why))].flatMap((reason) => {
    const paths = left
      .filter(({ why }) => why === reason)
      .map(({ path, cause }) => (cause ? `${path}  (${cause})` : path));
    return [LEFT_BECAUSE[reason][language], ...list(paths)];
  });
  const warnings = [uncovered && undo.uncovered, background && undo.background];
  return [...list(changed), ...reasons, ...warnings.flatMap((warning) => (warning ? warning[language] : []))];
}
