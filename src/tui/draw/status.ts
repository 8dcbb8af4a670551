import { basename } from "node:path";
import type { Mode } from "../../core/events.ts";
import { withTilde } from "../../core/paths.ts";
import { summarizeFailure } from "../../i18n/failures.ts";
import { formatDuration, formatTokens, joined, oneLine } from "../../i18n/format.ts";
import type { Language, Phrase } from "../../i18n/phrase.ts";
import { sandbox } from "../../i18n/sandbox.ts";
import { screen } from "../../i18n/screen.ts";
import { STATUSES } from "../../i18n/trace.ts";
import { summarize } from "../../views/row-summary.ts";
import type { Row } from "../../views/rows.ts";
import type { ConversationView } from "../conversation-view.ts";
import { clean, spread } from "../text/lines.ts";
import { blue, bold, cyan, dim, green, inverse, magenta, type Paint, red, yellow } from "../text/style.ts";
import width from "../text/width.ts";

const MODE_PAINTS: Record<Mode, Paint> = { plan: magenta, review: blue, ask: green, auto: yellow, full: red };
const SLOW_START_MS = 5000;
const VERY_SLOW_START_MS = 60_000;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";

/** The status line. As the terminal narrows, the least needed part goes first; the mode never does. */
export function drawStatus(
  { conversation, settings, spending }: ConversationView,
  columns: number,
  language: Language,
): string {
  const { workspace } = settings;
  const { mode, history, model: info } = conversation;
  const model = info?.name || screen.noModel[language];
  const hosted = info ? `${model} @ ${info.host}` : model;
  const used =
    info && history.tokens > 0 && screen.context(Math.round((100 * history.tokens) / info.window.size))[language];
  const { input, output, cached, money } = spending;
  const share = cached === undefined ? undefined : Math.round((100 * cached) / Math.max(input, 1));
  const tokens = input > 0 && screen.tokens(formatTokens(input), formatTokens(output), share)[language];
  const briefly = input > 0 && `${formatTokens(input)} → ${formatTokens(output)}`;
  const forms = [
    [joined([withTilde(workspace), hosted]), joined([used, tokens, money])],
    [joined([basename(workspace), hosted]), joined([used, tokens, money])],
    [hosted, joined([used, tokens, money])],
    [hosted, joined([used, briefly, share !== undefined && screen.cached(share)[language], money])],
    [hosted, joined([used, briefly, money])],
    [model, joined([used, briefly, money])],
  ];
  const label = conversation.sandboxChosen ? `${mode} + ${sandbox.badge[language]}` : mode;
  const badge = `${inverse(MODE_PAINTS[mode](bold(` ${label} `)))} `;
  const [left = model, right = used || ""] = forms.find((form) => width(badge + form.join("  ")) <= columns) ?? [];
  return spread(badge + clean(oneLine(left)), dim(right), columns);
}

/** What is being waited for, while something is. */
export function drawActivity(
  { trace, live, activity }: ConversationView,
  language: Language,
  now: number,
): string | undefined {
  if (!activity) return undefined;
  const row =
    trace.open.find(({ status }) => status === "waiting") ?? trace.open.find(({ status }) => status === "running");
  const spinner = cyan(SPINNER[Math.floor(now / 100) % SPINNER.length] ?? "");
  if (row?.status === "waiting") return yellow(`? ${STATUSES.waiting[language]}`);
  if (row?.kind === "retry") {
    const { name, target } = summarize(row, language, now);
    return `${spinner} ${yellow(joined([`${name} ${target}`, clean(summarizeFailure(row.event.failure)[language])]))}`;
  }
  const label =
    row?.kind === "call" ? summarize(row, language, now).name : (stageOf(row, live, now) ?? activity.label)[language];
  return `${spinner} ${label} ${dim(formatDuration(Math.max(now - activity.since, 1000)).replace(/\.\d/, ""))}`;
}

/** How far a request has come, if one is under way. */
function stageOf(row: Row | undefined, live: ConversationView["live"], now: number): Phrase | undefined {
  if (row?.kind !== "model") return undefined;
  const tokens = formatTokens(row.request.tokens);
  if (row.request.summary) return screen.summarizing(tokens);
  const call = live.calls.at(-1);
  if (call) return screen.writingCall(clean(oneLine(call.name, 64)), formatTokens(call.size));
  if (live.text) return screen.answering;
  if (live.reasoning) return screen.thinking;
  if (now - row.at > VERY_SLOW_START_MS) return screen.silent(tokens);
  return now - row.at > SLOW_START_MS ? screen.reading(tokens) : undefined;
}
