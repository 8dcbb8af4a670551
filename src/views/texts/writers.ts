import type { OtherWriter } from "../../core/events/notice.ts";
import { oneLine } from "../../util/format.ts";
import { type Phrase, t } from "../../util/phrase.ts";

const MAX_TITLE_LENGTH = 40;

const RISK = t(
  "Conversations in one folder share its files and its git branch, so one can disturb another's work.",
  "同一目录中的会话共用文件和 git 分支，可能互相干扰。",
);
const ADVICE = t(
  "To work in a separate copy, use /worktree NAME or reins --worktree NAME.",
  "如需在独立的副本中工作，请使用 /worktree 名称 或 reins --worktree 名称。",
);

const withAdvice = ({ en, zh }: Phrase): Phrase => t(`${en} ${RISK.en}\n${ADVICE.en}`, `${zh}${RISK.zh}\n${ADVICE.zh}`);

export const writersTexts = {
  busyNeighbour: withAdvice(t("Another conversation is working in this folder.", "另一个会话正在这个目录中工作。")),
  offer: t("Enter starts a conversation in a copy", "按 Enter 在副本中开始新会话"),
};

/**
 * Warns about another conversation that changes files in this folder. `more` is the number of further such
 * conversations.
 */
export function explainOtherWriter({ title, pid }: OtherWriter, more = 0): Phrase {
  const name = oneLine(title, MAX_TITLE_LENGTH);
  const who = pid
    ? t(`Another Reins (process ${pid})`, `另一个 Reins（进程 ${pid}）`)
    : t("Another open conversation", "另一个打开的会话");
  const rest = more > 0 ? t(`, and ${more} more`, `，另有 ${more} 个会话`) : t("", "");
  return withAdvice(
    t(
      `${who.en} has changed files in this folder: "${name}"${rest.en}.`,
      `${who.zh}改动过这个目录中的文件：“${name}”${rest.zh}。`,
    ),
  );
}
