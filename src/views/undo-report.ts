import type { ChangedFile, Left } from "../core/events.ts";
import { oneLine } from "../i18n/format.ts";
import type { Language, Phrase } from "../i18n/phrase.ts";
import { stored } from "../i18n/stored.ts";
import { CHANGES } from "../i18n/trace.ts";
import { LEFT_BECAUSE, undo } from "../i18n/undo.ts";
import { showHidden } from "./card.ts";

export interface UndoOptions {
  /** The `seq` of the first event to take back: by default the last turn's message. */
  from?: number;
  only?: "files" | "conversation";
  /** Says what would happen, and changes nothing. */
  dryRun?: boolean;
}

interface RestoredFile extends ChangedFile {
  byCommand?: boolean;
  /** The command ran for long enough that the user may have saved it meanwhile. */
  maybeUsers?: boolean;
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
  /** That message stays, and so do the first steps of its turn. */
  midTurn?: boolean;
  files: RestoredFile[];
  left: Left[];
  uncovered?: boolean;
  background?: boolean;
  /** Reins was killed during one of the commands, which may have outlived it. */
  killed?: boolean;
  /** A kill had cut it short. */
  resumed?: boolean;
  /** Only in a dry run. */
  diff?: string;
}

export const isComplete = ({ left, uncovered, background }: UndoReport): boolean =>
  left.length === 0 && !uncovered && !background;

/** Whether it does more than put old text back, so that the user should see it first. */
export const needsPreview = (report: UndoReport): boolean =>
  !isComplete(report) ||
  report.files.some(({ change, merged, maybeUsers, parts }) => merged || maybeUsers || parts || change === "removed");

/** A headline, and then what `undoDetails` says. */
export function undoLines(report: UndoReport, language: Language, most = Infinity): string[] {
  const { way, only, message, files, resumed, diff } = report;
  const said = oneLine(message, 50);
  const headline = (): Phrase => {
    if (only === "conversation") return diff === undefined ? undo.forgot(said) : undo.wouldForget(said);
    if (diff !== undefined) return undo.would[way](said, files.length);
    return (isComplete(report) ? undo.did : undo.didPartly)[way](said, files.length);
  };
  const notes = [resumed && undo.resumed, report.midTurn && undo.midTurn, only === "files" && undo.conversationStays];
  return [
    headline()[language],
    ...undoDetails(report, language, most),
    ...notes.flatMap((note) => (note ? note[language] : [])),
  ];
}

/** The files, and then what does not come back, by its reason: at most `most` of each. */
export function undoDetails(
  { way, files, left, uncovered, background, killed }: UndoReport,
  language: Language,
  most = Infinity,
): string[] {
  const list = (lines: string[]): string[] => {
    const more = lines.length > most ? [stored.more(lines.length - most)[language]] : [];
    return [...lines.slice(0, most), ...more].map((line) => `  ${showHidden(line).replaceAll("\n", "⟨U+000A⟩")}`);
  };
  const noteOn = ({ parts, merged, byCommand, maybeUsers }: RestoredFile): string | undefined => {
    if (parts) return oneLine(parts.join(", "), 120);
    if (merged) return undo.merged[language];
    if (way === "redo" || !byCommand) return undefined;
    return (maybeUsers ? undo.duringCommand : undo.byCommand)[language];
  };
  const changed = files.map((file) => {
    const note = noteOn(file);
    return `${CHANGES[file.change]} ${file.path}${note ? `  (${note})` : ""}`;
  });
  const reasons = [...new Set(left.map(({ why }) => why))].flatMap((reason) => {
    const paths = left
      .filter(({ why }) => why === reason)
      .map(({ path, cause }) => (cause ? `${path}  (${cause})` : path));
    return [LEFT_BECAUSE[reason][language], ...list(paths)];
  });
  const warnings = [uncovered && undo.uncovered, background && undo.background, killed && undo.killed];
  return [...list(changed), ...reasons, ...warnings.flatMap((warning) => (warning ? warning[language] : []))];
}
