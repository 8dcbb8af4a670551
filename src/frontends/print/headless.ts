import type { Conversation, Finished } from "../../agent/conversation.ts";
import { Workspace } from "../../agent/workspace.ts";
import type { Invocation } from "../../cli/arguments.ts";
import type { Decision } from "../../core/events.ts";
import type { Answer, ApprovalRequest } from "../../core/tool.ts";
import { stopBeforeDying } from "../../host/signals.ts";
import { warmedUp } from "../../host/warm-up.ts";
import { cli } from "../../i18n/cli.ts";
import { consent, explainJudgement } from "../../i18n/consent.ts";
import { explainEnding } from "../../i18n/failures.ts";
import type { Language, Phrase } from "../../i18n/phrase.ts";
import { sandbox } from "../../i18n/sandbox.ts";
import { settings as phrases } from "../../i18n/settings.ts";
import { toolRule } from "../../policy/rules.ts";
import { connectionOf, type Settings } from "../../settings/settings.ts";
import { changedFilesLine, rowLine } from "../../views/row-summary.ts";
import type { Row } from "../../views/rows.ts";
import { Trace } from "../../views/trace.ts";
import { warningIn } from "../../views/warnings.ts";
import { keepStdoutClean, printError } from "../output.ts";
import { reportSlowRequests } from "./slow-requests.ts";

const MOST_FILES_NAMED = 20;
const EXIT_CODES = { done: 0, error: 1, limit: 3, interrupted: 130 };

export const warningsOf = ({ warnings, trusted, trust }: Settings): Phrase[] => [
  ...warnings,
  ...(trusted ? [] : [phrases.untrusted(trust.items.slice(0, 8).join(", "))]),
];

/** Runs `work` with a conversation that reports in lines: `[TRACE]` lines on stderr, or events on stdout. */
export async function withConversation(
  { flags, choice, language }: Invocation,
  settings: Settings,
  work: (conversation: Conversation, workspace: Workspace) => Promise<number>,
  ask?: (request: ApprovalRequest, folders: string[], signal: AbortSignal) => Promise<Answer>,
): Promise<number> {
  const warn = (phrase: Phrase): void => printError(phrase[language]);
  for (const warning of warningsOf(settings)) warn(warning);
  keepStdoutClean();
  // A missing endpoint is told before a missing conversation.
  connectionOf(settings);
  const workspace = new Workspace(settings, warn);
  const conversation = workspace.open(choice, {
    approve: ask && ((request, signal) => ask(request, workspace.folders, signal)),
  });
  const interrupt = (): void => (conversation.busy ? conversation.interrupt() : process.exit(EXIT_CODES.interrupted));
  process.on("SIGINT", interrupt);
  const unhook = stopBeforeDying(() => conversation.stop());
  process.stdout.on("error", () => conversation.interrupt());
  try {
    conversation.requireModel();
    await workspace.load();
    const printEvent = (event: object): unknown => process.stdout.write(`${JSON.stringify(event)}\n`);
    if (flags.json && conversation.session) printEvent(conversation.session);
    const trace = new Trace();
    conversation.events.listen((event) => {
      if (flags.json) printEvent(event);
      for (const row of trace.apply(event)) report(row, language, !flags.json);
      // A wait is announced when it starts, or a long one would look like a hang.
      if (event.type === "retry" && !flags.json) printError(`[TRACE] ${rowLine(trace.open.at(-1) as Row, language)}`);
      // What a command changed is known only after its own line has been printed.
      if (event.type === "changes" && event.byCommand && event.total > 0 && !flags.json)
        printError(`[TRACE]      ${changedFilesLine(event, MOST_FILES_NAMED)}`);
      const warning = warningIn(event);
      if (warning) warn(warning);
      if (event.type === "result" && event.walls && !ask) sayHowToOpen(conversation, warn);
      trace.forget();
      if (event.type === "ended") warmedUp.publish("lines");
    });
    if (!flags.json) reportSlowRequests(conversation, language);
    return await work(conversation, workspace);
  } finally {
    await workspace.close();
    process.off("SIGINT", interrupt);
    unhook();
  }
}

/** Says why a turn did not finish, and gives its exit code. */
export function conclude(turn: Finished, conversation: Conversation, language: Language): number {
  const problem = explainEnding(turn, conversation.model?.connection.origins.apiKey);
  if (problem) printError(problem[language]);
  return EXIT_CODES[turn.reason];
}

function report(row: Row, language: Language, traced: boolean): void {
  if (traced && row.kind !== "turn" && row.kind !== "retry") printError(`[TRACE] ${rowLine(row, language)}`);
  if (row.kind !== "call" || !row.decision || row.decision.allowed || row.decision.by === "user") return;
  const { call, target, decision } = row;
  const subject = `${call.name} ${target}`;
  const why = explainJudgement(decision);
  const notice =
    decision.by === "nobody"
      ? consent.denied(subject, why, flagsFor(call.name, decision))
      : cli.forbidden(subject, why, decision.reason === "planMode" ? "--mode ask" : undefined);
  printError(notice[language]);
}

const flag = (name: string, value: string): string => `${name} '${value.replaceAll("'", "'\\''")}'`;

function sayHowToOpen({ openings: { hosts, folders } }: Conversation, warn: (phrase: Phrase) => void): void {
  const flags = [...hosts.map((rule) => flag("--allow", rule)), ...folders.map((folder) => flag("--add-dir", folder))];
  if (flags.length > 0) warn(sandbox.toOpen(flags.join(" ")));
}

/** The narrowest flags that would have answered the question. */
function flagsFor(tool: string, { rules, reason, mode }: Decision): string {
  if (rules) return rules.map((rule) => flag("--allow", rule)).join(" ");
  if (reason === "reviewMode") return "--mode ask";
  if (reason === "planMode") return tool === "run_command" ? "--mode auto" : `--mode ask --allow ${toolRule(tool)}`;
  // In auto mode these ask only where no sandbox starts.
  return ["notLiteral", "variable", "redirection", "runsInput", "tooWide"].includes(reason) && mode !== "auto"
    ? "--mode auto"
    : "--mode full";
}
