import { type Phrase, t } from "../../util/phrase.ts";

export const hooksTexts = {
  hook: t("hook", "钩子"),
  objected: t("objected", "提出异议"),
  broke: (problem: Phrase) => t(`A hook failed: ${problem.en}`, `钩子运行失败：${problem.zh}`),
};
