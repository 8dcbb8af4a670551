import { shortPath } from "../../core/paths.ts";
import { estimateTokens } from "../../core/text.ts";
import { describeExit } from "../../tools/run-command.ts";
import type { Section } from "../../views/row-detail.ts";
import { commands as words } from "../../words/commands.ts";
import { showRules } from "../../words/consent.ts";
import { formatDuration, formatTokens, joined, oneLine } from "../../words/format.ts";
import type { Phrase } from "../../words/phrase.ts";
import { fit } from "../text/lines.ts";
import type { Ui } from "../ui.ts";

const BAR_COLUMNS = 24;

const section = (title: string, text: string): Section => ({ title, text, isDiff: false });

/** What fills the window. The parts are estimates; the total rests on what the endpoint last reported. */
export function showContext(ui: Ui): Promise<unknown> {
  const { agent, language } = ui;
  const { entries, system, tools, tokens, summary } = agent.journal.history;
  const { size, threshold } = agent.requireModels().window;
  const sum = (role: string): number =>
    entries.reduce((all, { seq, message, tokens: n }) => all + (seq > 0 && message.role === role ? n : 0), 0);
  const parts: [Phrase, number][] = [
    [words.parts.system, estimateTokens(system)],
    [words.parts.tools, estimateTokens(JSON.stringify(tools))],
    [words.parts.summary, entries.find(({ seq }) => seq === 0)?.tokens ?? 0],
    [words.parts.user, sum("user")],
    [words.parts.assistant, sum("assistant")],
    [words.parts.results, sum("tool")],
  ];
  const most = Math.max(1, ...parts.map(([, n]) => n));
  const rows = parts.map(
    ([name, n]) =>
      `${fit(name[language], 24)}${formatTokens(n).padStart(6)} ${"█".repeat(Math.ceil((n / most) * BAR_COLUMNS))}`,
  );
  const title = words.windowUse(formatTokens(tokens), formatTokens(size), formatTokens(size * threshold))[language];
  return ui.page(title, [
    section(words.estimated[language], rows.join("\n")),
    ...(summary ? [section(words.parts.summary[language], summary)] : []),
  ]);
}

export function showTools(ui: Ui): Promise<unknown> {
  const { agent, language } = ui;
  const tools = agent.workshop.toolbox
    .list()
    .map((tool) => ({ ...tool, cost: estimateTokens(JSON.stringify(tool.spec)) }));
  const sections = tools.map(({ spec, source, cost }) => {
    const from = source?.startsWith("/")
      ? shortPath(source, agent.settings.workspace)
      : (source ?? words.builtIn[language]);
    return section(joined([spec.name, from, words.costs(cost)[language]]), spec.description);
  });
  return ui.page(
    words.toolCount(tools.length, formatTokens(tools.reduce((all, { cost }) => all + cost, 0)))[language],
    sections,
  );
}

export function showServers(ui: Ui): void {
  const { servers } = ui.agent.workshop.extensions;
  const lines = servers.map(({ name, state, toolCount, problem }) =>
    joined([
      name,
      words.serverStates[state][ui.language],
      words.serverTools(toolCount)[ui.language],
      problem?.[ui.language],
    ]),
  );
  ui.say(lines.length > 0 ? lines.join("\n") : words.noServers, "plain");
}

export async function showJobs(ui: Ui): Promise<void> {
  const { agent, language } = ui;
  const { shell, secrets } = agent.workshop;
  if (shell.jobs.length === 0) return ui.flash(words.noJobs);
  const choices = shell.jobs.map((job, i) => ({
    label: `${i + 1}  ${oneLine(job.line)}`,
    note: job.exit ? describeExit(job.exit) : words.runningFor(formatDuration(Date.now() - job.startedAt))[language],
    value: job,
  }));
  const job = await ui.pick({ title: words.jobs[language], choices });
  if (!job) return;
  const text = secrets.mask(job.output.preview).trimEnd().split("\n").slice(-10).join("\n");
  const stop = job.exit ? [] : [{ label: words.stopJob[language], value: true }];
  if (
    await ui.pick({ title: oneLine(job.line), text, choices: [{ label: words.back[language], value: false }, ...stop] })
  )
    await job.stop();
}

export async function editRules(ui: Ui): Promise<void> {
  const { agent, language } = ui;
  const { permissions } = agent.workshop;
  const { allow, deny } = agent.settings;
  const fixed = [
    allow.length > 0 && words.alsoAllowed(showRules(allow)),
    deny.length > 0 && words.alsoDenied(showRules(deny)),
  ];
  const text = fixed.flatMap((phrase) => (phrase ? phrase[language] : [])).join("\n");
  if (permissions.saved.length === 0) return ui.say([words.noRules[language], text].join("\n").trim(), "plain");
  const choices = permissions.saved.map((rule) => ({ label: showRules([rule])[language], value: rule }));
  const rule = await ui.pick({ title: words.rules[language], text, choices, filtered: true });
  if (rule === undefined) return;
  permissions.remove(rule);
  ui.say(words.ruleRemoved(showRules([rule])));
}
