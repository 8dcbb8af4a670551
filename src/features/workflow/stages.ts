import type { Ending, PlanStep } from "../../core/events.ts";
import type { Agent } from "../../session/agent.ts";
import type { Stages } from "../../session/stages.ts";
import { clip } from "../../util/text.ts";
/** Updates the checklist while a workflow's step runs as a turn. */
export function createWorkflowStages({ conversationLog }: Agent): Stages {
  /** The number of the workflow step that the turn carries out, starting at 1. */
  let step: number | undefined;

  function markStep(status: PlanStep["status"]): void {
    const { history, log } = conversationLog;
    const { workflow } = history;
    if (!workflow || !step) return;
    const steps = workflow.steps.map((each, i) => (i + 1 === step ? { ...each, status } : each));
    log.append({ type: "plan", steps, goal: workflow.goal });
  }

  function setPlan(steps: PlanStep[]): void {
    if (step) throw new Error("a workflow is running, and Reins keeps its checklist. Carry on with the step.");
    conversationLog.log.append({ type: "plan", steps });
  }

  return {
    toolContext: { setPlan },
    turn: {
      async begin({ message }) {
        step = message.step;
        markStep("doing");
      },
      async end(ran, { answer }) {
        const ending = step ? readStepEnding(ran, answer) : ran;
        markStep(ending.reason === "done" ? "done" : "todo");
        return ending;
      },
    },
  };
}

export const stepBrief = (goal: string, list: string, step: number): string =>
  `The goal: ${goal}\n${list}\nDo step ${step}, given below, and no later one. Reins ticks the list. End by saying what came of it. If you could not do it, begin that answer with FAILED.`;

function readStepEnding(ending: Ending, answer: string): Ending {
  const why = ending.reason === "done" ? /^[\s*#]*FAILED\b[\s*:：.,-]*(.*)/.exec(answer)?.[1] : undefined;
  return why === undefined ? ending : { reason: "error", failure: { kind: "gaveUp", message: clip(why, 300) } };
}
