import { type ChangedFile, isUsersFile, type Left, showChange, showPath } from "../../core/events/changes.ts";
import type { GitEffect } from "../../snapshots/git/ref-summary.ts";
import { oneLine, showHidden } from "../../util/format.ts";
import type { Language, Phrase } from "../../util/phrase.ts";
import { common } from "../../views/texts/common.ts";
import { LEFT_BECAUSE, undoTexts } from "../../views/texts/undo.ts";
import { describeGitEffect, reportTexts } from "./report-texts.ts";
import { texts } from "./texts.ts";

const MAX_GIT_LINE_LENGTH = 120;

export interface UndoOptions {
  /** The sequence number of the first event to undo. The default is the message that started the last turn. */
  from?: number;
  only?: "files" | "conversation";
  /** The paths that undo must not change, each a `pathNow` of the undo report. The default is the earlier choice. */
  keep?: string[];
  /** Says what would happen, and changes nothing. */
  dryRun?: boolean;
}

interface RestoredFile extends ChangedFile {
  /** The path before the undo or redo renames anything. `keep` takes this path. */
  pathNow: string;
  /** The file changed while a command ran, so the user may have saved it. */
  byCommand?: boolean;
  merged?: boolean;
  /** For a git folder: what happens to its commits, branches and other parts. */
  git?: GitEffect[];
}

export interface LeftFile extends Left {
  noCopyBecause?: Phrase;
}

/** What an undo or a redo does, or would do. */
export interface UndoReport {
  way: "undo" | "redo";
  only?: UndoOptions["only"];
  /** The paths that the user chose to keep, now or in an earlier undo of the same steps. */
  keep?: string[];
  /** The user's message in the earliest turn that is undone or redone. */
  message: string;
  /** Only part of the turn is undone: its message and first steps are kept. */
  midTurn?: boolean;
  files: RestoredFile[];
  left: LeftFile[];
  /** File versions that were written while a command ran, perhaps by the user, and that a later step overwrote. */
  overwritten: Pick<Left, "path" | "savedAs">[];
  /** Restored files whose deleted originals a program still writes to. */
  orphaned: string[];
  /** True if some files are open in a program now, and a later undo can restore them. */
  waits?: boolean;
  /** True if this undo restores only the files that an earlier undo skipped because a program had them open. */
  finishes?: boolean;
  /** The names of the files that an earlier undo skipped, and that a program still has open. */
  stillWaiting?: string;
  uncovered?: boolean;
  background?: boolean;
  /** The background commands that the undone steps started, and that are still running. */
  jobs?: { id: number; line: string }[];
  /** Reins was killed during one of the commands, so that command may still be running. */
  killed?: boolean;
  /** True if the user sent messages after the undo, so that the redo restores only the files. */
  late?: boolean;
  /** This finishes an undo or redo that was interrupted when Reins was killed. */
  resumed?: boolean;
  /** The diff that would be applied. Present only in a dry run. */
  diff?: string;
}

/** Whether the undo restored everything. A running program's additions to its own log are not counted. */
export const isComplete = ({ left, orphaned, uncovered, background }: UndoReport): boolean =>
  left.every(({ why }) => why === "chosen" || why === "inUse") && orphaned.length === 0 && !uncovered && !background;

/** Whether the undo does more than restore old text, in which case the user should see a preview first. */
export const needsPreview = (report: UndoReport): boolean =>
  !isComplete(report) ||
  report.overwritten.length > 0 ||
  Boolean(report.jobs?.length) ||
  Boolean(report.keep?.length) ||
  report.stillWaiting !== undefined ||
  report.files.some(
    ({ change, merged, byCommand, git, from }) => merged || byCommand || git || from || change === "removed",
  );

/** The files that changed during a command. Reins cannot tell whether the command or the user wrote them. */
export const filesOfCommands = ({ way, files }: UndoReport): RestoredFile[] =>
  way === "undo" ? files.filter((file) => file.byCommand && !file.tool) : [];

export const describeAction = (file: ChangedFile, language: Language): string =>
  `${reportTexts.actions[showChange(file)][language]} ${showPath(file)}`;

/** Returns the lines of an undo report: a headline, followed by the lines from `undoDetails`. */
export function undoLines(report: UndoReport, language: Language, most = Infinity): string[] {
  const { way, only, message, files, resumed, diff } = report;
  const said = oneLine(message, 50);
  const own = files.filter(isUsersFile);
  const deleted = own.filter(({ change }) => change === "removed").length;
  const counts = { restored: own.length - deleted, deleted, changesGit: files.some(({ git }) => git?.length) };
  const headline = (): Phrase => {
    if (only === "conversation") return diff === undefined ? texts.forgot(said) : texts.wouldForget(said);
    if (diff !== undefined) return reportTexts.would[way](said, counts);
    return (isComplete(report) ? reportTexts.did : reportTexts.didPartly)[way](said, counts);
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
export function undoDetails(report: UndoReport, language: Language, most = Infinity): string[] {
  const { way, files, left, overwritten, orphaned, stillWaiting, jobs = [] } = report;
  const say = (...phrases: (Phrase | false | undefined)[]): string[] =>
    phrases.flatMap((phrase) => (phrase ? phrase[language] : []));
  const list = (lines: string[]): string[] => {
    const more = lines.length > most ? [common.more(lines.length - most)[language]] : [];
    return [...lines.slice(0, most), ...more].map((line) => `  ${showHidden(line).replaceAll("\n", "⟨U+000A⟩")}`);
  };
  const section = (heading: Phrase, lines: string[]): string[] =>
    lines.length > 0 ? [heading[language], ...list(lines)] : [];
  const withNote = (text: string, note?: string): string => (note ? `${text}  (${note})` : text);

  const marked = new Set(filesOfCommands(report));
  const plainFiles = files.filter(({ git }) => !git?.length);
  const changed = plainFiles.map((file) => {
    const row = `${describeAction(file, language)}${marked.has(file) ? " *" : ""}`;
    return withNote(row, file.merged ? texts.merged[language] : undefined);
  });
  const repositories = files.flatMap(({ path, git = [] }) =>
    section(
      reportTexts.inRepository(oneLine(showHidden(path))),
      git.map((effect) => oneLine(describeGitEffect(effect)[language], MAX_GIT_LINE_LENGTH)),
    ),
  );
  const dropsWork = files.some(({ git }) => git?.some(({ kind, to }) => !to && ["commit", "stash"].includes(kind)));
  const versions = overwritten.map(({ path, savedAs }) => {
    const note = savedAs
      ? reportTexts.overwrittenSavedAs(savedAs)
      : report.diff !== undefined && reportTexts.willBeSaved;
    return withNote(path, say(note)[0]);
  });
  const reasons = [...new Set(left.map(({ why }) => why))].flatMap((reason) => {
    const paths = left
      .filter(({ why }) => why === reason)
      .map(({ path, savedAs, cause, noCopyBecause }) =>
        withNote(path, cause ?? say(savedAs ? reportTexts.savedAs[way](savedAs) : noCopyBecause)[0]),
      );
    return [
      ...section(LEFT_BECAUSE[reason], paths),
      ...say(reason === "stillOpen" && report.waits && reportTexts.undoAgain),
    ];
  });
  return [
    ...say(
      report.finishes && reportTexts.finishes,
      stillWaiting !== undefined && reportTexts.stillWaiting(oneLine(stillWaiting)),
    ),
    ...list(changed),
    ...say(plainFiles.some((file) => marked.has(file)) && reportTexts.duringCommand),
    ...repositories,
    ...say(dropsWork && reportTexts.droppedStayIn),
    ...section(reportTexts.overwritten, versions),
    ...section(reportTexts.orphaned, orphaned),
    ...reasons,
    ...say(
      report.uncovered && undoTexts.uncovered,
      report.background && texts.background,
      report.killed && texts.killed,
    ),
    ...section(
      texts.runningJobs,
      jobs.map(({ id, line }) => `${id}  ${oneLine(line, 70)}`),
    ),
    ...say(jobs.length > 0 && report.diff === undefined && texts.stopWithJobs),
  ];
}
