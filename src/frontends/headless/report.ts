import type { Decision } from "../../core/events/decision.ts";
import { toolRule } from "../../policy/rules.ts";
import { printError } from "../../session/commands/output.ts";
import { announceWarmUp } from "../../session/commands/warm-up.ts";
import type { Conversation } from "../../session/conversation.ts";
import type { Language, Phrase } from "../../util/phrase.ts";
import { quoteAlways } from "../../util/shell-words.ts";
import { formatReceipt } from "../../views/receipt.ts";
import { changedFilesLine, rowLine } from "../../views/row-summary.ts";
import type { Row } from "../../views/rows.ts";
import { explainJudgement } from "../../views/texts/consent.ts";
import { Trace } from "../../views/trace.ts";
import { warningIn } from "../../views/warnings.ts";
import { reportSlowRequests } from "./slow-requests.ts";
import { texts } from "./texts.ts";

const MAX_FILES_NAMED = 20;

interface ReportOptions {
  language: Language;
  json: boolean;
  /** Whether Reins can ask a person for approval. If not, the report names the flags that would allow a call. */
  canAsk: boolean;
}

/** Reports a conversation as it happens: `[TRACE]` lines on stderr, or events on stdout. */
export function reportEvents(conversation: Conversation, { language, json, canAsk }: ReportOptions): void {
  const warn = (phrase: Phrase): void => printError(phrase[language]);
  const printEvent = (event: object): unknown => process.stdout.write(`${JSON.stringify(event)}\n`);
  if (json && conversation.session) printEvent(conversation.session);
  const trace = new Trace();
  conversation.events.listen((event) => {
    if (json) printEvent(event);
    for (const row of trace.apply(event)) report(row, language, !json);
    // A wait is announced when it starts, or a long one would look like a hang.
    if (event.type === "retry" && !json) printError(`[TRACE] ${rowLine(trace.open.at(-1) as Row, language)}`);
    // What a command changed is known only after its own line has been printed.
    if (event.type === "changes" && event.byCommand && event.total > 0 && !json)
      printError(`[TRACE]      ${changedFilesLine(event, MAX_FILES_NAMED)}`);
    if (event.type === "receipt" && !json) printError(formatReceipt(event, language, MAX_FILES_NAMED));
    const warning = warningIn(event);
    if (warning) warn(warning);
    if (event.type === "result" && event.walls && !canAsk) sayHowToOpen(conversation, warn);
    trace.forget();
  });
  announceWarmUp(conversation);
  if (!json) reportSlowRequests(conversation, language);
}

function report(row: Row, language: Language, traced: boolean): void {
  if (traced && row.kind !== "turn" && row.kind !== "retry") printError(`[TRACE] ${rowLine(row, language)}`);
  if (row.kind !== "call" || !row.decision || row.decision.allowed || row.decision.by === "user") return;
  const { call, target, decision } = row;
  const subject = `${call.name} ${target}`;
  const why = explainJudgement(decision);
  const notice =
    decision.by === "nobody"
      ? texts.denied(subject, why, flagsFor(call.name, decision))
      : texts.forbidden(subject, why, decision.reason === "planMode" ? "--mode ask" : undefined);
  printError(notice[language]);
}

const flag = (name: string, value: string): string => `${name} ${quoteAlways(value)}`;

function sayHowToOpen({ grants }: Conversation, warn: (phrase: Phrase) => void): void {
  const { hosts, folders, readable } = grants;
  if (readable) warn(texts.toShow(readable));
  const flags = [...hosts.map((rule) => flag("--allow", rule)), ...folders.map((folder) => flag("--add-dir", folder))];
  if (flags.length > 0) warn(texts.toOpen(flags.join(" ")));
}

/** The narrowest flags that would have allowed the call. */
function flagsFor(tool: string, { rules, reason, mode }: Decision): string {
  if (rules) return rules.map((rule) => flag("--allow", rule)).join(" ");
  if (reason === "reviewMode") return "--mode ask";
  if (reason === "planMode") return tool === "run_command" ? "--mode auto" : `--mode ask --allow ${toolRule(tool)}`;
  // In auto mode, these reasons need approval only if the sandbox is unavailable.
  return ["notLiteral", "variable", "redirection", "runsInput", "tooWide"].includes(reason) && mode !== "auto"
    ? "--mode auto"
    : "--mode full";
}
