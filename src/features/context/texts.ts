import { t } from "../../util/phrase.ts";

export const texts = {
  nothingToCompact: t("The conversation is too short to compact.", "内容还很少，无需压缩。"),
  windowUse: (used: string, size: string, threshold: string) =>
    t(
      `${used} of ${size} tokens in use · compaction starts at ${threshold}`,
      `已用 ${used} / ${size} token · 达到 ${threshold} 时开始压缩`,
    ),
  estimated: t("Estimated parts", "各部分估算"),
  parts: {
    system: t("Prompt and instructions", "提示词和项目说明"),
    tools: t("Tool definitions", "工具定义"),
    summary: t("Summary", "摘要"),
    user: t("Your messages", "你的消息"),
    assistant: t("Replies and calls", "回复和调用"),
    results: t("Tool results", "工具结果"),
  },
  builtIn: t("built in", "内置"),
  costs: (tokens: number) => t(`~${tokens} tokens`, `约 ${tokens} token`),
  toolCount: (n: number, tokens: string) =>
    t(`${n} tools, about ${tokens} tokens in each request`, `${n} 个工具，每次请求约占 ${tokens} token`),
  compacted: (before: string, after: string) =>
    t(
      `Context compacted: ${before} → ${after} tokens. /context shows the summary.`,
      `上下文已压缩：${before} → ${after} token。可用 /context 查看摘要。`,
    ),
  compacting: t("Compacting", "压缩中"),
};
