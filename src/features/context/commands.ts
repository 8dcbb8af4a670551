import type { Session } from "../../session/commands/session.ts";
import { formatTokens, joined } from "../../util/format.ts";
import { shortPath } from "../../util/paths.ts";
import type { Phrase } from "../../util/phrase.ts";
import { estimateTokens } from "../../util/text.ts";
import { alignColumns } from "../../views/columns.ts";
import { textSection } from "../../views/section.ts";
import { surveyGuidance } from "../doctor/guidance.ts";
import { texts as instructionsTexts } from "../instructions/texts.ts";
import { texts } from "./texts.ts";

export async function compact(session: Session, focus: string): Promise<void> {
  const { conversation, prompter } = session;
  const before = formatTokens(conversation.history.tokens);
  try {
    const result = await prompter.during(texts.compacting, () => conversation.compact(focus || undefined));
    if (result === "tooShort") prompter.say(texts.nothingToCompact);
    // The terminal UI already shows the compaction in its chat, so only other front ends need this message.
    else if (!session.screen) prompter.say(texts.compacted(before, formatTokens(conversation.history.tokens)));
  } catch (error) {
    if (!(error instanceof Error && error.name === "AbortError")) throw error;
    session.report({ reason: "interrupted" });
  }
}

/**
 * Shows what fills the context window. The sizes of the parts are estimates. The total is based on what the endpoint
 * last reported.
 */
export async function showContext({ conversation, workspace, prompter, screen, language }: Session): Promise<void> {
  const { entries, summary } = conversation.history;
  const { system, tools } = await conversation.setup();
  const { size, threshold } = conversation.requireModel().window;
  const countRole = (role: string): number =>
    sum(entries.filter(({ seq, message }) => seq > 0 && message.role === role).map(({ tokens }) => tokens));
  const parts: [Phrase, number][] = [
    [texts.parts.system, estimateTokens(system)],
    [texts.parts.tools, estimateTokens(JSON.stringify(tools))],
    [texts.parts.summary, entries.find(({ seq }) => seq === 0)?.tokens ?? 0],
    [texts.parts.user, countRole("user")],
    [texts.parts.assistant, countRole("assistant")],
    [texts.parts.results, countRole("tool")],
  ];
  const counts = parts.map(([, tokens]) => tokens);
  const total = entries.length > 0 ? conversation.history.tokens : sum(counts);
  const largest = Math.max(1, ...counts);
  const rows = parts.map(([name, tokens]): [string, string] => {
    // Only the terminal UI draws a bar, because a screen reader would read out each of its characters.
    const bar = screen?.drawBar(tokens / largest) ?? "";
    return [name[language], `${formatTokens(tokens).padStart(6)} ${bar}`];
  });
  const groups = await surveyGuidance(workspace.settings, workspace.folders);
  const title = texts.windowUse(formatTokens(total), formatTokens(size), formatTokens(size * threshold));
  return prompter.page(title[language], [
    textSection(texts.estimated[language], alignColumns(rows).join("\n")),
    ...groups.map((group) => textSection(group.title[language], group.lines[language])),
    ...(groups.length === 0 ? [textSection("", instructionsTexts.none[language])] : []),
    ...(summary ? [textSection(texts.parts.summary[language], summary)] : []),
  ]);
}

export function showTools({ workspace, prompter, language }: Session): Promise<void> {
  const tools = workspace.tools.map((tool) => ({
    ...tool,
    cost: estimateTokens(JSON.stringify(tool.short ?? tool.spec)),
  }));
  const sections = tools.map(({ spec, source, cost }) => {
    const from = source?.startsWith("/")
      ? shortPath(source, workspace.settings.workspace)
      : (source ?? texts.builtIn[language]);
    return textSection(joined([spec.name, from, texts.costs(cost)[language]]), spec.description);
  });
  const total = formatTokens(sum(tools.map(({ cost }) => cost)));
  return prompter.page(texts.toolCount(tools.length, total)[language], sections);
}

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);
