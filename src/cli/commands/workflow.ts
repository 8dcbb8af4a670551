import type { Conversation } from "../../agent/conversation.ts";
import { settingsFor } from "../../agent/stored-conversations.ts";
import { planWorkflow, runWorkflow } from "../../agent/workflow.ts";
import { printError, printLine } from "../../frontends/output.ts";
import { readLines } from "../../frontends/plain/lines.ts";
import { conclude, withConversation } from "../../frontends/print/headless.ts";
import { extensions } from "../../i18n/extensions.ts";
import type { Invocation } from "../arguments.ts";
import { chat, frontEndFor } from "../chat/chat.ts";

/** With no goal, continues the conversation's unfinished workflow. */
export async function workflow(invocation: Invocation): Promise<number | "demo"> {
  const { text: goal, flags, language, options } = invocation;
  const load = () => settingsFor(options, invocation.choice.id);
  const front = frontEndFor(invocation);
  // At a terminal there is somebody to accept the plan and to answer questions.
  if (front === "screen") return chat({ ...invocation, text: `/workflow ${goal}` }, load);

  const work = async (conversation: Conversation): Promise<number> => {
    if (goal) {
      const plan = await planWorkflow(conversation, goal);
      if (plan.reason !== "done") return conclude(plan, conversation, language);
      conversation.adoptPlan(goal, plan.steps);
    }
    conversation.events.listen((event) => {
      if (event.type === "user" && event.step)
        printError(extensions.step(event.step, conversation.history.workflow?.steps.length ?? 0, event.text)[language]);
    });
    for await (const turn of runWorkflow(conversation)) {
      const exitCode = conclude(turn, conversation, language);
      if (exitCode !== 0) {
        printError(extensions.continueWorkflow[language]);
        return exitCode;
      }
      if (!flags.json) printLine(turn.answer.trim());
    }
    return 0;
  };
  const settings = await load();
  const lines = front === "plain" ? readLines(language) : undefined;
  return withConversation(invocation, settings, work, lines?.approve);
}
