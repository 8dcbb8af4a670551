import { withTilde } from "../../util/paths.ts";
import { plural, t } from "../../util/phrase.ts";

export const attemptTexts = {
  badCount: (typed: string, most: number) =>
    t(
      `Give a number from 2 to ${most}, or as many models with commas between them, not "${typed}".`,
      `请给出 2 到 ${most} 之间的数字，或用逗号分隔的同样多个模型，而不是“${typed}”。`,
    ),
  whichTask: t("What should each attempt do?", "每次尝试要完成什么任务？"),
  noTask: t(
    'There is no task. Give one: reins -p --attempts 2 "your task"',
    '没有任务。请这样使用：reins -p --attempts 2 "你的任务"',
  ),
  notInPlanMode: t(
    "Attempts change files, which plan mode forbids. Leave plan mode first.",
    "尝试需要改动文件，而 plan 模式不允许。请先退出 plan 模式。",
  ),
  running: (count: number) => t(`Running ${count} attempts`, `正在进行 ${count} 次尝试`),
  attempt: (number: number) => t(`Attempt ${number}`, `尝试 ${number}`),
  copying: t("copying the workspace", "正在复制工作区"),
  thinking: t("thinking", "思考中"),
  stopAll: t("Stop, and compare the results so far", "停止，并比较现有结果"),
  stopped: t("stopped", "已停止"),
  error: t("error", "出错"),
  columns: [
    t("Model", "模型"),
    t("Result", "结果"),
    t("Flags", "警示"),
    t("Files", "文件"),
    t("Lines", "行数"),
    t("Cost", "费用"),
    t("Time", "用时"),
  ],
  applyWhich: t("Which attempt do you want to see or apply?", "查看或应用哪一次尝试？"),
  best: t("best", "最佳"),
  see: (number: number) => t(`See the diff of ${number}`, `查看 ${number} 的差异`),
  applyOne: (number: number) => t(`Apply ${number}`, `应用 ${number}`),
  applyNone: t("Apply none", "都不应用"),
  answer: t("Answer", "回答"),
  diff: t("Diff", "差异"),
  onlyUntilPassed: t(
    "Your check passed, but another check that the attempt ran did not.",
    "你指定的检查已通过，但该尝试运行的另一项检查没有通过。",
  ),
  nonePassed: t("No attempt passed, so nothing was changed.", "没有一次尝试通过检查，因此没有做任何改动。"),
  chosen: (number: number) =>
    t(
      `Attempt ${number} is the best one that passed, judged by the fewest warning flags and then the smallest diff.`,
      `在通过检查的尝试中，尝试 ${number} 最佳（警示最少，其次改动最小）。`,
    ),
  noRule: t(
    "Nothing was applied. With --until COMMAND, Reins applies the best attempt that passes.",
    "没有应用任何改动。加上 --until 命令 后，Reins 会自动应用通过检查的最佳尝试。",
  ),
  removeQuestion: (count: number) =>
    t(
      `Remove ${count === 1 ? "the attempt that was" : `the ${plural(count, "attempt")} that were`} not applied?`,
      `删除 ${count} 个未应用的尝试？`,
    ),
  keep: t("Keep", "保留"),
  keptRest: (name: string, top: string) =>
    t(
      `The copy "${name}" is kept in ${withTilde(top)}, because it holds changes that were not applied. "reins copies remove ${name}" removes it.`,
      `副本“${name}”中还有未应用的改动，已保留在 ${withTilde(top)}。可用 reins copies remove ${name} 删除。`,
    ),
  kept: (names: string[], apply: string) =>
    t(
      `Kept as ${names.length === 1 ? "a copy" : "copies"}: ${names.join(", ")}. "${apply} ${names[0]}" applies one, and "reins copies remove ${names.join(" ")}" removes them.`,
      `已保留为副本：${names.join("、")}。可用 ${apply} ${names[0]} 应用，或用 reins copies remove ${names.join(" ")} 删除。`,
    ),
};
