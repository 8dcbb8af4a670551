import { commands } from "../../../i18n/commands.ts";
import { formatTime, oneLine } from "../../../i18n/format.ts";
import { type Phrase, UserError } from "../../../i18n/phrase.ts";
import { screen } from "../../../i18n/screen.ts";
import { CHANGES, trace } from "../../../i18n/trace.ts";
import { undo } from "../../../i18n/undo.ts";
import { summarize } from "../../../views/row-summary.ts";
import { type Row, rewindPoint } from "../../../views/rows.ts";
import {
  isComplete,
  needsPreview,
  type UndoOptions,
  type UndoReport,
  undoDetails,
  undoLines,
} from "../../../views/undo-report.ts";
import type { Choice } from "../state/picker.ts";
import type { Ui } from "../state/ui.ts";

type Answer = keyof typeof undo.choices;

/** The preview scrolls, while the result should leave its headline on the screen. */
const MOST_NAMED = { preview: 200, result: 6 };

export async function undoTurn(ui: Ui, typed: string): Promise<void> {
  const only = (["files", "conversation"] as const).find((part) => part === typed.trim().toLowerCase());
  if (typed.trim() && !only) throw new UserError(undo.badArgument);
  const preview = await ui.during(screen.working, () => ui.conversation.undo({ only, dryRun: true }));
  return needsPreview(preview) ? confirm(ui, preview, { only }, undo.question(1)) : carryOut(ui, { only });
}

export async function redoTurn(ui: Ui): Promise<void> {
  show(ui, await ui.during(screen.working, () => ui.conversation.redo()));
}

export async function rewind(ui: Ui): Promise<void> {
  const { conversation, language } = ui;
  const choices = conversation
    .turns()
    .map(({ text, at, seq }) => ({ label: oneLine(text), note: formatTime(at), value: seq }));
  if (choices.length === 0) throw new UserError(undo.nothingToUndo);
  const from = await ui.pick({
    title: commands.rewindTo[language],
    choices,
    selected: choices.length - 1,
    filtered: true,
  });
  if (from === undefined) return;
  const preview = await ui.during(screen.working, () => conversation.undo({ from, dryRun: true }));
  await confirm(ui, preview, { from }, undo.question(choices.filter(({ value }) => value >= from).length));
}

/** To just before a row of the trace. */
export async function rewindTo(ui: Ui, row: Row): Promise<void> {
  const { conversation, conversationView, language } = ui;
  const from = rewindPoint(row, conversationView.trace.rows);
  if (from === undefined) return ui.flash(undo.noStepHere);
  const preview = await ui.during(screen.working, () => conversation.undo({ from, dryRun: true }));
  const { name, target } = summarize(row, language, row.at);
  await confirm(ui, preview, { from }, undo.toStep(oneLine(`${name} ${target}`, 30)));
}

async function confirm(ui: Ui, preview: UndoReport, options: UndoOptions, question: Phrase): Promise<void> {
  const { language } = ui;
  const choice = (value: Answer, key: string): Choice<Answer> => ({
    label: undo.choices[value][language],
    value,
    key,
    note: key,
  });
  const choices = [
    choice("both", "b"),
    choice("files", "f"),
    choice("conversation", "c"),
    ...(preview.diff ? [choice("diff", "d")] : []),
  ];
  const answer = await ui.pick({
    title: `${question[language]} ${undo.redoPutsBack[language]}`,
    text: [`› ${oneLine(preview.message)}`, ...undoDetails(preview, language, MOST_NAMED.preview)].join("\n"),
    choices,
    selected: choices.findIndex(({ value }) => value === (options.only ?? "both")),
  });
  if (answer === "diff") {
    await pageChanges(ui, preview);
    return confirm(ui, preview, options, question);
  }
  if (answer) await carryOut(ui, { ...options, only: answer === "both" ? undefined : answer });
}

async function carryOut(ui: Ui, options: UndoOptions): Promise<void> {
  const report = await ui.during(screen.working, () => ui.conversation.undo(options));
  show(ui, report);
  if (options.only !== "files" && !report.midTurn) ui.draft.giveBack([report.message]);
}

const show = (ui: Ui, report: UndoReport): void =>
  ui.say(undoLines(report, ui.language, MOST_NAMED.result).join("\n"), isComplete(report) ? "plain" : "warning");

function pageChanges(ui: Ui, { files, diff = "" }: UndoReport): Promise<unknown> {
  const { language } = ui;
  const names = files.map(({ change, path }) => `${CHANGES[change]} ${path}`).join("\n");
  return ui.page(undo.wouldChange[language], [
    { title: trace.filesChanged(files.length)[language], text: names, isDiff: false },
    { title: "", text: diff, isDiff: true },
  ]);
}
