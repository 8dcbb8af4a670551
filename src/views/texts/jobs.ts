import type { JobEnd } from "../../core/events/notice.ts";
import { type Phrase, t } from "../../util/phrase.ts";

export function explainJobEnd({ job, command, exit }: JobEnd): Phrase {
  const { en, zh } = explainExit(exit);
  return t(`Job ${job} (${command}) ${en}.`, `后台任务 ${job}（${command}）${zh}。`);
}

function explainExit(exit: JobEnd["exit"]): Phrase {
  if (!exit) return t("is no longer running: it ended with the last run of Reins", "已随 Reins 上次运行一起结束");
  if (exit.signal) return t(`was ended by ${exit.signal}`, `被 ${exit.signal} 终止`);
  if (exit.code === 0) return t("has finished", "已完成");
  return t(`has failed with exit code ${exit.code}`, `已失败，退出码 ${exit.code}`);
}
