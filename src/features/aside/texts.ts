import { t } from "../../util/phrase.ts";

export const texts = {
  askQuestion: t("What is your side question?", "想顺便问什么？"),
  noAnswer: t(
    "The model gave no answer. It cannot use tools for a side question. If the question needs tools, send it as an ordinary message.",
    "模型没有回答。回答顺便提出的问题时它不能使用工具；如果需要工具，请用普通消息提问。",
  ),
};
