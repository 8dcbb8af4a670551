import { t } from "../../util/phrase.ts";

export const texts = {
  title: t("Background commands", "后台命令"),
  noJobs: t("No command is running in the background.", "没有后台命令。"),
  runningFor: (time: string) => t(`running for ${time}`, `已运行 ${time}`),
  takeOver: t("Type into this command", "向这条命令输入"),
  stop: t("Stop it", "停止"),
  stopped: t("The command was stopped.", "命令已停止。"),
};
