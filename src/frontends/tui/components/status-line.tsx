import { basename } from "node:path";
import type { ReactNode } from "react";
import type { Mode } from "../../../core/events/decision.ts";
import { readBranchName } from "../../../features/changes/branch.ts";
import { listLimits } from "../../../features/limits/status.ts";
import { texts as limitTexts } from "../../../features/limits/texts.ts";
import { formatTokens, joined, oneLine } from "../../../util/format.ts";
import { withTilde } from "../../../util/paths.ts";
import type { Language } from "../../../util/phrase.ts";
import type { ConversationView } from "../state/conversation-view.ts";
import { clean } from "../text/lines.ts";
import { blue, bold, cyan, dim, green, inverse, magenta, type Paint, red, yellow } from "../text/style.ts";
import width from "../text/width.ts";
import { texts } from "../texts.ts";
import { Bar } from "./bar.tsx";

const MODE_PAINTS: Record<Mode, Paint> = { plan: magenta, review: blue, ask: green, auto: yellow, full: red };
const MAX_BRANCH_LENGTH = 30;

interface Props {
  view: ConversationView;
  /** How many commands run in the background. */
  jobs: number;
  columns: number;
  language: Language;
}

/** On a narrow terminal, the least important parts are dropped first. The mode and the jobs always stay. */
export function StatusLine({ view, jobs, columns, language }: Props): ReactNode {
  const { mode, sandboxChosen } = view.conversation;
  const label = sandboxChosen ? `${mode} + ${texts.sandboxBadge[language]}` : mode;
  const running = jobs > 0 ? `${cyan(`● ${texts.jobs(jobs)[language]}`)} ` : "";
  const badges = `${inverse(MODE_PAINTS[mode](bold(` ${label} `)))} ${running}${drawLimits(view, columns, language)}`;
  const forms = formsOf(view, language);
  const [left = "", right = ""] =
    forms.find((form) => width(badges + form.join("  ")) <= columns) ?? forms.at(-1) ?? [];
  return <Bar left={badges + clean(oneLine(left))} right={right && dim(right)} columns={columns} />;
}

/** Draws the active limits in at most half of the status line. If they need more room, only their number is shown. */
function drawLimits({ conversation }: ConversationView, columns: number, language: Language): string {
  const limits = listLimits(conversation.agent, language);
  if (limits.length === 0) return "";
  const whole = clean(oneLine(joined(limits)));
  return `${magenta(width(whole) <= columns / 2 ? whole : limitTexts.count(limits.length)[language])}  `;
}

/** The possible versions of the status line, longest first. */
function formsOf({ conversation, settings, spending }: ConversationView, language: Language): string[][] {
  const { history, model: info } = conversation;
  const effort = info?.connection.endpoint.reasoningEffort;
  const model = (info?.name || texts.noModel[language]) + (effort ? ` (${effort})` : "");
  const hosted = info ? `${model} @ ${info.host}` : model;
  const used =
    info && history.tokens > 0 && texts.context(Math.round((100 * history.tokens) / info.window.size))[language];
  const { input, output, cached, money } = spending;
  const share = cached === undefined ? undefined : Math.round((100 * cached) / Math.max(input, 1));
  const tokens = input > 0 && texts.tokens(formatTokens(input), formatTokens(output), share)[language];
  const briefly = input > 0 && `${formatTokens(input)} → ${formatTokens(output)}`;
  const branch = oneLine(readBranchName(conversation.agent.checkout), MAX_BRANCH_LENGTH);
  const onBranch = (folder: string): string => (branch ? `${folder} (${branch})` : folder);
  // In a copy, its name says where changes go, so it outlasts the address and the branch.
  const copy = settings.copy ? `${oneLine(settings.copy.name, MAX_BRANCH_LENGTH)} · ` : "";
  const short = copy + (branch && `(${branch}) `);
  const folder = settings.copy ? settings.copy.name : basename(settings.workspace);
  return [
    [joined([onBranch(withTilde(settings.workspace)), hosted]), joined([used, tokens, money])],
    [joined([onBranch(folder), hosted]), joined([used, tokens, money])],
    [short + hosted, joined([used, tokens, money])],
    [short + hosted, joined([used, briefly, share !== undefined && texts.cached(share)[language], money])],
    [short + hosted, joined([used, briefly, money])],
    [short + model, joined([used, briefly, money])],
    [short + model, joined([used, money])],
    [copy + model, joined([used, briefly, money])],
    [copy + model, used || ""],
  ];
}
