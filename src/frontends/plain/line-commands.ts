import type { Conversation } from "../../agent/conversation.ts";
import type { Workspace } from "../../agent/workspace.ts";
import { commandIn } from "../../core/commands.ts";
import { lookUp } from "../../core/text.ts";
import { commands as phrases } from "../../i18n/commands.ts";
import { formatTokens } from "../../i18n/format.ts";
import { guidance } from "../../i18n/guidance.ts";
import type { Language, Phrase } from "../../i18n/phrase.ts";
import { sandbox } from "../../i18n/sandbox.ts";
import { screen } from "../../i18n/screen.ts";
import { runRulesCommand } from "../../views/rules.ts";
import { undoLines } from "../../views/undo-report.ts";

interface Context {
  workspace: Workspace;
  conversation: Conversation;
  language: Language;
}

interface LineCommand {
  /** What may follow its name. With anything else, the line is a message. */
  takes: RegExp;
  hint?: string;
  run(context: Context, typed: string): string | Promise<string>;
}

const MOST_NAMED = 1000;
const NOTHING = /^$/;
const ANYTHING = /^/;

/** The slash commands that need no screen. Each answers with a text. */
export const LINE_COMMANDS = {
  undo: { takes: /^(files|conversation)?$/, hint: "[files | conversation]", run: undo },
  redo: { takes: NOTHING, run: redo },
  diff: { takes: NOTHING, run: diff },
  compact: { takes: ANYTHING, run: compact },
  context: { takes: NOTHING, run: context },
  rules: {
    takes: ANYTHING,
    hint: "[add | remove | test]",
    run: ({ workspace, conversation, language }, typed) => runRulesCommand(typed, workspace, conversation, language),
  },
  "add-dir": { takes: ANYTHING, hint: "DIR", run: addFolder },
} satisfies { [Name in keyof typeof phrases.notes]?: LineCommand };

export function lineCommandIn(text: string): ((context: Context) => Promise<string>) | undefined {
  const { name = "", typed = "" } = commandIn(text) ?? {};
  const command = lookUp<LineCommand>(LINE_COMMANDS, name.toLowerCase());
  return command?.takes.test(typed) ? async (context) => command.run(context, typed) : undefined;
}

async function undo({ conversation, language }: Context, typed: string): Promise<string> {
  const only = (["files", "conversation"] as const).find((part) => part === typed);
  return undoLines(await conversation.undo({ only }), language, MOST_NAMED).join("\n");
}

async function redo({ conversation, language }: Context): Promise<string> {
  return undoLines(await conversation.redo(), language, MOST_NAMED).join("\n");
}

async function diff({ conversation, language }: Context): Promise<string> {
  const { files, notes } = await conversation.changes("all");
  const said = (phrase: Phrase): string => phrase[language];
  const parts = files.flatMap(({ path, compare }) => [
    `--- ${path}\n+++ ${path}`,
    ...compare().notes.map(said),
    ...compare().hunks.flatMap(({ diff: lines }) => lines.replace(/\n$/, "") || []),
  ]);
  return [...parts, ...notes.map(said)].join("\n") || said(phrases.noChanges);
}

async function compact({ conversation, language }: Context, focus: string): Promise<string> {
  const before = formatTokens(conversation.history.tokens);
  if ((await conversation.compact(focus || undefined)) === "tooShort") return phrases.nothingToCompact[language];
  return screen.compacted(before, formatTokens(conversation.history.tokens))[language];
}

async function context({ workspace, conversation, language }: Context): Promise<string> {
  const { size, threshold } = conversation.requireModel().window;
  const use = phrases.windowUse(
    formatTokens(conversation.history.tokens),
    formatTokens(size),
    formatTokens(size * threshold),
  );
  const { surveyGuidance } = await import("../../agent/diagnostics/guidance.ts");
  const groups = await surveyGuidance(workspace.settings, workspace.folders);
  const lists = groups.map(({ title, lines }) => `${title[language]}\n${lines[language].replace(/^/gm, "- ")}`);
  return [use[language], ...(lists.length > 0 ? lists : [guidance.none[language]])].join("\n\n");
}

function addFolder({ workspace, language }: Context, typed: string): string {
  return (typed ? sandbox.folderAdded(workspace.addFolder(typed)) : sandbox.whichFolder)[language];
}
