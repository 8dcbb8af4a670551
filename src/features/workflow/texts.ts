import { t } from "../../util/phrase.ts";

export const texts = {
  planQuestion: t("Carry out this plan?", "执行这个计划吗？"),
  accept: t("Accept", "接受"),
  edit: t("Edit", "修改"),
  drop: t("Discard", "放弃"),
  editPlan: t("One step per line", "每行一个步骤"),
  continueHere: t("Run /workflow to continue from this step.", "可用 /workflow 从这一步继续。"),
  planning: t("Planning", "规划中"),
  continueWorkflow: t("Run reins workflow -c to continue from this step.", "可用 reins workflow -c 从这一步继续。"),
  noPlan: t(
    "The model gave no list of steps, even when asked again. Try a clearer goal.",
    "再次询问后，模型仍然没有给出步骤列表。请把目标写得更明确。",
  ),
  noWorkflow: t(
    "There is no unfinished workflow here. Give a goal to start one.",
    "这里没有未完成的工作流。请给出目标以新建一个。",
  ),
  step: (n: number, of: number, title: string) => t(`Step ${n} of ${of}: ${title}`, `第 ${n}/${of} 步：${title}`),
  offerWorkflow: t("Enter continues the workflow", "按 Enter 继续工作流"),
};
