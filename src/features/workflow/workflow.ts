import { checklist } from "../../core/compaction.ts";
import type { Conversation } from "../../session/conversation.ts";
import type { Finished } from "../../session/stages.ts";
import { UserError } from "../../util/phrase.ts";
import { stepBrief } from "./stages.ts";
import { texts } from "./texts.ts";

const MAX_STEPS = 5;
const PLAN_BRIEF = `Plan the user's goal below as 2 to ${MAX_STEPS} steps, which you will then carry out one at a time with your tools. Reply with only a numbered list, one step a line, in the user's language.`;
const ASK_AGAIN = `Reply with only a numbered list of 2 to ${MAX_STEPS} steps, one a line.`;
/** Matches Markdown bold, but not the `**` of a glob. */
const BOLD = /(?<!\/)\*\*(?![/\s])(.+?)\*\*/g;
const NUMBERED =
  /^(\s*)(?:#+ )?(?:(?:step ?|步骤 ?)?\d+(?:[.:](?!\d)|[)、．）：]| [-–—] )|第.步[:：、 ]|[(（]\d+[)）])\s*(\S.*)/i;
const BULLET = /^(\s*)[-*+•]\s+(\S.*)/;

/**
 * Parses the steps from the outermost list in a text. Steps beyond the limit are appended to the last step, so that
 * none is lost.
 */
export function stepsIn(text: string): string[] {
  const lines = text.replace(BOLD, "$1").split(/\r?\n/);
  const [numbered = [], bullets = []] = [NUMBERED, BULLET].map((marker) =>
    lines.map((line) => marker.exec(line)).filter((item) => item !== null),
  );
  const indentOf = (items: RegExpExecArray[]): number =>
    items.reduce((least, [, indent = ""]) => Math.min(least, indent.length), Infinity);
  // The model was asked for a numbered list, so numbered lines win unless they are nested under a bullet.
  const above = lines.slice(0, lines.indexOf(numbered[0]?.input ?? "")).findLast((line) => line.trim()) ?? "";
  const nested = BULLET.test(above) && indentOf(bullets) < indentOf(numbered);
  const items = numbered.length > 0 && !nested ? numbered : bullets;
  const outermost = indentOf(items);
  const steps = items
    .filter(([, indent = ""]) => indent.length === outermost)
    .map(([, , title = ""]) => title.replace(/^\[.\] /, "").trim());
  return steps.length > MAX_STEPS ? [...steps.slice(0, MAX_STEPS - 1), steps.slice(MAX_STEPS - 1).join("; ")] : steps;
}

/** Asks the model for the steps. Returns none if that turn does not finish. */
export async function planWorkflow(conversation: Conversation, goal: string): Promise<Finished & { steps: string[] }> {
  let turn = await conversation.send({ text: goal, brief: PLAN_BRIEF }, { offerTools: false });
  if (turn.reason === "done" && stepsIn(turn.answer).length < 2)
    turn = await conversation.send({ text: "", brief: ASK_AGAIN, steering: true }, { offerTools: false });
  if (turn.reason !== "done") return { ...turn, steps: [] };
  const steps = stepsIn(turn.answer);
  if (steps.length === 0) throw new UserError(texts.noPlan);
  return { ...turn, steps };
}

/** Stores the given titles as the steps of the conversation's workflow. */
export function adoptPlan({ agent }: Conversation, goal: string, titles: string[]): void {
  agent.conversationLog.log.append({ type: "plan", goal, steps: titles.map((title) => ({ title, status: "todo" })) });
}

export const hasWorkflow = ({ history }: Conversation): boolean =>
  history.workflow?.steps.some(({ status }) => status !== "done") ?? false;

/** Runs the steps that are not done yet, each as a turn, and stops at the first that does not finish. */
export async function* runWorkflow(conversation: Conversation): AsyncGenerator<Finished & { step: string }> {
  if (!hasWorkflow(conversation)) throw new UserError(texts.noWorkflow, 2);
  for (;;) {
    const { goal = "", steps = [] } = conversation.history.workflow ?? {};
    const index = steps.findIndex(({ status }) => status !== "done");
    const title = steps[index]?.title;
    if (title === undefined) return;
    const turn = await conversation.send({
      text: title,
      brief: stepBrief(goal, checklist(steps), index + 1),
      step: index + 1,
    });
    yield { ...turn, step: title };
    if (turn.reason !== "done") return;
  }
}
