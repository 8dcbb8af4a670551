import type { Conversation } from "../../session/conversation.ts";
import type { Finished } from "../../session/stages.ts";
import { adoptPlan, planWorkflow, runWorkflow } from "./workflow.ts";

/** How a front end, or the library, takes part in a workflow. */
export interface WorkflowObserver {
  /** Wraps each phase of the workflow. It is called once for the planning, and once for all the steps together. */
  during?<Value>(phase: "planning" | "working", work: () => Promise<Value>): Promise<Value>;
  /** Returns the steps to carry out, or undefined to drop the plan. */
  reviewPlan?(steps: string[]): Promise<string[] | undefined>;
  /** Called after each step, and if the planning fails. */
  onTurn(turn: Finished, step?: string): void;
}

/** Plans a goal and carries it out. With no goal, continues the conversation's unfinished workflow. */
export async function driveWorkflow(
  conversation: Conversation,
  goal: string | undefined,
  { during = (_phase, work) => work(), reviewPlan = async (steps) => steps, onTurn }: WorkflowObserver,
): Promise<void> {
  if (goal !== undefined) {
    const plan = await during("planning", () => planWorkflow(conversation, goal));
    if (plan.reason !== "done") return onTurn(plan);
    const steps = await reviewPlan(plan.steps);
    if (!steps) return;
    adoptPlan(conversation, goal, steps);
  }
  await during("working", async () => {
    for await (const turn of runWorkflow(conversation)) onTurn(turn, turn.step);
  });
}
