import { isUsersFile } from "../../core/events/changes.ts";
import { type Choice, keyedChoice, MAX_NAMED } from "../../session/commands/prompter.ts";
import type { Session } from "../../session/commands/session.ts";
import { overwrittenKeyOf } from "../../snapshots/restore/versions.ts";
import { formatTime, oneLine } from "../../util/format.ts";
import { type Phrase, t, UserError } from "../../util/phrase.ts";
import { summarize } from "../../views/row-summary.ts";
import { type Row, rewindPoint } from "../../views/rows.ts";
import { common } from "../../views/texts/common.ts";
import { traceTexts } from "../../views/texts/trace.ts";
import { putBack, takeBack } from "./actions.ts";
import {
  describeAction,
  filesOfCommands,
  isComplete,
  needsPreview,
  type UndoOptions,
  type UndoReport,
  undoDetails,
  undoLines,
} from "./report.ts";
import { reportTexts } from "./report-texts.ts";
import { texts } from "./texts.ts";

type Answer = keyof typeof texts.choices;

const REWIND_TO = t("Choose the first message to undo", "选择从哪条消息开始撤销");

export async function undoTurn(session: Session, typed: string): Promise<void> {
  const only = (["files", "conversation"] as const).find((part) => part === typed.trim().toLowerCase());
  if (typed.trim() && !only) throw new UserError(texts.badArgument, 2);
  // Only the terminal UI asks for confirmation. Elsewhere, the next line of a script could be mistaken for the answer.
  if (!session.screen) return carryOut(session, { only });
  const preview = await session.prompter.during(common.working, () =>
    takeBack(session.conversation, { only, dryRun: true }),
  );
  return needsPreview(preview) ? confirm(session, preview, { only }, texts.question(1)) : carryOut(session, { only });
}

export async function redoTurn(session: Session): Promise<void> {
  const { conversation, prompter } = session;
  const redo = (options?: UndoOptions): Promise<UndoReport> =>
    prompter.during(common.working, () => putBack(conversation, options));
  // Preview the redo, because the user may have sent messages since the undo and forgotten what it reverted.
  const preview = session.screen && (await redo({ dryRun: true }));
  if (preview?.late && !(await confirmLateRedo(session, preview))) return;
  show(session, await redo());
}

async function confirmLateRedo(session: Session, preview: UndoReport): Promise<boolean> {
  const { language, prompter } = session;
  const showDiff = keyedChoice(language, texts.choices.diff, "diff", "d");
  const answer = await prompter.pick({
    title: texts.lateRedoQuestion[language],
    text: [`› ${oneLine(preview.message)}`, ...undoDetails(preview, language, MAX_NAMED.preview)].join("\n"),
    choices: [keyedChoice(language, texts.putFilesBack, "files", "f"), ...(preview.diff ? [showDiff] : [])],
  });
  if (answer !== "diff") return answer !== undefined;
  await pageChanges(session, preview);
  return confirmLateRedo(session, preview);
}

export async function rewind(session: Session): Promise<void> {
  const { conversation, language, prompter } = session;
  const choices = conversation
    .turns()
    .map(({ text, at, seq }) => ({ label: oneLine(text), note: formatTime(at), value: seq }));
  if (choices.length === 0) throw new UserError(texts.nothingToUndo);
  const from = await prompter.pick({
    title: REWIND_TO[language],
    choices,
    selected: choices.length - 1,
    filtered: true,
  });
  if (from === undefined) return;
  const preview = await prompter.during(common.working, () => takeBack(conversation, { from, dryRun: true }));
  await confirm(session, preview, { from }, texts.question(choices.filter(({ value }) => value >= from).length));
}

/** Rewinds to just before a row of the trace. */
export async function rewindTo(session: Session, row: Row, rows: Row[]): Promise<void> {
  const { conversation, language, prompter } = session;
  const from = rewindPoint(row, rows);
  if (from === undefined) return prompter.flash(texts.noStepHere);
  const preview = await prompter.during(common.working, () => takeBack(conversation, { from, dryRun: true }));
  const { name, target } = summarize(row, language, row.at);
  await confirm(session, preview, { from }, texts.toStep(oneLine(`${name} ${target}`, 30)));
}

async function confirm(session: Session, preview: UndoReport, options: UndoOptions, question: Phrase): Promise<void> {
  const { language, prompter } = session;
  const choice = (value: Answer, key: string): Choice<Answer> =>
    keyedChoice(language, texts.choices[value], value, key);
  const versions = preview.overwritten.map(({ path }) => overwrittenKeyOf(path));
  const files = filesOfCommands(preview).map(({ pathNow }) => pathNow);
  const keepable = [...new Set([...(preview.keep ?? []), ...files, ...versions])].sort();
  const choices = [
    choice("both", "b"),
    choice("files", "f"),
    choice("conversation", "c"),
    ...(preview.jobs?.length ? [choice("stop", "s")] : []),
    ...(keepable.length > 0 ? [choice("keep", "k")] : []),
    ...(preview.diff ? [choice("diff", "d")] : []),
  ];
  const answer = await prompter.pick({
    title: `${question[language]} ${texts.redoPutsBack[language]}`,
    text: [`› ${oneLine(preview.message)}`, ...undoDetails(preview, language, MAX_NAMED.preview)].join("\n"),
    choices,
    selected: choices.findIndex(({ value }) => value === (options.only ?? "both")),
  });
  if (answer === "diff") {
    await pageChanges(session, preview);
    return confirm(session, preview, options, question);
  }
  if (answer === "stop") {
    const { conversation } = session;
    const next = await prompter.during(common.working, async () => {
      const jobs = (preview.jobs ?? []).flatMap(({ id }) => conversation.jobs.byId.get(id) ?? []);
      await Promise.all(jobs.flatMap((job) => [job.stop(), job.exited]));
      return takeBack(conversation, { ...options, dryRun: true });
    });
    return confirm(session, next, options, question);
  }
  if (answer === "keep") {
    const kept = { ...options, keep: (await chooseFilesToKeep(session, keepable, preview.keep)) ?? options.keep };
    const next = await prompter.during(common.working, () => takeBack(session.conversation, { ...kept, dryRun: true }));
    return confirm(session, next, kept, question);
  }
  if (answer) await carryOut(session, { ...options, only: answer === "both" ? undefined : answer });
}

function chooseFilesToKeep(
  { prompter, language }: Session,
  paths: string[],
  ticked: string[] = [],
): Promise<string[] | undefined> {
  const choices = paths.map((value) => {
    const path = value.slice(0, -1);
    const label = value === overwrittenKeyOf(path) ? reportTexts.overwrittenChoice(path)[language] : value;
    return { label: oneLine(label), value };
  });
  return prompter.pickMany({ title: texts.keepWhich[language], choices, ticked });
}

async function carryOut(session: Session, options: UndoOptions): Promise<void> {
  const report = await session.prompter.during(common.working, () => takeBack(session.conversation, options));
  show(session, report);
  if (options.only !== "files" && !report.midTurn && !report.finishes) session.screen?.giveBack(report.message);
}

function show({ prompter, language, screen }: Session, report: UndoReport): void {
  const lines = undoLines(report, language, screen ? MAX_NAMED.onScreen : MAX_NAMED.printed);
  prompter.say(lines.join("\n"), isComplete(report) ? "plain" : "warning");
}

function pageChanges(session: Session, { way, files, diff = "" }: UndoReport): Promise<unknown> {
  const { language, prompter } = session;
  const names = files.map((file) => describeAction(file, language)).join("\n");
  return prompter.page(texts.wouldChange[way][language], [
    { title: traceTexts.filesChanged(files.filter(isUsersFile).length)[language], text: names, isDiff: false },
    { title: "", text: diff, isDiff: true },
  ]);
}
