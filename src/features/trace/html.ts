import { formatDuration, formatTime, formatTokens, joined } from "../../util/format.ts";
import type { Language } from "../../util/phrase.ts";
import { printable } from "../../util/text.ts";
import { detailOf } from "../../views/row-detail.ts";
import { MARKS, summarize } from "../../views/row-summary.ts";
import { byTurn, type Row, type RowOf } from "../../views/rows.ts";
import type { Section } from "../../views/section.ts";
import { STATUSES, traceTexts } from "../../views/texts/trace.ts";
import type { Trace } from "../../views/trace.ts";
import { STYLE } from "./html-style.ts";
import { texts } from "./texts.ts";

/** Text that is already markup. Anything else that goes into `html` is escaped. */
class Markup {
  constructor(readonly source: string) {}
}

/** With more bars than this, their labels would overlap. */
const LABELLED_BARS = 24;

type HtmlValue = Markup | string | number | false | undefined | HtmlValue[];

function html(strings: TemplateStringsArray, ...parts: HtmlValue[]): Markup {
  const write = (part: HtmlValue): string => {
    if (Array.isArray(part)) return part.map(write).join("");
    if (part instanceof Markup) return part.source;
    return part === false || part === undefined
      ? ""
      : printable(String(part)).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
  };
  return new Markup(strings.map((string, i) => string + write(parts[i])).join(""));
}

const isCharted = (row: Row): row is RowOf<"model"> =>
  row.kind === "model" && !row.request.summary && !row.failure && !row.within;

/** Renders the trace as one HTML page, with no script and no external resource. */
export function toHtml({ rows }: Trace, about: { id: string; title: string }, language: Language): string {
  const requests = rows.filter(isCharted);
  const models = new Set(requests.map(({ request }) => `${request.model} @ ${request.host}`));
  const key = (name: string, label: string): Markup => html`<span><i class="${name}"></i>${label}</span>`;
  const { page } = traceTexts;
  return html`<!doctype html>
<html lang="${language}"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${texts.title[language]} · ${about.title}</title><style>${new Markup(STYLE)}</style></head><body>
<h1>${about.title}</h1><p class="soft">${joined([`Reins ${about.id}`, formatTime(rows[0]?.at ?? 0), ...models])}</p>
${
  requests.length > 0 &&
  html`<h2>${page.context[language]}</h2>
<p class="key soft">${key("cached", page.cached[language])}${key("model", page.fresh[language])}</p>${chart(rows, language)}`
}
<h2>${page.waterfall[language]}</h2><p class="soft">${page.hint[language]}</p>
<p class="key soft">${key("model", traceTexts.model[language])}${key("call", page.tools[language])}${key("approval", page.you[language])}${key("retry", traceTexts.retry[language])}${key("broken", STATUSES.failed[language])}</p>
${byTurn(rows).map((group) => waterfall(group, language))}
</body></html>
`.source;
}

const percent = (part: number, whole: number): string => `${((part / whole) * 100).toFixed(2)}%`;

/** Draws the chart. Each bar is labelled with its turn and its step. */
function chart(rows: Row[], language: Language): Markup {
  const names = new Map<RowOf<"model">, string>();
  let turn = 0;
  for (const row of rows) {
    if (row.kind === "turn") turn = row.number;
    if (isCharted(row)) names.set(row, `${turn}.${row.step}`);
  }
  const requests = [...names.keys()];
  const sizeOf = ({ usage, request }: RowOf<"model">): number => usage?.input ?? request.tokens;
  const top = requests.reduce((most, row) => Math.max(most, sizeOf(row)), 1);
  const labelled = requests.length <= LABELLED_BARS;
  const bars = requests.map((row) => {
    const size = sizeOf(row);
    const { target, facts } = summarize(row, language, row.at);
    const labels = labelled && html`<b>${formatTokens(size)}</b><small>${names.get(row)}</small>`;
    return html`<div class="model" style="height:${percent(size, top)}" title="${names.get(row)}: ${joined([target, ...facts])}">
<i class="cached" style="height:${percent(row.usage?.cached ?? 0, size || 1)}"></i>${labels}</div>`;
  });
  return html`<figure class="${labelled && "labelled"}">${!labelled && html`<figcaption>${formatTokens(top)}</figcaption>`}${bars}</figure>`;
}

function waterfall(group: Row[], language: Language): Markup {
  const start = group[0]?.at ?? 0;
  const length = group.reduce((latest, { at, ms = 0 }) => Math.max(latest, at + ms - start), 1);
  const barOf = ({ kind, status, at, ms = 0 }: Row): Markup => {
    const tone = status === "failed" && kind !== "retry" ? "broken" : kind.replace("hook", "call");
    return html`<span class="time">${formatDuration(ms)}</span>
<span><i class="${tone}" style="margin-left:${percent(at - start, length)};width:${percent(ms, length)}"></i></span>`;
  };
  const lines = inOrderOfTime(group).map((row) => {
    const { name, target, facts } = summarize(row, language, row.at);
    const step = row.kind === "model" && !row.request.summary && row.step;
    const total = row.kind === "end" && formatDuration(row.ms ?? 0);
    const mark =
      row.kind === "turn"
        ? html`<span></span>`
        : html`<span class="${row.status}" title="${STATUSES[row.status][language]}">${MARKS[row.status]}</span>`;
    return html`<details class="row-${row.kind}${row.within && " nested"}"><summary>${mark}<span class="step soft">${step}</span><span class="name" title="${name}">${name}</span>
<span class="what">${target || total}<span class="soft">${(target || total) && facts.length > 0 && " · "}${joined(facts)}</span></span>
${tookTime(row) && barOf(row)}</summary>
${detailOf(row, language).map(section)}</details>`;
  });
  return html`<section>${lines}</section>`;
}

const tookTime = ({ kind, status }: Row): boolean =>
  kind === "call" ? status !== "denied" : ["model", "hook", "approval", "retry"].includes(kind);

/** The trace lists an approval after its call, but the waterfall chart needs chronological order. */
const inOrderOfTime = (rows: Row[]): Row[] =>
  rows.map((row, i) => {
    const before = rows[i - 1];
    const after = rows[i + 1];
    if (after?.kind === "approval") return after;
    return row.kind === "approval" && before ? before : row;
  });

function section({ title, text, isDiff }: Section): Markup {
  const tones: Record<string, string> = { "+": "ok", "-": "failed", "@": "soft" };
  const toned = (line: string): Markup => html`<span class="${tones[line[0] ?? ""]}">${line}</span>`;
  // A browser drops the first newline in a `pre`, so add one to preserve a leading newline in the text.
  return html`<h3>${title}</h3><pre>\n${isDiff ? text.split(/(?<=\n)/).map(toned) : text}</pre>`;
}
