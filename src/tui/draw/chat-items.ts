import type { Event, EventOf, Result } from "../../core/events.ts";
import { explainEnding } from "../../i18n/failures.ts";
import { formatTokens, joined, oneLine } from "../../i18n/format.ts";
import type { Language, Phrase } from "../../i18n/phrase.ts";
import { screen } from "../../i18n/screen.ts";
import { STATUSES, trace } from "../../i18n/trace.ts";
import type { CallItem } from "../../views/chat.ts";
import { diffSize, readDiff } from "../../views/diff.ts";
import { warningIn } from "../../views/warnings.ts";
import type { Item, Tone } from "../conversation-view.ts";
import { clean, cut, hang, wrap } from "../text/lines.ts";
import { drawMarkdown } from "../text/markdown.ts";
import { bold, cyan, dim, green, italic, type Paint, plain, red, yellow } from "../text/style.ts";
import { drawDiffLine } from "./diff.ts";

export interface Look {
  columns: number;
  language: Language;
  unfolded: boolean;
  keyOrigin?: Phrase;
}

const FOLDED = { diff: 14, command: 5, output: 5, ownOutput: 15, message: 12, reasoning: 3 };
const TONES: Record<Tone, Paint> = { info: dim, plain, ok: green, warning: yellow, failed: red };

/** `tail` is the newest output of a command that is running. */
export function drawItem(item: Item, look: Look, tail = ""): string[] {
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
      const cutOff = item.cut === "length" ? notice(trace.cutOff[language], yellow) : [];
      return [...drawReply(item.reasoning ?? "", drawMarkdown(item.text, columns), look, false), ...cutOff];
    }
    case "call":
      return [...drawCall(item, look, tail), ...(item.result ? warning(item.result) : [])];
    case "command":
      return drawCommand(item.line, item.result, tail, look, FOLDED.ownOutput);
    case "note":
    case "notice":
      return warning(item);
    case "compaction":
      return [
        ...warning(item),
        ...notice(screen.compacted(formatTokens(item.before), formatTokens(item.after))[language], dim),
        ...(look.unfolded ? notice(item.summary ?? "", dim) : []),
      ];
    case "ended":
      return notice(explainEnding(item, look.keyOrigin)?.[language] ?? "", item.reason === "error" ? red : yellow);
    case "said":
      return notice(item.text, TONES[item.tone]).slice(item.tight ? 1 : 0);
    case "welcome":
      // Not Markdown, whose first use would delay the first screen.
      return notice(screen.welcome[language], (text) =>
        text.replace("Reins", bold("$&")).replace(/\/\w+/g, cyan("$&")),
      );
  }
}

/** While it streams, reasoning shows its last lines. Afterwards it folds to one. */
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
    return [cut(paint(`${screen.thought[language]} ${oneLine(thought)}`), columns)];
  };
  return [...(thought ? ["", ...shown()] : []), ...(answer.length > 0 ? [""] : [])].concat(answer);
}

function drawUser({ text, attachments = [] }: EventOf<"user">, look: Look): string[] {
  const [lines, note] = fold(clean(text).split("\n"), FOLDED.message, look, "start");
  const attached = attachments.map(({ name }) => cut(dim(`  + ${clean(oneLine(name))}`), look.columns));
  return ["", ...hang(cyan(bold("› ")), bold(lines.join("\n")), look.columns), ...note, ...attached];
}

function drawCall({ call, target, result, running }: CallItem, look: Look, tail: string): string[] {
  const { columns, language } = look;
  if (!result && !running) return [];
  if (call.name === "run_command") return drawCommand(target, result, tail, look, FOLDED.output);
  if (result?.diff) {
    const all = readDiff(result.diff).slice(1);
    const [lines, note] = fold(all, FOLDED.diff, look, "start");
    return [
      "",
      cut(`${yellow("✎")} ${bold(clean(target))}  ${dim(diffSize(result.diff))}`, columns),
      ...lines.flatMap((_, i) => drawDiffLine(all, i, columns)),
      ...note,
    ];
  }
  const setback = result && result.status !== "ok" && STATUSES[result.status][language];
  if (call.name === "update_plan" && !setback) return [];
  const line = cut(dim(clean(`  ${joined([`${call.name} ${target}`.trim(), setback])}`)), columns);
  return look.unfolded && result ? [line, ...hang("    ", dim(clean(result.text)), columns)] : [line];
}

function drawCommand(
  line: string,
  result: Pick<Result, "status" | "text" | "exitCode"> | undefined,
  tail: string,
  look: Look,
  most: number,
): string[] {
  const { columns, language, unfolded } = look;
  const said =
    result?.status === "denied"
      ? ""
      : (result?.text
          .replace(/^(failed: )?exit code \d+\n?|^cancelled: .*\n?|^failed: /, "")
          .replace(/\n?\[(The|A) sandbox.*\]$/, "") ?? tail);
  const [lines, note] = fold(said.trim() ? clean(said).trimEnd().split("\n") : [], most, look, "end");
  const typed = clean(line).trimEnd();
  const [script, unseen] = fold(wrap(typed, columns - 2), FOLDED.command, look, "start");
  const outcome =
    result && result.status !== "ok"
      ? (result.exitCode ? trace.exit(result.exitCode) : STATUSES[result.status])[language]
      : "";
  return [
    "",
    ...hang(
      cyan("$ "),
      `${script.join("\n")}${unseen.length > 0 ? dim(" …") : ""}${outcome && `  ${(result?.status === "failed" ? red : yellow)(outcome)}`}`,
      columns,
    ),
    ...(result ? note : []),
    ...lines.flatMap((each) =>
      unfolded ? hang("  ", dim(each), columns) : cut(dim(`  ${each.slice(0, columns * 2)}`), columns),
    ),
  ];
}

/** The lines that stay in view, and a note on the rest. */
function fold<Line>(
  lines: Line[],
  most: number,
  { unfolded, language }: Look,
  keep: "start" | "end",
): [Line[], string[]] {
  if (unfolded || lines.length <= most + 1) return [lines, []];
  return [
    keep === "start" ? lines.slice(0, most) : lines.slice(-most),
    [dim(`  ${screen.folded(lines.length - most)[language]}`)],
  ];
}
