import { oneLine } from "../../util/format.ts";
import { type Phrase, t } from "../../util/phrase.ts";

export const texts = {
  notRecorded: (cause: Phrase) =>
    t(`The result of a check could not be recorded: ${cause.en}`, `无法记录检查的结果：${cause.zh}`),
  noReceipt: (cause: Phrase) =>
    t(
      `Reins could not report on this turn's checks, so treat its work as unchecked: ${cause.en}`,
      `Reins 无法报告本回合的检查情况，请视为未检查：${cause.zh}`,
    ),
  nothingYet: t("There is nothing to verify yet. Send a message first.", "还没有可验证的内容，请先发送一条消息。"),
  nothingStale: t("Every check has passed on the files as they are now.", "所有检查都已在当前文件上通过。"),
  noCheckKnown: t(
    "Reins does not know how to check this project. Use /verify COMMAND, or set [checks] commands in the settings.",
    "Reins 不知道如何检查这个项目。请使用 /verify 命令，或在配置中设置 [checks] commands。",
  ),
  checking: t("Running checks", "正在运行检查"),
  didNotPass: t("Not every check has passed.", "并非所有检查都已通过。"),
  offer: (commands: string) =>
    t(`Enter: verify with ${oneLine(commands)}`, `Enter：运行 ${oneLine(commands)} 进行验证`),
};
