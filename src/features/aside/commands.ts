import type { Session } from "../../session/commands/session.ts";
import { answerAside } from "./answer.ts";
import { texts } from "./texts.ts";

export async function askAside(session: Session, argument: string): Promise<void> {
  const { conversation, prompter, screen, language } = session;
  conversation.requireModel();
  const question = argument || (await prompter.ask({ title: texts.askQuestion[language] }));
  if (!question) return;
  if (screen) return screen.aside(question, (signal, show) => answerAside(conversation, question, signal, show));
  // The other front ends read no input during a turn. Running as the conversation's work lets their interrupt reach it.
  const answer = await conversation.exclusively((signal) => answerAside(conversation, question, signal));
  if (answer === undefined) session.report({ reason: "interrupted" });
  else prompter.say(answer, "plain");
}
