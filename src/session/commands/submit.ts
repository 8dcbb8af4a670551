import { distance } from "fastest-levenshtein";
import type { Attachment } from "../../core/events.ts";
import { joined } from "../../util/format.ts";
import { UserError } from "../../util/phrase.ts";
import { texts } from "../texts.ts";
import { findBuiltIn, listCommands, usageOf } from "./command-list.ts";
import { BUILT_IN_PREFIX, commandIn, isReservedCommand } from "./names.ts";
import { CannotAsk } from "./prompter.ts";
import type { Command, Session } from "./session.ts";

/** What the user has entered. */
export interface Input {
  text: string;
  /**
   * The typed part of the text, without long pastes, because a paste must not run a command or attach a file. The
   * default is the whole text.
   */
  typed?: string;
  /** Standard input under `-p`. It is only added to the message, and never calls a command. */
  piped?: string;
  attachments?: Attachment[];
  /** Called once the input is sure to be acted on, so that a refused input can stay in the editor. */
  onAccepted?(command?: Command): void;
}

/** Thrown if the input was rejected before anything was done with it. */
export class InputRefused extends UserError {}

/** Decides what an input is, and acts on it. Every front end sends all input through here. */
export async function submit(session: Session, input: Input): Promise<void> {
  const { terminal } = session;
  const { text, typed = text } = input;
  if (terminal && /^(exit|quit)$/i.test(typed.trim())) return terminal.leave();
  if (terminal?.runShellCommand && /^!\s*\S/.test(typed.trim())) {
    input.onAccepted?.();
    return terminal.runShellCommand(text.trim().slice(1).trim());
  }
  const call = text[0] === typed[0] ? commandIn(text) : undefined;
  if (!call) return sendMessage(session, input);

  // The name may be a skill that was just created, so reload first. A known name skips the reload, so that it is
  // accepted before any later key.
  if (!findBuiltIn(session, call.name) && !isUsersCommand(session, call.name)) await session.workspace.refresh();
  const command = findBuiltIn(session, call.name);
  if (command) return runCommand(session, command, call.typed, input);
  if (isUsersCommand(session, call.name)) return sendMessage(session, { ...input, text: `/${text.slice(1)}` });
  return handleUnknownName(session, call.name, input);
}

async function sendMessage(session: Session, input: Input): Promise<void> {
  const { text, typed = text, piped, attachments = [] } = input;
  session.conversation.requireModel();
  input.onAccepted?.();
  // An editor resolves its own mentions, and sends the files as attachments.
  const mentioned = session.frontEnd === "acp" ? [] : await session.workspace.attach(typed);
  const whole = [text, piped].filter(Boolean).join("\n\n");
  await session.send({ text: whole, attachments: [...attachments, ...mentioned] }, text);
}

async function runCommand(session: Session, command: Command, argument: string, input: Input): Promise<void> {
  const { name } = command;
  const reason = command.refusedIn?.[session.frontEnd];
  if (reason) throw new InputRefused(texts.notAvailable(name, reason), 2);
  if (argument && !command.argument) throw new InputRefused(texts.takesNoArgument(name), 2);
  if (input.piped) throw new InputRefused(texts.takesNoPipedInput(name), 2);
  if (command.needsIdle && session.busy) throw new InputRefused(texts.busy);
  input.onAccepted?.(command);
  if (input.attachments?.length) session.prompter.say(texts.attachmentsUnused(name), "warning");
  try {
    await command.run(session, argument);
  } catch (error) {
    if (!(error instanceof CannotAsk)) throw error;
    const { title, choices = [] } = error.question;
    const lines = [title, ...choices.map(({ label, note }) => `  ${joined([label, note])}`)];
    const usage = command.argument && !argument ? usageOf(command) : undefined;
    throw new UserError(texts.cannotAsk(name, lines.join("\n"), usage), 2);
  }
}

/** Whether the name calls a skill, a command file or an MCP server's prompt. The turn fills in their text. */
function isUsersCommand(session: Session, name: string): boolean {
  const prompt = isReservedCommand(name) ? undefined : session.workspace.findPrompt(name);
  if (prompt?.needsIdle && session.busy) throw new InputRefused(texts.busy);
  return prompt !== undefined;
}

function handleUnknownName(session: Session, name: string, input: Input): Promise<void> {
  const looksLikeName = /^[\w:-]+$/.test(name.normalize("NFKC"));
  // Send the input as a message, because `、` is not only a mistyped slash but also ordinary Chinese punctuation.
  if (!looksLikeName && !input.text.startsWith("/")) return sendMessage(session, input);
  // A script cannot correct its prompt, so `-p` sends a path or a sentence such as "/health returns 500" as a message.
  if (session.frontEnd === "print" && !(looksLikeName && isMeantAsCommand(session, name, input.text))) {
    if (looksLikeName) session.prompter.say(texts.sentAsMessage(name), "warning");
    return sendMessage(session, input);
  }
  throw new InputRefused(texts.unknownCommand(name), 2);
}

/** Whether the name is a known one with a typing error, or is followed by too little to make a sentence. */
function isMeantAsCommand(session: Session, name: string, text: string): boolean {
  const typed = name.toLowerCase();
  const allowedErrors = typed.length > 4 ? 2 : 1;
  const isMistyped = listCommands(session).some((known) => distance(typed, known.name.toLowerCase()) <= allowedErrors);
  const isSentence = /^\S+\s+(\S+\s+\S|.*\p{Script=Han})/su.test(text);
  return isMistyped || typed.startsWith(BUILT_IN_PREFIX) || !isSentence;
}
