import { type Phrase, t } from "../../util/phrase.ts";

export const common = {
  notLoaded: (source: string, why: Phrase & { file?: string }) =>
    why.file === source
      ? t(`Skipped: ${why.en}`, `已跳过：${why.zh}`)
      : t(`Skipped ${source}: ${why.en}`, `已跳过 ${source}：${why.zh}`),
  more: (n: number) => t(`and ${n} more`, `另有 ${n} 个`),
  working: t("Working", "处理中"),
  stopped: t("Stopped.", "已停止。"),
  silent: (tokens: string) =>
    t(
      `No answer yet (~${tokens} tokens sent): the server is slow, busy or stuck`,
      `已发送 ~${tokens} token，尚无回应：服务端较慢、繁忙或卡住`,
    ),
  summarizing: (tokens: string) => t(`Summarising ~${tokens} tokens`, `正在为 ~${tokens} token 写摘要`),
  answering: t("Answering", "回答中"),
  copied: t("Sent to the terminal's clipboard.", "已发送到终端的剪贴板。"),
  outputWithheld: t(
    "What you typed and saw in this command will not be sent with your next message.",
    "你在这条命令中输入和看到的内容不会随下一条消息发送。",
  ),
  outputShared: t("The model will get this output with your next message.", "输出会随你的下一条消息发给模型。"),
};
