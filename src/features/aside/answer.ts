import type { Usage } from "../../core/events/reply.ts";
import { wrapReinsNote } from "../../core/messages.ts";
import { type Message, type Model, ModelError, type Prompt } from "../../core/model.ts";
import { request } from "../../core/request.ts";
import type { Conversation } from "../../session/conversation.ts";
import { UserError } from "../../util/phrase.ts";
import { explainFailure } from "../../views/texts/failures.ts";
import { objectToPrompt } from "../hooks/index.ts";
import { texts } from "./texts.ts";

const BRIEF = `The user has a side question. Answer it briefly from the conversation so far, and say so if that does not tell.
You have no tools for this. Do not continue the task, and do not promise any action: this exchange is not kept.`;
const STILL_OPEN = "This call has not finished yet, so it has no result.";

/**
 * Answers a side question without adding it to the history. `show` receives the streamed text. Returns undefined if
 * `signal` aborts.
 */
export async function answerAside(
  conversation: Conversation,
  question: string,
  signal: AbortSignal,
  show: (text: string) => void = () => {},
): Promise<string | undefined> {
  const { conversationLog, models } = conversation.agent;
  const objection = await objectToPrompt(conversation.agent, question, signal);
  if (signal.aborted) return undefined;
  if (objection !== undefined) throw new UserError(explainFailure({ kind: "hookRefused", message: objection }));
  const { main } = models();
  // Use the model without its fallback, because a fallback would also switch the model of the running turn.
  const model: Model = { name: main.name, host: main.host, complete: main.complete.bind(main) };
  const prompt = await writePrompt(conversation, question);
  const recordUsage = (usage: Usage | undefined): void => {
    if (!usage || !conversationLog.session || conversationLog.isClosed) return;
    conversationLog.log.append({ type: "aside", model: model.name, host: model.host, usage });
  };

  // This log masks secrets like the conversation's own, and is not stored.
  const log = conversationLog.log.child();
  let streamed = "";
  log.events.listen((event) => {
    if (event.type !== "retry") return;
    streamed = "";
    recordUsage(event.failure.usage);
  });
  log.deltas.listen((delta) => {
    if (delta.type === "wasReasoning") streamed = "";
    if (delta.type === "text") streamed += delta.text;
    show(streamed);
  });
  try {
    const reply = await request(model, prompt, { tokens: conversation.history.tokens, bare: true }, log, signal);
    recordUsage(reply.usage);
    if (signal.aborted) return undefined;
    if (!reply.text.trim()) throw new UserError(texts.noAnswer);
    return log.mask(reply.text.trim()) + (reply.cut === "length" ? " …" : "");
  } catch (error) {
    if (signal.aborted) return undefined;
    if (!(error instanceof ModelError)) throw error;
    recordUsage(error.failure.usage);
    throw new UserError(explainFailure(log.mask(error.failure), conversation.model?.connection.origins.apiKey));
  }
}

async function writePrompt(conversation: Conversation, question: string): Promise<Prompt> {
  const { project, conversationLog } = conversation.agent;
  await project.secrets.searchBeforeMessage();
  const system = conversation.history.system || (await conversation.setup()).system;
  const { prompt, open } = conversation.history;
  // Add a placeholder result for each unfinished call, because endpoints reject a call that has no result.
  const pending = open.map(({ id }): Message => ({ role: "tool", call: id, text: STILL_OPEN }));
  const text = `${wrapReinsNote(BRIEF)}\n\n${conversationLog.log.mask(question.toWellFormed())}`;
  const messages: Message[] = [...prompt.messages, ...pending, { role: "user", text }];
  // Removing the tools changes the start of the prompt, so earlier token counts do not apply.
  return { system, tools: [], messages, measuredFrom: messages.length };
}
