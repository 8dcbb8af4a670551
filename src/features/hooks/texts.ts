import { type Phrase, t } from "../../util/phrase.ts";

export const texts = {
  blocked: (cause: Phrase) =>
    t(
      `${cause.en} To run a hook outside the sandbox, set outside_sandbox = true for it in your own config.toml`,
      `${cause.zh}如需让钩子在沙箱外运行，请在你自己的 config.toml 中为它设置 outside_sandbox = true`,
    ),
  notRun: t("the hook's program was not found, or cannot be run", "找不到钩子的程序，或无法运行"),
  timedOut: (seconds: number) =>
    t(`the hook was stopped after ${seconds} s (timeout_s)`, `运行超过 ${seconds} 秒，已停止（timeout_s）`),
  noSuchTool: (hook: string, tool: string) =>
    t(
      `The hook "${hook}" names "${tool}", and there is no such tool.`,
      `钩子“${hook}”指定了“${tool}”，但没有这个工具。`,
    ),
  badDefinition: (events: string) =>
    t(
      `A hook needs a handler, and "on" must be one of: ${events}. "tools" must be a list, and "timeout_s" must be above 0.`,
      `钩子需要 handler，且 on 必须是以下之一：${events}。tools 是列表，timeout_s 必须大于 0。`,
    ),
};
