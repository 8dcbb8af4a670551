import { shortPath } from "../../../core/paths.ts";
import { estimateTokens } from "../../../core/text.ts";
import { commands as phrases } from "../../../i18n/commands.ts";
import { formatDuration, formatTokens, joined, oneLine } from "../../../i18n/format.ts";
import type { Phrase } from "../../../i18n/phrase.ts";
import type { Section } from "../../../views/section.ts";
import type { Ui } from "../state/ui.ts";
import { glyphs } from "../text/glyphs.ts";
import { fit } from "../text/lines.ts";

const BAR_COLUMNS = 24;

const section = (title: string, text: string): Section => ({ title, text, isDiff: false });

/** What fills the window. The parts are estimates; the total rests on what the endpoint last reported. */
export async function showContext(ui: Ui): Promise<unknown> {
  const { conversation, workspace, language } = ui;
  const { entries, summary } = conversation.history;
  const { system, tools } = await conversation.setup();
  const { size, threshold } = conversation.requireModel().window;
  const sum = (role: string): number =>
    entries.reduce((all, { seq, message, tokens: n }) => all + (seq > 0 && message.role === role ? n : 0), 0);
  const parts: [Phrase, number][] = [
    [phrases.parts.system, estimateTokens(system)],
    [phrases.parts.tools, estimateTokens(JSON.stringify(tools))],
    [phrases.parts.summary, entries.find(({ seq }) => seq === 0)?.tokens ?? 0],
    [phrases.parts.user, sum("user")],
    [phrases.parts.assistant, sum("assistant")],
    [phrases.parts.results, sum("tool")],
  ];
  const tokens = entries.length > 0 ? conversation.history.tokens : parts.reduce((all, [, n]) => all + n, 0);
  const most = Math.max(1, ...parts.map(([, n]) => n));
  const rows = parts.map(
    ([name, n]) =>
      `${fit(name[language], 24)}${formatTokens(n).padStart(6)} ${glyphs().block.repeat(Math.ceil((n / most) * BAR_COLUMNS))}`,
  );
  const title = phrases.windowUse(formatTokens(tokens), formatTokens(size), formatTokens(size * threshold))[language];
  const { surveyGuidance } = await import("../../../agent/diagnostics/guidance.ts");
  const groups = await surveyGuidance(workspace.settings, workspace.folders);
  return ui.page(title, [
    section(phrases.estimated[language], rows.join("\n")),
    ...groups.map((group) => section(group.title[language], group.lines[language])),
    ...(summary ? [section(phrases.parts.summary[language], summary)] : []),
  ]);
}

export function showTools(ui: Ui): Promise<unknown> {
  const { workspace, language } = ui;
  const tools = workspace.tools.map((tool) => ({ ...tool, cost: estimateTokens(JSON.stringify(tool.spec)) }));
  const sections = tools.map(({ spec, source, cost }) => {
    const from = source?.startsWith("/")
      ? shortPath(source, workspace.settings.workspace)
      : (source ?? phrases.builtIn[language]);
    return section(joined([spec.name, from, phrases.costs(cost)[language]]), spec.description);
  });
  return ui.page(
    phrases.toolCount(tools.length, formatTokens(tools.reduce((all, { cost }) => all + cost, 0)))[language],
    sections,
  );
}

export async function showJobs(ui: Ui): Promise<void> {
  const { language } = ui;
  const { jobs } = ui.workspace;
  if (jobs.length === 0) return ui.flash(phrases.noJobs);
  const choices = jobs.map((job, i) => ({
    label: `${i + 1}  ${oneLine(job.line)}`,
    note: job.ending ?? phrases.runningFor(formatDuration(Date.now() - job.startedAt))[language],
    value: job,
  }));
  const job = await ui.pick({ title: phrases.jobs[language], choices });
  if (!job) return;
  const text = job.tail().trimEnd().split("\n").slice(-10).join("\n");
  const stop = job.ending ? [] : [{ label: phrases.stopJob[language], value: true }];
  if (
    await ui.pick({
      title: oneLine(job.line),
      text,
      choices: [{ label: phrases.back[language], value: false }, ...stop],
    })
  )
    await job.stop();
}
