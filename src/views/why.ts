import type { Event, EventOf } from "../core/events.ts";
import { clip } from "../core/text.ts";
import { formatTime, joined, oneLine } from "../i18n/format.ts";
import type { Language, Phrase } from "../i18n/phrase.ts";
import { why as phrases } from "../i18n/why.ts";
import { summarize } from "./row-summary.ts";
import { isCauseOf, type Row } from "./rows.ts";
import { Trace } from "./trace.ts";

/** Where a line came from. */
export interface Origin {
  text: string;
  verdict: keyof typeof phrases.verdicts;
  /** The step that wrote it, or the last one to change its file if the snapshots are gone. */
  step?: { id: string; title: string; events: Event[]; changes: EventOf<"changes"> };
}

const LONGEST_QUOTE = 1500;

export function explainOrigin({ text, verdict, step }: Origin, language: Language): string {
  const heading = [oneLine(text), "", phrases.verdicts[verdict][language]];
  if (!step) return heading.join("\n");
  const { id, title, events, changes } = step;
  const { rows } = Trace.of(events);
  const index = rows.findLastIndex((row) => isCauseOf(row, changes));
  const cause = rows[index];
  const earlier = rows.slice(0, index + 1);
  const turnAt = earlier.findLastIndex((row) => row.kind === "turn" && !row.message.steering);
  const messages = earlier.slice(Math.max(0, turnAt)).flatMap((row) => (row.kind === "turn" && row.message.text) || []);
  const model = earlier.filter((row) => row.kind === "model").findLast(({ within }) => within === cause?.within);
  const parent = cause?.within && rows.find(({ subagent }) => subagent === cause.within);
  const { name = "", target = "" } = cause ? summarize(cause, language, cause.at) : {};
  const fields: [Phrase, string | undefined][] = [
    [phrases.request, messages.join("\n")],
    [phrases.subagent, parent && summarize(parent, language, parent.at).target],
    [phrases.step, joined([model && String(model.step), `${name} ${target}`.trim(), model?.request.model])],
    [phrases.said, model?.reply?.text],
    [phrases.thought, model?.reply?.reasoning],
    [phrases.answer, answerAfter(rows.slice(index + 1))],
    [
      phrases.conversation,
      joined([
        id,
        formatTime(changes.at),
        messages.some((each) => oneLine(each).startsWith(title.replace(/…$/, ""))) ? "" : title,
      ]),
    ],
  ];
  const shown = fields.flatMap(([label, value]) =>
    value?.trim() ? `${label[language]}${clip(value.trim(), LONGEST_QUOTE).replace(/\n+/g, "\n    ")}` : [],
  );
  return [...heading, ...shown].join("\n");
}

/** What the model said at the end of the turn. */
function answerAfter(rows: Row[]): string | undefined {
  const end = rows.findIndex(({ kind }) => kind === "end");
  const steps = rows.slice(0, Math.max(0, end)).filter((row) => row.kind === "model");
  return steps.findLast(({ within }) => !within)?.reply?.text;
}
