import { isProven } from "../../core/events/receipt.ts";
import type { Session } from "../../session/commands/session.ts";
import { runStoppable } from "../../session/commands/stoppable.ts";
import { compose, type Phrase, UserError } from "../../util/phrase.ts";
import { rewindTo } from "../undo/commands.ts";
import { bisect } from "./bisect.ts";
import { prove } from "./prove.ts";
import { concludeProof, describeFinding, describeProof, findRowOf } from "./report.ts";
import type { Request, Step, Watcher } from "./subject.ts";
import { texts } from "./texts.ts";

export async function proveCommand(session: Session, command: string): Promise<void> {
  const { prompter, language } = session;
  const proved = await watch(session, command, prove);
  if (!proved) return;
  prompter.say(describeProof(proved, language), "plain");
  if (!isProven(proved.proof)) throw new UserError(concludeProof(proved));
  prompter.say(concludeProof(proved), "ok");
}

export async function bisectCommand(session: Session, command: string): Promise<void> {
  const { prompter, language, screen, frontEnd } = session;
  const finding = await watch(session, command, bisect);
  if (!finding) return;
  const { subject } = finding;
  if (finding.kind !== "found") throw new UserError(compose((each) => describeFinding(finding, subject, each)));
  prompter.say(describeFinding(finding, subject, language), "plain");
  const { row, rows } = findRowOf(subject.steps[finding.step - 1] as Step, subject);
  if (!row) return;
  const accept = (): Promise<void> => rewindTo(session, row, rows);
  if (screen) return screen.offer({ hint: texts.offerRewind, accept });
  // Do not ask if input is piped, because the next line of a script could be mistaken for the answer.
  if (prompter.canAsk && (frontEnd !== "plain" || process.stdin.isTTY)) await accept();
}

function watch<Value>(
  session: Session,
  typed: string,
  work: (request: Request, watcher: Watcher) => Promise<Value>,
): Promise<Value | undefined> {
  const { conversation, prompter, screen } = session;
  const label = { ...texts.copying };
  let hasSaid = false;
  const say = (line: Phrase): void => {
    prompter.say(line, "progress", hasSaid);
    hasSaid = true;
  };
  // In the terminal UI, update the label in place, because it is redrawn in every frame.
  const show = screen ? (status: Phrase): void => void Object.assign(label, status) : say;
  const warn = (warning: Phrase): void => prompter.say(warning, "warning");
  return runStoppable(session, label, async (signal) => {
    await conversation.agent.checkout.folders.settled();
    return work({ conversation, log: conversation.read(), typed }, { signal, show, say, warn });
  });
}
