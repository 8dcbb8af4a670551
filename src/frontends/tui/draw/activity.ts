import { formatDuration, formatTokens, joined, oneLine } from "../../../util/format.ts";
import type { Language, Phrase } from "../../../util/phrase.ts";
import { summarize } from "../../../views/row-summary.ts";
import type { Row } from "../../../views/rows.ts";
import { common } from "../../../views/texts/common.ts";
import { summarizeFailure } from "../../../views/texts/failures.ts";
import { STATUSES } from "../../../views/texts/trace.ts";
import type { ConversationView } from "../state/conversation-view.ts";
import { clean } from "../text/lines.ts";
import { cyan, dim, yellow } from "../text/style.ts";
import { texts } from "../texts.ts";

const SLOW_START_MS = 5000;
const VERY_SLOW_START_MS = 60_000;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";

/** Draws what Reins is waiting for, if anything. */
export function drawActivity(
  { trace, live, activity }: ConversationView,
  language: Language,
  now: number,
): string | undefined {
  if (!activity) return undefined;
  const open = trace.allOpen;
  const row = open.find(({ status }) => status === "waiting") ?? open.find(({ status }) => status === "running");
  const spinner = cyan(SPINNER[Math.floor(now / 100) % SPINNER.length] ?? "");
  const isAsking = row?.kind === "call" && row.call.name === "ask_user";
  if (row?.status === "waiting" || isAsking) return yellow(`? ${STATUSES.waiting[language]}`);
  if (row?.kind === "retry") {
    const { name, target } = summarize(row, language, now);
    return `${spinner} ${yellow(joined([`${name} ${target}`, clean(summarizeFailure(row.event.failure)[language])]))}`;
  }
  const working = new Set(open.flatMap(({ within }) => within ?? [])).size;
  const stage = working > 0 ? texts.subagentCount(working) : stageOf(row, live, now);
  const isNamed = !stage && (row?.kind === "call" || row?.kind === "hook");
  const label = isNamed ? summarize(row, language, now).name : (stage ?? activity.label)[language];
  return `${spinner} ${label} ${dim(formatDuration(Math.max(now - activity.since, 1000)).replace(/\.\d/, ""))}`;
}

/** Describes the progress of the current request, if there is one. */
function stageOf(row: Row | undefined, live: ConversationView["live"], now: number): Phrase | undefined {
  if (row?.kind !== "model") return undefined;
  const tokens = formatTokens(row.request.tokens);
  if (row.request.summary) return common.summarizing(tokens);
  const call = live.calls.at(-1);
  if (call) return texts.writingCall(clean(oneLine(call.name, 64)), formatTokens(call.size));
  if (live.text) return common.answering;
  if (live.reasoning) return texts.thinking;
  if (now - row.at > VERY_SLOW_START_MS) return common.silent(tokens);
  return now - row.at > SLOW_START_MS ? texts.reading(tokens) : undefined;
}
