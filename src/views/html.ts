import { printable } from "../core/text.ts";
import type { Language } from "../words/phrase.ts";
import { trace as words } from "../words/trace.ts";
import { formatDuration, formatTime, formatTokens, joined } from "./format.ts";
import { STYLE } from "./html-style.ts";
import { detailOf, type Section } from "./row-detail.ts";
import { MARKS, summarize } from "./row-summary.ts";
import { byTurn, type Row, type RowOf } from "./rows.ts";
import type { Trace } from "./trace.ts";

/** Text that is already markup. Anything else that goes into `html` is escaped. */
class Markup {
  constructor(readonly source: string) {}
}

type Part = Markup | string | number | false | undefined | Part[];

function html(strings: TemplateStringsArray, ...parts: Part[]): Markup {
  const write = (part: Part): string => {
    if (Array.isArray(part)) return part.map(write).join("");
    if (part instanceof Markup) return part.source;
    return part === false || part === undefined
      ? ""
      : printable(String(part)).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
  };
  return new Markup(strings.map((string, i) => string + write(parts[i])).join(""));
}

/** One page with no script and no outside resource. */
export function toHtml({ rows }: Trace, about: { id: string; title: string }, language: Language): string {
  const requests = rows
    .filter((row) => row.kind === "model")
    .filter(({ request, failure }) => !request.summary && !failure);
  const models = new Set(requests.map(({ request }) => `${request.model} @ ${request.host}`));
  const key = (name: string, label: string): Markup => html`<span><i class="${name}"></i>${label}</span>`;
  const { page } = words;
  return html`<!doctype html>
<html lang="${language}"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${words.title[language]} · ${about.title}</title><style>${new Markup(STYLE)}</style></head><body>
<h1>${about.title}</h1><p class="soft">${joined([`Reins ${about.id}`, formatTime(rows[0]?.at ?? 0), ...models])}</p>
<h2>${page.context[language]}</h2>
<p class="key soft">${key("cached", page.cached[language])}${key("model", page.fresh[language])}</p>${chart(requests)}
<h2>${page.waterfall[language]}</h2>
<p class="key soft">${key("model", words.model[language])}${key("call", page.tools[language])}${key("approval", page.you[language])}${key("retry", words.retry[language])}${page.hint[language]}</p>
${byTurn(rows).map((group) => waterfall(group, language))}
</body></html>
`.source;
}

function chart(requests: RowOf<"model">[]): Markup {
  const sizeOf = ({ usage, request }: RowOf<"model">): number => usage?.input ?? request.tokens;
  const top = requests.reduce((most, row) => Math.max(most, sizeOf(row)), 1);
  const bars = requests.map((row, i) => {
    const bar = (name: string, tokens: number): Markup =>
      html`<rect class="${name}" x="${i + 0.1}" y="${top - tokens}" width="0.8" height="${tokens}"/>`;
    return html`<g><title>${i + 1}: ${formatTokens(sizeOf(row))}</title>${bar("model", sizeOf(row))}${bar("cached", row.usage?.cached ?? 0)}</g>`;
  });
  const axis = html`<div class="axis soft"><span>${formatTokens(top)}</span><span>0</span></div>`;
  return html`<figure>${axis}<svg viewBox="0 0 ${Math.max(requests.length, 24)} ${top}" preserveAspectRatio="none" role="img">${bars}</svg></figure>`;
}

function waterfall(group: Row[], language: Language): Markup {
  const start = group[0]?.at ?? 0;
  const length = group.reduce((latest, { at, ms = 0 }) => Math.max(latest, at + ms - start), 1);
  const percent = (ms: number): string => `${((ms / length) * 100).toFixed(2)}%`;
  const lines = group.map((row) => {
    const { name, target, facts } = summarize(row, language, row.at);
    const timed = row.kind !== "turn" && row.kind !== "compaction" && row.kind !== "undo";
    const bar =
      timed &&
      row.kind !== "end" &&
      html`<i class="${row.kind}" style="margin-left:${percent(row.at - start)};width:${percent(row.ms ?? 0)}"></i>`;
    return html`<details class="row-${row.kind}"><summary><span class="${row.status}">${row.kind === "turn" ? "›" : MARKS[row.status]}</span>
<span class="name">${row.kind === "model" && !row.request.summary && `${row.step} `}${name}</span>
<span class="what">${target} <span class="soft">${joined(facts)}</span></span>
<span class="time">${timed && formatDuration(row.ms ?? 0)}</span><span>${bar}</span></summary>
${detailOf(row, language).map(section)}</details>`;
  });
  return html`<section>${lines}</section>`;
}

function section({ title, text, isDiff }: Section): Markup {
  const tones: Record<string, string> = { "+": "ok", "-": "failed", "@": "soft" };
  const body = isDiff
    ? text.split("\n").map((line) => html`<span class="${tones[line[0] ?? ""]}">${line}</span>\n`)
    : text;
  return html`<h3>${title}</h3><pre>${body}</pre>`;
}
