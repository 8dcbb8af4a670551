import { hasWorkflow, planWorkflow, runWorkflow, stepsIn } from "../../../agent/workflow.ts";
import type { Ending } from "../../../core/events.ts";
import { commands as phrases } from "../../../i18n/commands.ts";
import { screen } from "../../../i18n/screen.ts";
import type { Ui } from "../state/ui.ts";
import { deliverWaiting } from "./turns.ts";

/** With no goal, continues the unfinished one. */
export async function workflow(ui: Ui, goal: string): Promise<void> {
  const { conversation } = ui;
  if (goal) {
    const plan = await ui.during(screen.planning, () => planWorkflow(conversation, goal));
    const steps = plan.reason === "done" ? await review(ui, plan.steps) : undefined;
    if (!steps) return deliverWaiting(ui, { reason: "interrupted" });
    conversation.adoptPlan(goal, steps);
  }
  let last: Pick<Ending, "reason"> = { reason: "done" };
  await ui.during(screen.working, async () => {
    for await (const turn of runWorkflow(conversation)) last = turn;
  });
  offerWorkflow(ui);
  await deliverWaiting(ui, last);
}

export function offerWorkflow(ui: Ui): void {
  if (hasWorkflow(ui.conversation)) ui.offer = { hint: screen.offerWorkflow, accept: () => workflow(ui, "") };
}

/** The steps as the user accepts them, or undefined if they drop the plan. */
async function review(ui: Ui, steps: string[]): Promise<string[] | undefined> {
  const { language } = ui;
  const text = steps.map((step, i) => `${i + 1}. ${step}`).join("\n");
  const choices = (["accept", "edit", "drop"] as const).map((value) => ({ label: phrases[value][language], value }));
  const answer = await ui.pick({ title: phrases.planQuestion[language], text, choices });
  if (answer !== "edit") return answer === "accept" ? steps : undefined;
  const edited = (await ui.ask({ title: phrases.editPlan[language], initial: text })) ?? text;
  // Each line is a step, whether or not the user numbered it.
  const lines = edited
    .split("\n")
    .filter((line) => line.trim())
    .map((line) => stepsIn(line)[0] ?? line.trim());
  return review(ui, lines.length > 0 ? lines : steps);
}
