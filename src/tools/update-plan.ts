import type { PlanStep } from "../core/events.ts";
import { type BuiltInTool, parameters, text } from "./context.ts";

const MAX_STEPS = 50;

export const updatePlan: BuiltInTool<{ steps: PlanStep[] }> = {
  name: "update_plan",
  description: "Show your whole checklist, for long tasks only. Send it along with other calls.",
  parameters: parameters({
    steps: {
      type: "array",
      items: parameters({ title: text(), status: { type: "string", enum: ["todo", "doing", "done"] } }),
    },
  }),
  summary: "update_plan(steps: [{title, status: todo|doing|done}]) for long tasks",
  prepare: ({ steps }, { setPlan }) => ({
    effect: { kind: "none" },
    async run() {
      if (steps.length > MAX_STEPS) throw new Error(`a plan has at most ${MAX_STEPS} steps. Merge some.`);
      setPlan(steps.map(({ title, status }) => ({ title, status })));
      return { text: `Plan shown: ${steps.filter(({ status }) => status === "done").length} of ${steps.length} done.` };
    },
  }),
};
