import type { Event, EventOf } from "../../core/events.ts";
import { formatTime, joined, oneLine } from "../../util/format.ts";
import type { Language, Phrase } from "../../util/phrase.ts";
import { clip } from "../../util/text.ts";
import { summarize } from "../../views/row-summary.ts";
import { isCauseOf, type Row } from "../../views/rows.ts";
import { Trace } from "../../views/trace.ts";
import { texts } from "./texts.ts";

/** Where a line came from. */
export interface Origin {
  text: string;
  verdict: keyof typeof texts.verdicts;
  /** The step that wrote the line. If the snapshots are gone, the last step that changed the file. */
  step?: { id: string; title: string; events: Event[]; changes: EventOf<"changes"> };
}

const MAX_QUOTE_LENGTH = 1500;

export function explainOrigin({ text, verdict, step }: Origin, language: Language): string {
  const heading = [oneLine(text), "", texts.verdicts[verdict][language]];
  if (!step) return heading.join("\n");
  const { id, title, events, changes } = step;
  const { rows } = Trace.of(events);
  const index = rows.findLastIndex((row) => isCauseOf(row, changes));
  const cause = rows[index];
  const earlier = rows.slice(0, index + 1);
  const turnAt = earlier.findLastIndex((row) => row.kind === "turn" && !row.message.steering);
  const turnRows = earlier.slice(Math.max(0, turnAt)).filter((row) => row.kind === "turn");
  const messages = turnRows.map((row) => row.message.text).filter(Boolean);
  const model = earlier.filter((row) => row.kind === "model").findLast(({ within }) => within === cause?.within);
  const parent = cause?.within && rows.find(({ subagent }) => subagent === cause.within);
  const { name = "", target = "" } = cause ? summarize(cause, language, cause.at) : {};
  const fields: [Phrase, string | undefined][] = [
    [texts.request, messages.join("\n")],
    [texts.subagent, parent && summarize(parent, language, parent.at).target],
    [texts.step, joined([model && String(model.step), `${name} ${target}`.trim(), model?.request.model])],
    [texts.said, model?.reply?.text],
    [texts.thought, model?.reply?.reasoning],
    [texts.answer, answerAfter(rows.slice(index + 1))],
    [
      texts.conversation,
      joined([
        id,
        formatTime(changes.at),
        messages.some((each) => oneLine(each).startsWith(title.replace(/…$/, ""))) ? "" : title,
      ]),
    ],
  ];
  const shown = fields.flatMap(([label, value]) =>
    value?.trim() ? `${label[language]}${clip(value.trim(), MAX_QUOTE_LENGTH).replace(/\n+/g, "\n    ")}` : [],
  );
  return [...heading, ...shown].join("\n");
}

/** What the model said at the end of the turn. */
function answerAfter(rows: Row[]): string | undefined {
  const end = rows.findIndex(({ kind }) => kind === "end");
  const steps = rows.slice(0, Math.max(0, end)).filter((row) => row.kind === "model");
  return steps.findLast(({ within }) => !within)?.reply?.text;
}
