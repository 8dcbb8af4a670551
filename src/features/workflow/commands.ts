import type { Prompter } from "../../session/commands/prompter.ts";
import { listChoices } from "../../session/commands/prompter.ts";
import type { Session } from "../../session/commands/session.ts";
import { common } from "../../views/texts/common.ts";
import { driveWorkflow } from "./driver.ts";
import { texts } from "./texts.ts";
import { hasWorkflow, stepsIn } from "./workflow.ts";

/** With no goal, continues the unfinished workflow. If the front end cannot ask, the plan runs without review. */
export async function runWorkflowCommand(session: Session, goal: string, reviewsPlan = true): Promise<void> {
  const { conversation, prompter, screen } = session;
  let stoppedEarly = false;
  const stopListening = conversation.events.listen((event) => {
    // The terminal UI already shows each step in its chat, so print the step only in other front ends.
    if (screen || event.type !== "user" || !event.step) return;
    const count = conversation.history.workflow?.steps.length ?? 0;
    prompter.say(texts.step(event.step, count, event.text), "progress");
  });
  try {
    await driveWorkflow(conversation, goal || undefined, {
      during: (phase, work) => prompter.during(phase === "planning" ? texts.planning : common.working, work),
      reviewPlan: reviewsPlan && prompter.canAsk ? (steps) => reviewPlan(prompter, steps) : undefined,
      onTurn(turn, step) {
        stoppedEarly = step !== undefined && turn.reason !== "done";
        session.report(turn);
      },
    });
  } finally {
    stopListening();
  }
  if (screen) offerWorkflow(session);
  else if (stoppedEarly)
    prompter.say(session.frontEnd === "print" ? texts.continueWorkflow : texts.continueHere, "progress");
}

export function offerWorkflow(session: Session): void {
  if (!hasWorkflow(session.conversation)) return;
  session.screen?.offer({ hint: texts.offerWorkflow, accept: () => runWorkflowCommand(session, "") });
}

/** Lets the user review and edit the plan. Returns the accepted steps, or undefined if the user rejects the plan. */
async function reviewPlan(prompter: Prompter, steps: string[]): Promise<string[] | undefined> {
  const { language } = prompter;
  const text = steps.map((step, i) => `${i + 1}. ${step}`).join("\n");
  const choices = listChoices(["accept", "edit", "drop"], texts, language);
  const answer = await prompter.pick({ title: texts.planQuestion[language], text, choices });
  if (answer !== "edit") return answer === "accept" ? steps : undefined;
  const edited = (await prompter.ask({ title: texts.editPlan[language], initial: text, multiline: true })) ?? text;
  // Each line is a step, whether or not the user numbered it.
  const lines = edited
    .split("\n")
    .filter((line) => line.trim())
    .map((line) => stepsIn(line)[0] ?? line.trim());
  return reviewPlan(prompter, lines.length > 0 ? lines : steps);
}
