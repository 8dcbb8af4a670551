import type { Session } from "../../session/commands/session.ts";
import { answerAside } from "./answer.ts";
import { texts } from "./texts.ts";

export async function askAside(session: Session, argument: string): Promise<void> {
  const { conversation, prompter, screen, language } = session;
  conversation.requireModel();
  const question = argument || (await prompter.ask({ title: texts.askQuestion[language] }));
  if (!question) return;
  if (screen) return screen.aside(question, (signal, show) => answerAside(conversation, question, signal, show));
  // Other front ends read no input during a turn. Run the question through `exclusively`, so that they can interrupt
  // it.
  const answer = await conversation.exclusively((signal) => answerAside(conversation, question, signal));
  if (answer === undefined) session.report({ reason: "interrupted" });
  else prompter.say(answer, "plain");
}
