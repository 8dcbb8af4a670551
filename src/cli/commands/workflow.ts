import type { Agent } from "../../agent/agent.ts";
import { adoptPlan, planWorkflow, runWorkflow } from "../../agent/workflow.ts";
import { extensions } from "../../i18n/extensions.ts";
import { loadSettings } from "../../settings/settings.ts";
import type { Invocation } from "../arguments.ts";
import { frontEndFor } from "../chat/chat.ts";
import { conclude, withAgent } from "../chat/headless.ts";
import { readLines } from "../chat/lines.ts";
import { printError, printLine } from "../output.ts";

/** With no goal, continues the conversation's unfinished workflow. */
export async function workflow(invocation: Invocation): Promise<number> {
  const { text: goal, flags, language, options } = invocation;
  const load = () => loadSettings(options);
  const front = frontEndFor(invocation);
  // At a terminal there is somebody to accept the plan and to answer questions.
  if (front === "screen")
    return (await import("../chat/screen.ts")).screen({ ...invocation, text: `/workflow ${goal}` }, load);

  const work = async (agent: Agent): Promise<number> => {
    if (goal) {
      const plan = await planWorkflow(agent, goal);
      if (plan.reason !== "done") return conclude(plan, agent, language);
      adoptPlan(agent, goal, plan.steps);
    }
    agent.events.listen((event) => {
      if (event.type === "user" && event.step)
        printError(
          extensions.step(event.step, agent.journal.history.workflow?.steps.length ?? 0, event.text)[language],
        );
    });
    for await (const turn of runWorkflow(agent)) {
      const exitCode = conclude(turn, agent, language);
      if (exitCode !== 0) {
        printError(extensions.continueWorkflow[language]);
        return exitCode;
      }
      if (!flags.json) printLine(turn.answer.trim());
    }
    return 0;
  };
  const settings = await load();
  const lines = front === "plain" ? readLines(settings.workspace, language) : undefined;
  return withAgent(invocation, settings, work, lines?.approve);
}
