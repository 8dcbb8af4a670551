import { t } from "../../i18n/phrase.ts";

export const texts = {
  noChanges: t("This conversation has changed no file.", "这个会话还没有改动文件。"),
  noChangesInTurn: t("The last turn changed no file.", "上一回合没有改动文件。"),
  badScope: t(
    "Use /diff for the whole conversation, or /diff turn for its last turn.",
    "/diff 查看整个会话的改动，/diff turn 查看上一回合的改动。",
  ),
  badBranch: t(
    "/review takes at most the name of a branch. To send this as a message, put a space first.",
    "/review 后面最多只能跟一个分支名。如果想作为消息发送，请在开头加一个空格。",
  ),
  needsLine: (file: string) =>
    t(
      `Name a file and a line, as in reins why ${file}:12. If you meant a message, put it in quotes.`,
      `请给出文件和行号，例如 reins why ${file}:12。如果这是消息，请用引号括起来。`,
    ),
};
