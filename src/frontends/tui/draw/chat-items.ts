import type { Event, EventOf } from "../../../core/events.ts";
import { texts as contextTexts } from "../../../features/context/texts.ts";
import type { Tone } from "../../../session/commands/prompter.ts";
import { formatTokens, oneLine } from "../../../util/format.ts";
import { clip } from "../../../util/text.ts";
import { argumentsOf, showKeys } from "../../../views/calls.ts";
import type { CallItem, HookItem } from "../../../views/chat.ts";
import { explainEnding } from "../../../views/texts/failures.ts";
import { hooksTexts } from "../../../views/texts/hooks.ts";
import { explainRemark } from "../../../views/texts/review.ts";
import { STATUSES, traceTexts } from "../../../views/texts/trace.ts";
import { warningIn } from "../../../views/warnings.ts";
import { type Item, plainTextOf } from "../state/conversation-view.ts";
import { clean, cut, fit, hang, wrap } from "../text/lines.ts";
import { drawMarkdown } from "../text/markdown.ts";
import { blue, bold, cyan, dim, green, inverse, italic, type Paint, plain, red, yellow } from "../text/style.ts";
import width from "../text/width.ts";
import { texts } from "../texts.ts";
import { drawCommandChanges, drawEdit } from "./changes.ts";
import { drawCommand } from "./command.ts";
import { fold, type Look } from "./look.ts";
import { drawReceipt } from "./receipt.ts";
import { drawSubagent } from "./subagent.ts";

const FOLDED = { output: 5, ownOutput: 15, message: 12, reasoning: 3 };
const TONES: Record<Tone, Paint> = { info: dim, progress: dim, plain, ok: green, warning: yellow, failed: red };

/** `tail` is the newest output of a command that is running. Whatever cannot be drawn is shown as plain text. */
export function drawItem(item: Item, look: Look, tail = ""): string[] {
  try {
    return drawStyled(item, look, tail);
  } catch {
    return ["", ...wrap(clean(plainTextOf(item)), look.columns)];
  }
}

function drawStyled(item: Item, look: Look, tail: string): string[] {
  const { columns, language } = look;
  const notice = (text: string, paint: Paint): string[] => ["", ...wrap(paint(clean(text)), columns)];
  const warning = (event: Event): string[] => {
    const phrase = warningIn(event);
    return phrase ? notice(phrase[language], yellow) : [];
  };
  switch (item.type) {
    case "user":
      return drawUser(item, look);
    case "reply": {
      const cutOff = item.cut === "length" ? notice(traceTexts.cutOff[language], yellow) : [];
      return [...drawReply(item.reasoning ?? "", drawMarkdown(item.text, columns), look, false), ...cutOff];
    }
    case "call":
      return [
        ...drawCall(item, look, tail),
        ...(item.changes ?? []).flatMap((changes) => drawCommandChanges(changes, look)),
        ...(item.result ? warning(item.result) : []),
      ];
    case "review":
      return notice(explainRemark(item)[language], cyan);
    case "receipt":
      return drawReceipt(item, look);
    case "hook":
      return drawHook(item, look);
    case "subagent":
      return drawSubagent(item, look, (step, inner) => drawItem(step, inner, tail));
    case "command":
      return drawCommand(item.line, item.result, item.tail ?? "", look, FOLDED.ownOutput);
    case "note":
    case "notice":
      return warning(item);
    case "compaction":
      return [
        ...warning(item),
        ...notice(contextTexts.compacted(formatTokens(item.before), formatTokens(item.after))[language], dim),
        ...(look.unfolded ? notice(item.summary ?? "", dim) : []),
      ];
    case "ended":
      return notice(explainEnding(item, look.keyOrigin)?.[language] ?? "", item.reason === "error" ? red : yellow);
    case "sideAnswer":
      return [...notice(`/btw ${item.question}`, cyan), ...drawMarkdown(item.answer, columns)];
    case "said":
      return notice(item.text, TONES[item.tone]).slice(item.tight ? 1 : 0);
    case "welcome":
      // The welcome text avoids the Markdown renderer, because loading it would delay the first screen.
      return notice(texts.welcome[language], (text) => text.replace("Reins", bold("$&")).replace(/\/\w+/g, cyan("$&")));
  }
}

/** Draws a reply. While reasoning streams, its last lines are shown. Afterwards it collapses to one line. */
export function drawReply(
  reasoning: string,
  answer: string[],
  { columns, language, unfolded }: Look,
  streaming: boolean,
): string[] {
  const thought = reasoning.trim();
  const paint: Paint = (text) => dim(italic(clean(text)));
  const shown = (): string[] => {
    if (unfolded) return wrap(paint(thought), columns);
    if (streaming && answer.length === 0)
      return wrap(paint(thought.slice(-2000).replace(/\n+/g, "\n")), columns).slice(-FOLDED.reasoning);
    return [cut(paint(`${texts.thought[language]} ${oneLine(thought)}`), columns)];
  };
  const lines = thought ? ["", ...shown()] : [];
  if (answer.length > 0) lines.push("");
  return lines.concat(answer);
}

function drawUser({ text, attachments = [] }: EventOf<"user">, look: Look): string[] {
  const { columns, unfolded } = look;
  const [lines, note] = fold(text.split("\n"), FOLDED.message, look);
  const shown = lines.map((line) => (unfolded ? line : clip(line, FOLDED.message * columns)));
  const attached = attachments.map(({ name }) => cut(dim(`  + ${clean(oneLine(name))}`), columns));
  const rows = hang("› ", clean(shown.join("\n")), columns - 1);
  const widest = rows.reduce((most, row) => Math.max(most, width(row)), 0);
  // A highlighted background in the terminal's own cyan has enough contrast in light and dark themes alike.
  return ["", ...rows.map((row) => inverse(cyan(bold(fit(row, widest + 1))))), ...note, ...attached];
}

/** A hook that passed, changed nothing and printed nothing appears only in the trace. */
function drawHook({ event, result, changes }: HookItem, look: Look): string[] {
  const { columns, language } = look;
  const paths = changes?.files.flatMap(({ path, tool }) => (tool ? [] : path)) ?? [];
  const label = `${hooksTexts.hook[language]}: ${oneLine(paths.join(", "))}`;
  const edit = paths.length > 0 ? drawEdit(label, changes?.diff ?? "", look) : [];
  if (!result || (result.status === "ok" && !result.text)) return edit;
  const status = result.status === "objected" ? "failed" : result.status;
  const sign = dim(`${hooksTexts.hook[language]} `);
  const notes = [result.problem && hooksTexts.broke(result.problem), result.withheld !== undefined && texts.withheld];
  return [
    ...drawCommand(event.command, { ...result, status }, "", look, FOLDED.output, sign),
    ...notes.flatMap((note) => (note ? wrap(yellow(clean(note[language])), columns) : [])),
    ...edit,
  ];
}

function drawCall({ call, target, result, running, comment }: CallItem, look: Look, tail: string): string[] {
  const { columns, language } = look;
  if (!result && !running) return [];
  const reason = comment ? hang(cyan(bold("› ")), bold(clean(comment)), columns) : [];
  if (call.name === "run_command") return [...drawCommand(target, result, tail, look, FOLDED.output), ...reason];
  const { question, text: keys } = argumentsOf(call);
  if (call.name === "job" && typeof keys === "string")
    return [...drawCommand(showKeys(keys), result, tail, look, FOLDED.output, cyan("← ")), ...reason];
  if (call.name === "ask_user" && typeof question === "string" && result?.status !== "failed") {
    const answer =
      result?.status === "ok"
        ? result.text.replace(/^The user answered: /gm, "").replace(/^The user closed .*/m, "—")
        : "";
    const answered = answer ? hang(cyan(bold("› ")), bold(clean(answer)), columns) : [];
    return ["", ...hang(yellow("? "), clean(question), columns), ...answered];
  }
  if (result?.diff) return drawEdit(target, result.diff, look);
  const setback = result && result.status !== "ok" && STATUSES[result.status][language];
  if (call.name === "update_plan" && !setback) return [];
  const count = result?.count && traceTexts.count(result.count.n, result.count.unit)[language];
  const outcome = setback
    ? ` ${(result.status === "failed" ? red : yellow)(setback)}`
    : dim(count ? ` · ${count}` : "");
  const line = cut(`${blue(`▸ ${clean(oneLine(call.name))}`)} ${clean(target)}`, columns - width(outcome)) + outcome;
  return [line, ...(look.unfolded && result ? hang("    ", dim(clean(result.text)), columns) : []), ...reason];
}
