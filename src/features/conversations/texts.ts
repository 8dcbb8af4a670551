import { t } from "../../util/phrase.ts";

export const texts = {
  resume: t("Open a conversation", "打开会话"),
  noOtherConversation: t("This folder has no other conversation.", "这个目录没有其他会话。"),
  askName: t("Name this conversation", "给这个会话命名"),
  renamed: (name: string) => t(`This conversation is now "${name}".`, `这个会话已命名为“${name}”。`),
  nothingToExport: t("There is nothing to export yet.", "还没有可以导出的内容。"),
  fileExists: (path: string) => t(`${path} already exists. Choose another name.`, `${path} 已经存在，请换一个名字。`),
  findWhat: t("Find what?", "查找什么？"),
  notFound: (text: string) => t(`The chat does not contain "${text}".`, `对话中没有“${text}”。`),
  nothingToCopy: t("There is no answer to copy yet.", "还没有可以复制的回答。"),
  noneHolds: (text: string) => t(`No conversation here contains "${text}".`, `这里没有包含“${text}”的会话。`),
};
