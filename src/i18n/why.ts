import { plural, t } from "./phrase.ts";

export const why = {
  verdicts: {
    written: t("A step of a conversation last changed this line.", "这一行最后由会话中的一个步骤改动。"),
    maybeWritten: t(
      "This line changed while a command of this conversation ran. Another program or you may have written it.",
      "这一行是在这个会话的一条命令运行期间改动的，也可能是其他程序或你写的。",
    ),
    yours: t(
      "No conversation wrote this line: you or another program did, after Reins had changed the file.",
      "这一行不是会话写的：它是 Reins 改动该文件之后，由你或其他程序写下的。",
    ),
    older: t(
      "No conversation wrote this line: it was there before Reins first changed the file.",
      "这一行不是会话写的：Reins 第一次改动该文件之前它就已经存在。",
    ),
    untouched: t("No stored conversation has changed this file.", "已保存的会话都没有改动过这个文件。"),
    gone: t(
      "The snapshots that would tell are gone. This is the last step that may have written it.",
      "能说明来由的快照已经不在了。下面是可能写下这一行的最后一个步骤。",
    ),
  },
  request: t("Request: ", "请求："),
  subagent: t("Subagent: ", "子代理："),
  step: t("Step: ", "步骤："),
  said: t("The model said: ", "模型说："),
  thought: t("Its reasoning: ", "它的思考："),
  answer: t("Its answer: ", "它最后的回答："),
  conversation: t("Conversation: ", "会话："),
  noFile: (path: string) => t(`There is no file ${path}.`, `没有 ${path} 这个文件。`),
  notText: (path: string) => t(`${path} is not text, or is over 50 MB.`, `${path} 不是文本，或超过 50 MB。`),
  noLine: (path: string, count: number) => t(`${path} has ${plural(count, "line")}.`, `${path} 只有 ${count} 行。`),
};
