import { oneLine } from "../../../util/format.ts";
import type { ChatItem, SubagentItem } from "../../../views/chat.ts";
import { ENDINGS } from "../../../views/texts/trace.ts";
import { glyphs } from "../text/glyphs.ts";
import { clean, cut, wrap } from "../text/lines.ts";
import { bold, dim, green, magenta, red, yellow } from "../text/style.ts";
import width from "../text/width.ts";
import { texts } from "../texts.ts";
import { fold, type Look } from "./look.ts";

/**
 * How much a collapsed subagent shows. The numbers are small, so that three running subagents fit on a small screen.
 */
const FOLDED = { reads: 2, answer: 2 };
const CHANGING_TOOLS = ["run_command", "write_file", "edit_file"];
const ENDING_PAINTS = { done: green, error: red, limit: yellow, interrupted: yellow };

type DrawStep = (step: ChatItem, look: Look) => string[];

/**
 * A subagent's edits, commands and warnings are always shown. Its reads are collapsed: the newest are shown while it
 * runs, and only their count afterwards.
 */
export function drawSubagent(item: SubagentItem, look: Look, drawStep: DrawStep): string[] {
  const { agent, number, task, steps, ended, result } = item;
  const { columns, language, unfolded } = look;
  const inner = { ...look, columns: columns - 2 };
  const begun = steps.filter((step) => !isPending(step));
  const reads = begun.filter(isRead);
  const shownReads = ended ? [] : reads.slice(-FOLDED.reads);
  const shown = begun.filter((step) => unfolded || !isRead(step) || shownReads.includes(step));
  const hidden = begun.length - shown.length;
  const state = [
    ended && (ENDING_PAINTS[ended.reason] ?? red)((ENDINGS[ended.reason] ?? ENDINGS.error)[language]),
    hidden > 0 && dim((ended ? texts.foldedReads : texts.earlierReads)(hidden)[language]),
  ]
    .flatMap((part) => (part ? `  ${part}` : []))
    .join("");
  const title = `${magenta(bold(`◆ #${number} ${clean(oneLine(agent, 40))}`))} ${clean(task)}`;
  const lines = shown.flatMap((step) => drawStep(step, inner)).filter(Boolean);
  const answer = unfolded ? (result?.text ?? "") : stripModelNotes(result);
  const said = fold(answer ? wrap(dim(clean(answer)), inner.columns) : [], FOLDED.answer, look).flat();
  const awaited =
    begun.length < steps.length ? texts.subagentAwaitsApproval : lines.length === 0 && texts.subagentAwaitsModel;
  const idle = !ended && awaited ? [dim(awaited[language])] : [];
  const gutter = magenta(`${glyphs().bar} `);
  return ["", cut(title, columns - width(state)) + state, ...[...lines, ...idle, ...said].map((line) => gutter + line)];
}

/** The result without the notes for the model, because the steps and the ending already show those facts. */
function stripModelNotes(result: SubagentItem["result"]): string {
  if (!result || result.status === "cancelled") return "";
  return result.text
    .replace(/\n\[It changed .*\]$/, "")
    .slice(0, 2000)
    .replace(/\n+/g, "\n");
}

const isPending = (step: ChatItem): boolean => step.type === "call" && !step.result && !step.running;

const isRead = (step: ChatItem): boolean =>
  step.type === "call" &&
  !CHANGING_TOOLS.includes(step.call.name) &&
  !step.result?.diff &&
  step.result?.status !== "denied";
