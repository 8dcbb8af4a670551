import type { PlanStep } from "../../../core/events.ts";
import { oneLine } from "../../../util/format.ts";
import type { Language } from "../../../util/phrase.ts";
import { clean, cut } from "../text/lines.ts";
import { bold, cyan, dim, green } from "../text/style.ts";
import { texts } from "../texts.ts";

/** The part of the checklist around the current step. A finished checklist is not shown. */
export function drawPlan(steps: PlanStep[], columns: number, most: number, language: Language): string[] {
  const done = steps.filter(({ status }) => status === "done").length;
  const current = steps.findIndex(({ status }) => status !== "done");
  const title = `${bold(texts.plan[language])} ${dim(`${done}/${steps.length}`)}`;
  const line = ({ title: text, status }: PlanStep): string => {
    const words = clean(oneLine(text));
    if (status === "done") return `${green("✓")} ${dim(words)}`;
    if (status === "doing") return `${cyan("●")} ${bold(words)}`;
    return `${dim("○")} ${words}`;
  };
  const step = steps[current];
  if (!step) return [];
  if (most <= 1) return [cut(`${title} ${line(step)}`, columns)];
  const from = Math.max(0, Math.min(current - 1, steps.length - (most - 1)));
  return [title, ...steps.slice(from, from + most - 1).map((each) => cut(line(each), columns))];
}
