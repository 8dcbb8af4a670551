import { t } from "./phrase.ts";

/** The chat, the status line and the footer. */
export const screen = {
  welcome: t(
    "Reins shows every step, asks before commands and can undo any turn.\n\nSay what you want done, or try /init and /help.",
    "Reins 会展示每一步，运行命令前先问你，任何回合都能撤销。\n\n说说你想做什么，或试试 /init 和 /help。",
  ),
  emptyTrace: t("Each step will show here.", "每一步都会显示在这里。"),
  plan: t("Plan", "计划"),
  noModel: t("no model", "未选择模型"),
  context: (percent: number) => t(`ctx ${percent}%`, `上下文 ${percent}%`),
  tokens: (input: string, output: string, cached?: number) =>
    t(
      `${input} in${cached === undefined ? "" : ` (${cached}% cached)`} · ${output} out`,
      `输入 ${input}${cached === undefined ? "" : `（缓存 ${cached}%）`} · 输出 ${output}`,
    ),
  cached: (percent: number) => t(`${percent}% cached`, `缓存 ${percent}%`),
  thought: t("Thought:", "思考："),
  folded: (lines: number) => t(`… ${lines} more lines (Ctrl+O)`, `… 另有 ${lines} 行（Ctrl+O 展开）`),
  compacted: (before: string, after: string) =>
    t(
      `Context compacted: ${before} → ${after} tokens. /context shows the summary.`,
      `上下文已压缩：${before} → ${after} token。可用 /context 查看摘要。`,
    ),
  waiting: t("↳ waiting:", "↳ 待发送："),
  working: t("Working", "处理中"),
  reading: (tokens: string) => t(`Waiting for the model to read ~${tokens} tokens`, `等待模型读完 ~${tokens} token`),
  silent: (tokens: string) =>
    t(`No answer yet to ~${tokens} tokens: slow, busy or stuck`, `~${tokens} token 尚无回应：服务端较慢、繁忙或卡住`),
  summarizing: (tokens: string) => t(`Summarising ~${tokens} tokens`, `正在为 ~${tokens} token 写摘要`),
  thinking: t("Thinking", "思考中"),
  answering: t("Answering", "回答中"),
  planning: t("Planning", "规划中"),
  compacting: t("Compacting", "压缩中"),
  running: t("Running", "运行中"),
  writingCall: (name: string, size: string) =>
    t(`Writing ${name} (${size} characters)`, `正在生成 ${name}（${size} 字符）`),
  idleKeys: t("Shift+Tab mode · Ctrl+T trace · /help", "Shift+Tab 模式 · Ctrl+T 轨迹 · /help"),
  escInterrupts: t("Esc interrupts", "Esc 中断"),
  copying: t("Select with the mouse · Ctrl+X goes back", "可用鼠标选取 · Ctrl+X 返回"),
  scrolled: t("↓ more below (PageDown)", "↓ 下方还有内容（PageDown）"),
  copied: t("Sent to the terminal's clipboard.", "已发送到终端的剪贴板。"),
  againToLeave: t("Press Ctrl+C again to leave.", "再按一次 Ctrl+C 退出。"),
  outputShared: t("The output goes with your next message.", "输出会随你的下一条消息发给模型。"),
  offerGoOn: t("Enter goes on", "按 Enter 继续"),
  offerRetry: t("Enter tries again", "按 Enter 重试"),
  offerPlan: t("Enter accepts the plan", "按 Enter 接受这个方案"),
  offerWorkflow: t("Enter continues the workflow", "按 Enter 继续工作流"),
  goOn: t("Go on.", "继续。"),
  carryOutIn: t("Carry out the plan in which mode?", "用哪种模式执行这个方案？"),
  planAccepted: t("I accept the plan. Carry it out.", "我接受这个方案，请开始执行。"),
  trust: t("Trust it, until these change", "信任，直到这些内容发生变化"),
  distrust: t("Go on without them", "不加载，直接继续"),
};
