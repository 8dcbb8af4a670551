import type { Remark } from "../../core/events/changes.ts";
import { type Phrase, t } from "../../util/phrase.ts";

export function explainRemark({ action, path, line, comment }: Remark): Phrase {
  const place = `${path}:${line}`;
  if (action === "comment") return t(`Your comment on ${place}: ${comment}`, `你对 ${place} 的评论：${comment}`);
  if (action === "revert") return t(`You reverted a change at ${place}.`, `你还原了 ${place} 的一处改动。`);
  return t(`You restored the change at ${place}.`, `你恢复了 ${place} 的改动。`);
}

export const reviewTexts = {
  comparedWith: (branch: string) =>
    branch ? t(`Compared with ${branch}`, `与 ${branch} 比较`) : t("Uncommitted changes", "未提交的改动"),
  actions: { revert: t("reverted", "还原"), restore: t("restored", "恢复"), comment: t("comment", "评论") },
};
