import { plural, t } from "../../util/phrase.ts";

/** The texts of the tab strip, and the questions about closing conversations. */
export const tabTexts = {
  states: {
    empty: t("new", "新会话"),
    working: t("working", "处理中"),
    waiting: t("waiting", "等你回答"),
    paused: t("paused", "等待限额"),
    done: t("done", "已完成"),
    stopped: t("stopped", "已停止"),
    error: t("error", "出错"),
  },
  switchKey: t("Ctrl+S next", "Ctrl+S 切换"),
  onlyOne: t("Only this conversation is open. /tabs opens another.", "目前只打开了这一个会话，可用 /tabs 再开一个。"),
  pickTitle: t("Open conversations", "已打开的会话"),
  openAnother: t("Open another conversation", "再开一个会话"),
  lastOne: t(
    "This is the only open conversation. Use /new to start another, or /exit to leave.",
    "这是唯一打开的会话。可用 /new 开始新会话，或用 /exit 退出。",
  ),
  closeQuestion: t("Close this conversation and stop its work?", "关闭这个会话并停止它的工作吗？"),
  keepOpen: t("Keep it open", "保持打开"),
  stopAndClose: t("Stop and close", "停止并关闭"),
  closed: t("Closed. /resume opens it again.", "已关闭，可用 /resume 重新打开。"),
  leaveQuestion: (count: number) =>
    t(
      `Exit, with unfinished work in ${plural(count, "other conversation")}?`,
      `另有 ${count} 个会话尚未完成，仍要退出吗？`,
    ),
  stay: t("Stay", "留下"),
  stopAndLeave: t("Stop everything and exit", "全部停止并退出"),
  unsent: t("unsent message", "有未发送的消息"),
  asideWaits: t("Waiting for the answer…", "等待回答…"),
  asideKeys: t("Esc closes this", "Esc 关闭"),
};
