import { basename } from "node:path";
import { memo, type ReactNode } from "react";
import type { Mode } from "../../../core/events/decision.ts";
import { readBranchName } from "../../../features/changes/branch.ts";
import { listLimits } from "../../../features/limits/status.ts";
import { texts as limitTexts } from "../../../features/limits/texts.ts";
import type { Spending } from "../../../session/spending.ts";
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

export function StatusLine({ view, jobs, columns, language }: Props): ReactNode {
  const { conversation, settings, spending } = view;
  const { history, model: info } = conversation;
  const limits = listLimits(conversation.agent, language);
  return (
    <Status
      mode={conversation.mode}
      isSandboxed={conversation.sandboxChosen}
      jobs={jobs}
      limits={joined(limits)}
      limitCount={limits.length}
      workspace={settings.workspace}
      copy={settings.copy?.name}
      branch={readBranchName(conversation.agent.checkout)}
      model={info?.name}
      effort={info?.connection.endpoint.reasoningEffort}
      host={info?.host}
      usedPercent={info && history.tokens > 0 ? Math.round((100 * history.tokens) / info.window.size) : undefined}
      input={spending.input}
      output={spending.output}
      cached={spending.cached}
      money={spending.money}
      columns={columns}
      language={language}
    />
  );
}

/** All are plain values, so that React can tell that nothing has changed, as in most frames. */
interface Facts extends Omit<Props, "view">, Pick<Spending, "input" | "output" | "cached" | "money"> {
  mode: Mode;
  isSandboxed: boolean;
  limits: string;
  limitCount: number;
  workspace: string;
  copy?: string;
  branch: string;
  model?: string;
  effort?: string;
  host?: string;
  usedPercent?: number;
}

/** On a narrow terminal, the least important parts are dropped first. The mode and the jobs always stay. */
const Status = memo(function Status(facts: Facts): ReactNode {
  const { mode, isSandboxed, jobs, columns, language } = facts;
  const label = isSandboxed ? `${mode} + ${texts.sandboxBadge[language]}` : mode;
  const running = jobs > 0 ? `${cyan(`● ${texts.jobs(jobs)[language]}`)} ` : "";
  const badges = `${inverse(MODE_PAINTS[mode](bold(` ${label} `)))} ${running}${drawLimits(facts)}`;
  const forms = listForms(facts);
  const [left = "", right = ""] =
    forms.find((form) => width(badges + form.join("  ")) <= columns) ?? forms.at(-1) ?? [];
  return <Bar left={badges + clean(oneLine(left))} right={right && dim(right)} columns={columns} />;
});

/** Draws the active limits in at most half of the status line. If they need more room, only their number is shown. */
function drawLimits({ limits, limitCount, columns, language }: Facts): string {
  if (limitCount === 0) return "";
  const whole = clean(oneLine(limits));
  return `${magenta(width(whole) <= columns / 2 ? whole : limitTexts.count(limitCount)[language])}  `;
}

/** The possible versions of the status line, longest first. */
function listForms(facts: Facts): string[][] {
  const { workspace, effort, host, usedPercent, input, output, cached, money, language } = facts;
  const model = (facts.model || texts.noModel[language]) + (effort ? ` (${effort})` : "");
  const hosted = host === undefined ? model : `${model} @ ${host}`;
  const used = usedPercent !== undefined && texts.context(usedPercent)[language];
  const share = cached === undefined ? undefined : Math.round((100 * cached) / Math.max(input, 1));
  const tokens = input > 0 && texts.tokens(formatTokens(input), formatTokens(output), share)[language];
  const briefly = input > 0 && `${formatTokens(input)} → ${formatTokens(output)}`;
  const branch = oneLine(facts.branch, MAX_BRANCH_LENGTH);
  const onBranch = (folder: string): string => (branch ? `${folder} (${branch})` : folder);
  // In a copy, its name says where changes go, so it outlasts the address and the branch.
  const copy = facts.copy ? `${oneLine(facts.copy, MAX_BRANCH_LENGTH)} · ` : "";
  const short = copy + (branch && `(${branch}) `);
  return [
    [joined([onBranch(withTilde(workspace)), hosted]), joined([used, tokens, money])],
    [joined([onBranch(facts.copy ?? basename(workspace)), hosted]), joined([used, tokens, money])],
    [short + hosted, joined([used, tokens, money])],
    [short + hosted, joined([used, briefly, share !== undefined && texts.cached(share)[language], money])],
    [short + hosted, joined([used, briefly, money])],
    [short + model, joined([used, briefly, money])],
    [short + model, joined([used, money])],
    [copy + model, joined([used, briefly, money])],
    [copy + model, used || ""],
  ];
}
