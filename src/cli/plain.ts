import { createInterface } from "node:readline";
import type { Agent } from "../agent/agent.ts";
import { attachmentsIn } from "../agent/attachments.ts";
import type { Answer, Approver } from "../core/tool.ts";
import { untilAborted } from "../core/tool.ts";
import type { Settings } from "../settings/settings.ts";
import { cardFor, cardText } from "../views/card.ts";
import { cli } from "../words/cli.ts";
import { consent } from "../words/consent.ts";
import type { Invocation } from "./arguments.ts";
import { conclude, withAgent } from "./headless.ts";
import { complain, say } from "./output.ts";

/** One line is one message, and an approval is answered by the next line. */
export function plain(invocation: Invocation, settings: Settings): Promise<number> {
  const { language } = invocation;
  const lines = createInterface({ input: process.stdin, terminal: false, crlfDelay: Infinity })[Symbol.asyncIterator]();
  // A line that an interrupted question was waiting for goes to whoever asks next.
  let pending: Promise<IteratorResult<string>> | undefined;
  const nextLine = async (signal = new AbortController().signal): Promise<string | undefined> => {
    if (process.stdin.isTTY) process.stdout.write("> ");
    pending ??= lines.next();
    const { value } = await untilAborted(pending, signal);
    pending = undefined;
    return value?.trim();
  };
  const approve: Approver = async (request, signal) => {
    const card = cardFor(request, settings.workspace, language);
    say(`${card.question}\n${cardText(card)}\n${consent.plainChoices(request.verdict.rules !== undefined)[language]}`);
    return answerIn((await nextLine(signal)) ?? "n");
  };

  const converse = async (agent: Agent): Promise<number> => {
    say(cli.plainWelcome(agent.requireModels().main.name, settings.workspace)[language]);
    agent.events.listen((event) => {
      if (event.type === "reply" && event.text.trim()) say(event.text.trim());
      if (event.type === "result" && event.diff) say(event.diff.trimEnd());
    });
    let exitCode = 0;
    for (
      let text = invocation.text || (await nextLine());
      text !== undefined && !/^\/?(exit|quit)$/i.test(text);
      text = await nextLine()
    ) {
      if (!text) continue;
      const attachments = attachmentsIn(text, agent.workshop, (phrase) => complain(phrase[language]));
      exitCode = conclude(await agent.send({ text, attachments }), agent, language);
    }
    return exitCode;
  };
  return withAgent(invocation, settings, converse, approve);
}

/** Anything but a clear yes is a no, and any further words are the reason. */
function answerIn(typed: string): Answer {
  const line = typed.normalize("NFKC");
  if (/^(y|yes|是|同意)$/i.test(line)) return { allowed: true };
  if (/^(a|always)$/i.test(line)) return { allowed: true, always: true };
  return { allowed: false, comment: line.replace(/^(no?|t)\b[\s,:]*/i, "") || undefined };
}
