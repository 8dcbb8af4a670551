import { t } from "../../util/phrase.ts";

/** The messages that are shown only in an editor. */
export const texts = {
  terminalLogin: t("Set up an endpoint", "设置接口"),
  terminalLoginNote: t("Choose a provider, enter its key and pick a model", "选择服务商，输入密钥，再选一个模型"),
  savedLogin: t("Use the saved endpoint", "使用已保存的接口"),
  savedLoginNote: t(
    "First run reins in a terminal, or set REINS_BASE_URL, REINS_API_KEY and REINS_MODEL",
    "请先在终端运行 reins，或设置 REINS_BASE_URL、REINS_API_KEY 和 REINS_MODEL",
  ),
  needsTerminal: t("reins acp --setup needs a terminal.", "reins acp --setup 需要在终端中运行。"),
  unknown: (given: string, known: string) =>
    t(`"${given}" is not one of: ${known}.`, `“${given}”无效，可选的有：${known}。`),
  badCursor: t("This cursor did not come from session/list.", "这个 cursor 不是 session/list 给出的。"),
  options: { mode: t("Mode", "模式"), model: t("Model", "模型"), effort: t("Reasoning effort", "推理强度") },
  refused: (words: string) =>
    t(
      `The model or its provider refused (${words}). Later requests will not include this message. Changed files are kept.`,
      `模型或服务商拒绝了这条消息（${words}）。之后的请求不再包含它，已改动的文件保持不变。`,
    ),
  notPassed: (name: string) =>
    t(`${name} was not attached: it is neither text nor an image.`, `未能附加 ${name}：它既不是文本也不是图片。`),
};
