import { isProven } from "../../core/events/receipt.ts";
import type { Invocation } from "../../session/commands/cli-command.ts";
import { confirmAtTerminal, printError, printLine } from "../../session/commands/output.ts";
import type { Conversation } from "../../session/conversation.ts";
import { OpenElsewhere } from "../../session/storage/log-file.ts";
import { settingsFor } from "../../session/storage/stored-conversations.ts";
import { Workspace } from "../../session/workspace.ts";
import { cleanUpOnSignal } from "../../system/processes/signals.ts";
import { type Language, type Phrase, UserError } from "../../util/phrase.ts";
import { rewindPoint } from "../../views/rows.ts";
import { common } from "../../views/texts/common.ts";
import { takeBack } from "../undo/actions.ts";
import { undoDetails, undoLines } from "../undo/report.ts";
import { bisect } from "./bisect.ts";
import { prove } from "./prove.ts";
import { concludeProof, describeFinding, describeProof, findRowOf } from "./report.ts";
import type { Request, Step, Watcher } from "./subject.ts";
import { texts } from "./texts.ts";

type Watch = <Value>(work: (request: Request, watcher: Watcher) => Promise<Value>) => Promise<Value>;

const INTERRUPTED = 130;
const MAX_NAMED = 50;

export function proveFromShell(invocation: Invocation): Promise<number> {
  const { flags, language } = invocation;
  return withConversation(invocation, async (watch) => {
    const proved = await watch(prove);
    if (flags.has("json")) printLine(JSON.stringify(proved.proof));
    else printLine(`${describeProof(proved, language)}\n${concludeProof(proved)[language]}`);
    return isProven(proved.proof) ? 0 : 1;
  });
}

export function bisectFromShell(invocation: Invocation): Promise<number> {
  const { language } = invocation;
  return withConversation(invocation, async (watch, conversation) => {
    const finding = await watch(bisect);
    const { subject } = finding;
    printLine(describeFinding(finding, subject, language));
    if (finding.kind !== "found") return 1;
    const { row, rows } = findRowOf(subject.steps[finding.step - 1] as Step, subject);
    const from = row && rewindPoint(row, rows);
    if (from !== undefined && conversation.session && process.stdout.isTTY)
      await offerRewind(conversation, from, language);
    return 0;
  });
}

async function offerRewind(conversation: Conversation, from: number, language: Language): Promise<void> {
  const preview = await takeBack(conversation, { from, dryRun: true });
  const question = ["", ...undoDetails(preview, language, MAX_NAMED), texts.rewindQuestion[language]].join("\n");
  if (!(await confirmAtTerminal(question))) return;
  printLine(undoLines(await takeBack(conversation, { from }), language, MAX_NAMED).join("\n"));
}

/** Opens a stored conversation. If it is open in another terminal, it is only read. */
function openOrRead(workspace: Workspace, id?: string): Omit<Request, "typed"> {
  try {
    const conversation = workspace.open({ id, newest: true, includesApply: true });
    return { conversation, log: conversation.read() };
  } catch (error) {
    if (!(error instanceof OpenElsewhere)) throw error;
    const { store } = workspace.checkout;
    const log = store.read(store.find(id));
    return { conversation: workspace.open(), log };
  }
}

/**
 * Runs a task for a stored conversation. Ctrl+C stops it, and the temporary workspace copy is removed before Reins
 * exits.
 */
async function withConversation(
  { command, operands, text: typed, options, choice, language }: Invocation,
  work: (watch: Watch, conversation: Conversation) => Promise<number>,
): Promise<number> {
  if (operands.length > 1) throw new UserError(texts.needsQuotes(command.name, typed), 2);
  const { isTTY } = process.stderr;
  const draw = (status: string): void => void (isTTY && process.stderr.write(`\r\x1b[K${status}`));
  const say = (line: Phrase): void => {
    draw("");
    printError(line[language]);
  };
  const show = isTTY ? (status: Phrase): void => draw(status[language]) : say;
  const workspace = new Workspace(await settingsFor(options, choice.id), say, []);
  let wasInterrupted = false;
  const interrupt = (): void => {
    wasInterrupted = true;
    void workspace.stop();
  };
  process.on("SIGINT", interrupt);
  const unhook = cleanUpOnSignal(() => workspace.stop());
  try {
    const { conversation, log } = openOrRead(workspace, choice.id);
    const watch: Watch = (run) =>
      conversation
        .exclusively((signal) => run({ conversation, log, typed }, { signal, show, say, warn: say }))
        .finally(() => draw(""));
    return await work(watch, conversation);
  } catch (error) {
    if (!wasInterrupted) throw error;
    say(common.stopped);
    return INTERRUPTED;
  } finally {
    await workspace.close();
    process.off("SIGINT", interrupt);
    unhook();
  }
}
